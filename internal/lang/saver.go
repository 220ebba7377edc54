package lang

import (
	"context"
	"crypto/sha256"
	"path"
	"slices"
	"strings"

	"sextant/internal/watch"
)

// Saver is an engine whose declarations may be saved, to answer for it until it has started again. They must follow
// from its sources, its build files and the basis. Declarations must select by name alone, and for any number of
// names but one give the same gaps.
type Saver interface {
	// PrepareSave is called while the project is idle. It reports false if the declarations are not to be saved now.
	PrepareSave(ctx context.Context) (basis Basis, ok bool)
	// LibraryRoots returns the first segments of all qualified names in the libraries, or nil if they are not known.
	LibraryRoots(ctx context.Context) ([]string, error)
	// OutlineKey stands for all that a file's outline depends on, its content included. It may return "".
	// See StartOptions.SavedOutline.
	OutlineKey(path string) string
}

// ReferenceSaver is a Saver that finds the references of all its declarations in one pass.
type ReferenceSaver interface {
	// EachReferences gives what Engine.References would, outside libraries. It may leave out any symbols.
	EachReferences(ctx context.Context, visit func(symbol Symbol, references []Reference, gaps []Gap)) error
}

// Basis is the state of what a result depends on outside the project.
type Basis struct {
	Files map[string]watch.Stamp
	// Variables are patterns for the names of environment variables, and Values is a digest of those.
	Variables []string
	Values    [sha256.Size]byte
}

// NewBasis notes the variables as the environment has them.
func NewBasis(files map[string]watch.Stamp, variables, env []string) Basis {
	return Basis{Files: files, Variables: variables, Values: digestOf(variables, env)}
}

// Holds reports whether the files and the variables are as they were.
func (b Basis) Holds(env []string) bool {
	for file, stamp := range b.Files {
		if watch.StampOf(file) != stamp {
			return false
		}
	}
	return digestOf(b.Variables, env) == b.Values
}

func digestOf(variables, env []string) [sha256.Size]byte {
	chosen := slices.DeleteFunc(slices.Clone(env), func(entry string) bool {
		name, _, _ := strings.Cut(strings.ToUpper(entry), "=")
		return !slices.ContainsFunc(variables, func(pattern string) bool {
			matched, _ := path.Match(pattern, name) // A malformed pattern matches nothing.
			return matched
		})
	})
	slices.Sort(chosen)
	return sha256.Sum256([]byte(strings.Join(chosen, "\x00")))
}
