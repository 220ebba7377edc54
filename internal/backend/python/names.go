package python

import (
	"context"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"sextant/internal/backend/generic"
	"sextant/internal/lang"
	"sextant/internal/text"
)

// libraryRoot matches a path up to the folder from which a library is imported.
var libraryRoot = regexp.MustCompile(
	`^.*/(site-packages|dist-packages|typeshed(-fallback|/\w+)/(stdlib|stubs/[^/]+)|lib(64)?/python3[\d.]*t?(/lib-dynload)?|Lib)/`,
)

func isStandardLibrary(path string) bool {
	root := libraryRoot.FindString(filepath.ToSlash(path))
	return root != "" && !strings.HasSuffix(root, "-packages/")
}

func dotted(relative string) string {
	relative = strings.TrimSuffix(strings.TrimSuffix(filepath.ToSlash(relative), filepath.Ext(relative)), "/__init__")
	return strings.ReplaceAll(strings.Replace(relative, "-stubs", "", 1), "/", ".")
}

// qualifiers returns the name under which a file is imported, and then its path in dots and as it is.
func qualifiers(importRoots []string, root, path string) []string {
	prefix := libraryRoot.FindString(filepath.ToSlash(path))
	if prefix != "" &&
		(!text.Within(root, path) || strings.Contains(prefix, "-packages/")) {
		return []string{dotted(path[len(prefix):])}
	}
	base := filepath.Dir(path)
	for base != filepath.Dir(base) && (text.Exists(filepath.Join(base, "__init__.py")) || text.Exists(filepath.Join(base, "__init__.pyi"))) {
		base = filepath.Dir(base)
	}
	// A package need not have an __init__, and then only its place tells where it begins.
	for text.Within(root, base) && base != root && filepath.Base(base) != "src" && !isProject(base) &&
		!slices.Contains(importRoots, base) {
		base = filepath.Dir(base)
	}
	name := dotted(text.Relative(base, path))
	if !text.Within(root, path) {
		return []string{name}
	}
	// A stub and its module declare the same symbols, and must have names of their own to be told apart.
	return []string{name, dotted(text.Relative(root, path)), text.Relative(root, path)}
}

func (e *engine) qualifiers(root, path string) []string { return qualifiers(e.importRoots, root, path) }

func join(qualifier string, names []string, member bool) string {
	last, separator := len(names)-1, "."
	if member {
		separator = "#"
	}
	return strings.Join(append([]string{qualifier}, names[:last]...), ".") + separator + names[last]
}

// locate returns the files of the longest module with which a name begins.
func locate(engine *generic.Engine, name lang.Name) []string {
	roots := append([]string{filepath.Join(engine.Setup.Libraries[0], "stdlib")}, engine.Setup.Libraries[1:]...)
	for length := len(name.Segments); length > 0; length-- {
		var files []string
		for _, root := range roots {
			module := filepath.Join(root, filepath.Join(name.Segments[:length]...))
			initFile := filepath.Join(module, "__init__")
			for _, file := range []string{module + ".pyi", module + ".py", initFile + ".pyi", initFile + ".py"} {
				if text.Exists(file) {
					files = append(files, text.Canonical(file))
				}
			}
		}
		if files != nil {
			return files
		}
	}
	return nil
}

// probes tries each place at which the module's name may end, and then the built-in names.
func probes(name lang.Name) []string {
	var sources []string
	for length := len(name.Segments); length >= 0; length-- {
		source := strings.Join(name.Segments, ".") + "\n"
		if length > 0 {
			source = fmt.Sprintf("import %s\n%s", strings.Join(name.Segments[:length], "."), source)
		}
		sources = append(sources, source)
	}
	return sources
}

// LibrarySymbols leaves out the other system's os.path, which ty offers too.
func (e *engine) LibrarySymbols(ctx context.Context, name lang.Name, whole bool) ([]lang.Symbol, error) {
	symbols, err := e.Engine.LibrarySymbols(ctx, name, whole)
	if len(symbols) > 1 && strings.HasPrefix(name.Written, "os.path") {
		symbols = slices.DeleteFunc(symbols, func(symbol lang.Symbol) bool { return isForOtherSystem(symbol.Path) })
	}
	return symbols, err
}
