package golang

import (
	"context"
	"go/ast"
	"hash/maphash"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"sextant/internal/fault"
	"sextant/internal/lang"
	"sextant/internal/text"
	"sextant/internal/watch"
	"sextant/internal/wordindex"
)

var seed = maphash.MakeSeed()

// A file is what the index knows of one source file. It never changes.
type file struct {
	path        string
	packageName string
	// module is nil for a file outside every module.
	module       *module
	declarations []lang.Symbol
	imports      []string
	// importNames are those that it gives its imports.
	importNames []string
	// words are its identifiers.
	words text.WordSet
	// links are those in its comments. label has their names and the words.
	links []link
	label text.WordSet
	// unnamedMethods are those of its interfaces that are not declared at the top level.
	unnamedMethods []lang.Symbol
	// examples are those that go test runs.
	examples []string
	// embeds are the patterns of its go:embed lines.
	embeds []string
	// excludedReason says why the go command leaves the file out, if it does.
	excludedReason string
	// aside is set for a file that is not part of any build on any platform.
	aside bool
	// readErr says why the file could not be read or parsed in full.
	readErr string
	digest  uint64
	// outward is the digest of what other files can see.
	outward uint64
	// size and modTime are zero for an overlay.
	size, modTime int64
}

func (f *file) mentions(name string) bool { return f.words.Has(name) }

func (f *file) Key() (string, text.WordSet) { return f.path, f.label }

// An index is the project's files at one moment. It never changes.
type index struct {
	wordindex.Index[*file]
	files map[string]*file
	// withAssets gives the files that embed others or use cgo.
	withAssets func() []*file
	// qualifiers gives the short name of each package folder.
	qualifiers func() map[string]string
	// importers gives the packages that import each path.
	importers func() map[string][]string
}

// filesIn returns the files of a folder.
func (ix *index) filesIn(dir string) (files []*file) {
	prefix := dir + string(filepath.Separator)
	first, _ := slices.BinarySearchFunc(ix.Sorted, prefix, func(f *file, path string) int { return strings.Compare(f.path, path) })
	for _, f := range ix.Sorted[first:] {
		name, below := strings.CutPrefix(f.path, prefix)
		if !below {
			break
		}
		if !strings.ContainsRune(name, filepath.Separator) {
			files = append(files, f)
		}
	}
	return files
}

// updated returns the index with the changes to source files applied.
func (e *engine) updated(ctx context.Context, old *index, changes []watch.Change) (*index, error) {
	sources := slices.DeleteFunc(slices.Clone(changes), func(change watch.Change) bool {
		return filepath.Ext(change.Path) != ".go" || e.layout.isLibrary(change.Path)
	})
	changed, err := wordindex.Rescan(ctx, sources, func(change watch.Change) *file {
		scanned := e.scan(change.Path)
		scanned.size = change.Stamp.Size
		scanned.modTime = change.Stamp.ModTime
		return scanned
	})
	if err != nil {
		return nil, err
	}
	next := &index{Index: old.With(changed), files: maps.Clone(old.files), qualifiers: old.qualifiers, importers: old.importers}
	moved, rewired := next.files == nil, false
	if next.files == nil {
		next.files = map[string]*file{}
	}
	for path, after := range changed {
		before := old.files[path]
		moved = moved || before == nil || after == nil
		rewired = moved || rewired || before.excludedReason != after.excludedReason || !slices.Equal(before.imports, after.imports)
		next.files[path] = after
		if after == nil {
			delete(next.files, path)
		}
	}
	if moved {
		next.qualifiers = sync.OnceValue(func() map[string]string { return e.qualify(next) })
	}
	if moved || rewired {
		next.importers = sync.OnceValue(func() map[string][]string { return e.invertImports(next) })
	}
	next.withAssets = sync.OnceValue(func() []*file {
		return slices.DeleteFunc(slices.Clone(next.Sorted), func(f *file) bool {
			return f.excludedReason != "" || f.embeds == nil && !slices.Contains(f.imports, "C")
		})
	})
	return next, nil
}

var embedPattern = regexp.MustCompile("\"[^\"]*\"|`[^`]*`|\\S+")

func (e *engine) scan(path string) *file {
	f := &file{path: path, module: e.layout.moduleOf(path)}
	parsed, err := e.parseFile(path)
	if err != nil {
		f.readErr = fault.From(err).Message
		content, _ := os.ReadFile(path) // An oversized file is still compiled.
		e.classify(f, content)
		return f
	}
	f.digest = maphash.String(seed, parsed.document.Text)
	f.outward = parsed.outwardDigest()
	f.packageName = parsed.tree.Name.Name
	f.declarations = parsed.declarations()
	for i := range f.declarations {
		f.declarations[i].Documentation = "" // Describe reads it when it is wanted.
	}
	for _, spec := range parsed.tree.Imports {
		if imported, err := strconv.Unquote(spec.Path.Value); err == nil {
			f.imports = append(f.imports, imported)
		}
		if spec.Name != nil {
			f.importNames = append(f.importNames, spec.Name.Name)
		}
	}
	var words []string
	if parsed.document.UTF16 {
		f.readErr = "the file is in UTF-16, and Go reads only UTF-8"
	}
	if parsed.broken {
		// The parser skips what it cannot make sense of.
		f.readErr = e.whyBroken(parsed)
		words = text.Words(parsed.document.Text)
	}
	for node := range ast.Preorder(parsed.tree) {
		if name, ok := node.(*ast.Ident); ok {
			words = append(words, name.Name)
		}
	}
	f.words = text.NewWordSet(words)
	if strings.Contains(parsed.document.Text, "interface") {
		f.unnamedMethods = parsed.unnamedMethods()
	}
	f.scanComments(parsed)
	var linked []string
	for _, link := range f.links {
		linked = append(linked, link.name)
	}
	f.label = f.words.With(text.NewWordSet(linked))
	if isTest(path) && !parsed.broken {
		f.examples = checkedExamples(parsed.tree)
	}
	e.classify(f, []byte(parsed.document.Text))
	return f
}

func (f *file) scanComments(parsed *parsedFile) {
	for _, group := range parsed.tree.Comments {
		for _, comment := range group.List {
			if patterns, found := strings.CutPrefix(comment.Text, "//go:embed "); found {
				for _, pattern := range embedPattern.FindAllString(patterns, -1) {
					f.embeds = append(f.embeds, strings.TrimPrefix(strings.Trim(pattern, "\"`"), "all:"))
				}
			}
			f.links = append(f.links, parsed.linksIn(comment)...)
		}
	}
}

// classify says whether the go command builds the file, and if not, why.
func (e *engine) classify(f *file, content []byte) {
	base := e.layout.folders.Of(f.path)
	if f.module != nil {
		base = f.module.dir
	}
	relative := text.Relative(base, f.path)
	settings := e.toolchain.settings
	switch {
	case isIgnoredName(relative, "testdata", "vendor"):
		f.aside = true
		f.excludedReason = "the go command ignores hidden, testdata and vendor folders"
	case strings.Contains("/"+relative, "/_"):
		f.excludedReason = "the go command ignores names that begin with an underscore"
	case f.module == nil:
		f.excludedReason = "the file is not in a Go module; run `go mod init` to create one"
	case f.module.ignores(filepath.Dir(f.path)):
		f.excludedReason = "an ignore directive in go.mod leaves the folder out"
	case !e.toolchain.matches(f.path, content):
		f.excludedReason = "build constraints exclude the file on " + settings.GOOS + "/" + settings.GOARCH
	case slices.Contains(f.imports, "C") && !e.toolchain.context.CgoEnabled:
		f.excludedReason = "the file needs cgo, which is disabled"
	}
}

// enclosing returns the innermost declaration around a position, if there is one.
func enclosing(declarations []lang.Symbol, at text.Position) (found lang.Symbol, ok bool) {
	for _, declaration := range declarations {
		if declaration.Extent.Contains(at) && (!ok || declaration.Depth > found.Depth || declaration.At == at) {
			found, ok = declaration, true
		}
	}
	return found, ok
}
