package generic

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"sextant/internal/lang"
	"sextant/internal/progress"
	"sextant/internal/text"
)

const (
	// maxIndexedFiles bounds the library files that are read, and maxOutlined those that one search outlines.
	maxIndexedFiles = 20_000
	maxOutlined     = 100
)

// LibraryIndex says how to find library declarations by name without the server, which
// knows only the files that the project imports.
type LibraryIndex struct {
	// Dirs are searched in order, and Holds accepts their files.
	Dirs    []string
	Matches func(path string) bool
	// TopLevel matches a declaration at the top of a file. Its group is the name.
	TopLevel *regexp.Regexp
}

// read returns the files that declare each name.
func (c *LibraryIndex) read(ctx context.Context) map[string][]string {
	declaring, count := map[string][]string{}, 0
	for _, dir := range c.Dirs {
		dir = text.Canonical(dir)
		_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
			// What cannot be read is within the search's gap.
			switch {
			case err != nil || count >= maxIndexedFiles:
				return fs.SkipAll
			case entry.IsDir() && path != dir && slices.Contains([]string{"node_modules", "__pycache__", "tests", "_vendor"}, entry.Name()):
				return fs.SkipDir
			case !entry.Type().IsRegular() || !c.Matches(path):
				return nil
			}
			count++
			progress.Step(ctx) // The server is silent meanwhile, and must not be taken for stalled.
			content, _ := os.ReadFile(path)
			for line := range strings.Lines(string(content)) {
				if found := c.TopLevel.FindStringSubmatch(line); found != nil && !slices.Contains(declaring[found[1]], path) {
					name := strings.Clone(found[1]) // The file itself is not kept.
					declaring[name] = append(declaring[name], path)
				}
			}
			return nil
		})
	}
	return declaring
}

// indexedLibraries returns the files that declare each library name. Libraries change only with a restart.
func (e *Engine) indexedLibraries(ctx context.Context) map[string][]string {
	e.indexingLibraries.Do(func() {
		if e.Setup.LibraryIndex != nil {
			e.libraryIndex = e.Setup.LibraryIndex.read(ctx)
		}
	})
	return e.libraryIndex
}

// Declaring returns the library files that declare a name at their top level.
func (e *Engine) Declaring(name string) []string {
	return e.indexedLibraries(context.Background())[name]
}

// inLibraries returns the library declarations of the wanted names, with what the search leaves out.
func (r *reader) inLibraries(ctx context.Context, wanted map[string]bool) ([]lang.Symbol, lang.Gap, error) {
	e := r.engine
	gap := lang.Gap{
		Path:   e.Options.Root,
		Reason: e.server.Language.Title + " libraries are not searched by name; find_definition takes a qualified name",
	}
	if e.Setup.LibraryIndex == nil {
		return nil, gap, nil
	}
	gap.Reason = "in " + e.server.Language.Title + " libraries only top-level types and functions are found by name; " +
		"use get_outline to list a type's members"
	var paths []string
	for name := range wanted {
		paths = append(paths, e.indexedLibraries(ctx)[name]...)
	}
	slices.Sort(paths)
	paths = slices.Compact(paths)
	if len(paths) > maxOutlined {
		paths = paths[:maxOutlined]
		gap.Reason = "the query matches too many files in " + e.server.Language.Title + " libraries, so only some were searched; narrow it"
	}
	found, err := each(ctx, paths, func(ctx context.Context, path string) ([]lang.Symbol, error) {
		// A package may be a link to the project's own sources, or lead out of it.
		if f, err := r.file(path); err == nil && f.library {
			return r.named(ctx, f, func(declared entry) bool { return declared.Depth == 0 && wanted[declared.Name] })
		}
		return nil, nil
	})
	return slices.Concat(found...), gap, err
}
