package java

import (
	"context"
	"crypto/sha256"
	"fmt"
	"hash/maphash"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"

	"sextant/internal/fault"
	"sextant/internal/lang"
	"sextant/internal/syntax"
	"sextant/internal/text"
	"sextant/internal/watch"
	"sextant/internal/wordindex"
)

var seed = maphash.MakeSeed()

// A file is what is known of one version of a source file without the compiler.
type file struct {
	path        string
	packageName string
	// words are nil if they are not known.
	words      text.WordSet
	usesLombok bool
	// isRegular is set if its one top-level type is named after it, so that the compiler finds that without an index.
	isRegular bool
	digest    [sha256.Size]byte
	// readErr says why the file could not be read.
	readErr string
	outline atomic.Pointer[outline]
	tests   atomic.Pointer[listing]
	// mentioned is set when affected tests are first chosen.
	mentioned atomic.Pointer[sourceMentions]
}

func (f *file) mentions(name string) bool { return f.words.Has(name) }

func (f *file) Key() (string, text.WordSet) { return f.path, f.words }

// key is where the file belongs below a source folder. javac does not mind a file
// in another folder than its package's, but Eclipse's compiler does. Nor does it
// mind a name such as 01-hello.java.
func (f *file) key() string {
	name := strings.TrimSuffix(filepath.Base(f.path), ".java")
	if !isName(name) && name != "module-info" && name != "package-info" {
		name = fmt.Sprintf("_%x", name)
	}
	return strings.TrimPrefix(strings.ReplaceAll(f.packageName, ".", "/")+"/", "/") + name + ".java"
}

func (f *file) isModuleInfo() bool { return filepath.Base(f.path) == "module-info.java" }

var (
	lombokName = regexp.MustCompile(`(?m)(^import\s+(static\s+)?|@)lombok\.`)
	// unknownWord matches what could spell a name in another way than we read it.
	unknownWord = regexp.MustCompile(`\w\\u00[4-7]|\\u00[4-7][[:xdigit:]]\w`)
)

func scan(disk *text.Disk, path string) *file {
	f := &file{path: path}
	document, err := disk.ReadFile(path, "")
	if err != nil {
		f.readErr = fault.From(err).Message
		return f
	}
	f.digest = sha256.Sum256([]byte(document.Text))
	code := syntax.Java.Mask(document.Text)
	f.packageName = packageIn(code)
	f.isRegular = declaresOnly(code, strings.TrimSuffix(filepath.Base(path), ".java"))
	f.usesLombok = strings.Contains(document.Text, "lombok.") && lombokName.MatchString(document.Text)
	if strings.Contains(document.Text, `\u00`) && unknownWord.MatchString(document.Text) {
		return f
	}
	f.words = lang.WordsOf(document.Text)
	return f
}

// rescan returns a snapshot that has the files and paths after the changes, and otherwise only the old one's layout.
func rescan(ctx context.Context, disk *text.Disk, old *snapshot, changes []watch.Change) (*snapshot, error) {
	changed, err := wordindex.Rescan(ctx, changes, func(change watch.Change) *file {
		if !isSource(change.Path) {
			return nil
		}
		return scan(disk, change.Path)
	})
	if err != nil {
		return nil, err
	}
	exists := map[string]bool{}
	for _, change := range changes {
		exists[change.Path] = change.Kind != watch.Deleted
	}
	return &snapshot{
		Index: old.With(changed), layout: old.layout, problems: new(lang.DiagnosticsCache),
		paths: pathsAfter(old.paths, exists), rescanned: slices.Collect(maps.Keys(changed)),
	}, nil
}

// pathsAfter returns the sorted paths, given whether some exist now. It copies them only if one came or went.
func pathsAfter(old []string, exists map[string]bool) []string {
	var added []string
	removed := map[string]bool{}
	for path, present := range exists {
		_, known := slices.BinarySearch(old, path)
		if present && !known {
			added = append(added, path)
		} else if known && !present {
			removed[path] = true
		}
	}
	if len(added) == 0 && len(removed) == 0 {
		return old
	}
	paths := slices.DeleteFunc(slices.Concat(old, added), func(path string) bool { return removed[path] })
	slices.Sort(paths)
	return paths
}

func isSource(path string) bool { return filepath.Ext(path) == ".java" }
