package python

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"sextant/internal/backend/generic"
	"sextant/internal/fault"
	"sextant/internal/lsp"
	"sextant/internal/text"
)

// extractTypeshed returns the folder of ty's stubs for the standard library.
//
// ty holds them in its program, and writes one to its cache only when a reply points there. Searches by name read
// that folder, so each module of the interpreter's is asked for once.
func extractTypeshed(ctx context.Context, e *generic.Engine, env environment) (string, error) {
	found, err := declarationsOfModules(ctx, e, []string{"builtins"})
	if err == nil && len(found) == 0 {
		// Another ty may have been writing the same stub.
		found, err = declarationsOfModules(ctx, e, []string{"builtins"})
	}
	if err != nil {
		return "", err
	}
	if len(found) == 0 {
		return "", fault.New(fault.EngineFailed, "ty cannot write the standard library's stubs to its cache").
			WithHint("Make the user's cache folder writable, and call again.")
	}
	builtins, _ := text.PathOf(found[0].URI)
	typeshed := text.Canonical(filepath.Dir(filepath.Dir(builtins)))
	marker := filepath.Join(typeshed, "sextant-extracted-"+env.version)
	if !text.Within(e.Options.Root, typeshed) && !text.Exists(marker) {
		if _, err := declarationsOfModules(ctx, e, env.standardModules()); err != nil {
			return "", err
		}
		_ = os.WriteFile(marker, nil, 0o600) // Without it, the next start asks again.
	}
	return typeshed, nil
}

func declarationsOfModules(ctx context.Context, e *generic.Engine, modules []string) (lsp.Locations, error) {
	var content strings.Builder
	for _, module := range modules {
		content.WriteString("import " + module + "\n")
	}
	var all lsp.Locations
	path := filepath.Join(e.Options.Root, "sextant_probe.py")
	err := e.WithVirtualFile(ctx, path, content.String(), func(server lsp.Caller) error {
		for line, module := range modules {
			at := lsp.PositionParams{DocumentParams: lsp.InFile(path)}
			at.Position = lsp.Position{Line: line, Character: len("import ") + len(module) - 1}
			found, err := lsp.Declaration.Try(ctx, server, at)
			if err != nil {
				return err
			}
			all = append(all, found...)
		}
		return nil
	})
	return all, err
}

// standardModules returns the public modules of the interpreter's standard library, built-in ones too.
func (env environment) standardModules() []string {
	modules := slices.Clone(env.builtInModules)
	for _, root := range env.paths {
		if !isStandardLibrary(root + "/") {
			continue
		}
		// What cannot be read is only not found by name.
		_ = fs.WalkDir(os.DirFS(root), ".", func(path string, entry fs.DirEntry, err error) error {
			if err != nil || path == "." {
				return err
			}
			name, _, _ := strings.Cut(entry.Name(), ".")
			isWanted := isWord(name) && !strings.HasPrefix(name, "__") && !slices.Contains(unstubbedFolders, name)
			if isWanted {
				module, _, _ := strings.Cut(path, ".")
				modules = append(modules, strings.ReplaceAll(module, "/", "."))
			} else if entry.IsDir() {
				return fs.SkipDir
			}
			return nil
		})
	}
	return append(modules, "os.path")
}

var unstubbedFolders = []string{"test", "tests", "idlelib", "turtledemo", "lib2to3", "encodings"}
