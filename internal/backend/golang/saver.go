package golang

import (
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"sextant/internal/lang"
	"sextant/internal/watch"
)

// noteBasis returns what the declarations depend on outside the project: the modules around it, and the release of Go, whose
// packages a short name must not clash with.
func (e *engine) noteBasis(env []string) lang.Basis {
	files := maps.Clone(e.externalInputs.workFiles)
	settings, _ := os.UserConfigDir() // Without one, the go command has no settings either.
	for _, path := range []string{e.toolchain.path, e.toolchain.standardLibrary(), filepath.Join(settings, "go", "env")} {
		files[path] = watch.StampOf(path)
	}
	return lang.NewBasis(files, []string{"GO*", "PATH", "HOME"}, env)
}

func (e *engine) PrepareSave(context.Context) (lang.Basis, bool) { return e.basis, true }

// OutlineKey is empty, as parsing a file costs no more than reading its saved outline.
func (e *engine) OutlineKey(string) string { return "" }

func (e *engine) LibraryRoots(context.Context) ([]string, error) {
	listed := e.packages.Load()
	libraries, err := listed.libraries()
	if err != nil || len(listed.failures) > 0 {
		return nil, nil //nolint:nilerr // The libraries are not known, and the rest is still worth saving.
	}
	paths := slices.Collect(maps.Values(listed.moduleDirs))
	for _, library := range libraries {
		paths = append(paths, library.ImportPath)
	}
	roots := map[string]bool{}
	for _, path := range paths {
		if segments := lang.ParseName(path).Segments; len(segments) > 0 {
			roots[segments[0]] = true
		}
	}
	return slices.Sorted(maps.Keys(roots)), nil
}
