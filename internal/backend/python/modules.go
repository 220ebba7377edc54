package python

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"sextant/internal/backend/generic"
	"sextant/internal/text"
)

// A module goes by its stem here: the path of its file without the extension, or that of its package's folder.

// modules finds the project's modules by their names, and the reverse.
type modules struct {
	engine *generic.Engine
	root   string
	// roots are the folders from which any file can import.
	roots []string
}

func newModules(e *generic.Engine) modules {
	p := readProject(e.Options)
	m := modules{engine: e, root: p.root, roots: append(p.importRoots(), p.root)}
	if isPackage(p.root) {
		m.roots[len(m.roots)-1] = filepath.Dir(p.root)
	}
	return m
}

func stemOf(path string) string {
	stem := strings.TrimSuffix(path, filepath.Ext(path))
	return strings.TrimSuffix(stem, string(filepath.Separator)+"__init__")
}

func isSource(path string) bool { return filepath.Ext(path) == ".py" || filepath.Ext(path) == ".pyi" }

func hasFile(stem string) bool { return text.Exists(stem+".py") || text.Exists(stem+".pyi") }

func isPackage(dir string) bool { return hasFile(filepath.Join(dir, "__init__")) }

func isModule(stem string) bool {
	info, err := os.Stat(stem)
	return err == nil && info.IsDir() || hasFile(stem)
}

func below(stem, name string) string {
	return filepath.Join(stem, strings.ReplaceAll(name, ".", string(filepath.Separator)))
}

func nameUnder(root, stem string) string {
	return strings.ReplaceAll(filepath.ToSlash(text.Relative(root, stem)), "/", ".")
}

// inLibraries reports whether the standard library or an installed package has a top-level module.
func (m modules) inLibraries(name string) bool {
	libraries := m.engine.Setup.Libraries
	return slices.ContainsFunc(append([]string{filepath.Join(libraries[0], "stdlib")}, libraries[1:]...), func(dir string) bool {
		return (!m.engine.Options.Folders().Contain(dir) || strings.HasSuffix(dir, "-packages")) &&
			(hasFile(filepath.Join(dir, name)) || isPackage(filepath.Join(dir, name)))
	})
}

// find returns the stem that a file's import names and, for an absolute one, the folder
// from which it is found. The stem is empty for a module that is not the project's.
func (m modules) find(importer, name string) (stem, root string) {
	if rest := strings.TrimLeft(name, "."); rest != name {
		stem = importer
		for range len(name) - len(rest) {
			stem = filepath.Dir(stem)
		}
		return below(stem, rest), ""
	}
	// The importer's own project comes before the others.
	roots := slices.Clone(m.roots)
	slices.SortStableFunc(roots, func(a, b string) int { return m.nearness(b, importer) - m.nearness(a, importer) })
	// A script, or a test, also imports from the folders around it that are in no package.
	var around []string
	for dir := filepath.Dir(importer); m.engine.Options.Folders().Contain(dir) && !slices.Contains(roots, dir); dir = filepath.Dir(dir) {
		around = append(around, dir)
		if isPackage(dir) {
			around = nil
		}
	}
	head, _, _ := strings.Cut(name, ".")
	for _, dir := range slices.Concat(roots, around) {
		top := filepath.Join(dir, head)
		isSure := slices.Contains(roots, dir) &&
			(hasFile(top) || isPackage(top))
		if isSure ||
			isModule(below(dir, name)) && !m.inLibraries(head) {
			return below(dir, name), dir
		}
	}
	return "", ""
}

func (m modules) nearness(root, importer string) int {
	if filepath.Base(root) == "src" {
		root = filepath.Dir(root)
	}
	if text.Within(root, importer) {
		return len(root)
	}
	return 0
}

// innermost returns the longest of some folders that holds a stem, or "".
func innermost(roots []string, stem string) (best string) {
	for _, root := range roots {
		if root != stem && text.Within(root, stem) && len(root) > len(best) {
			best = root
		}
	}
	return best
}

// relativeName returns the name with leading dots by which a file reaches a stem, or "" if they share no package below a root.
func relativeName(root, importer, stem string) string {
	dots := "."
	for dir := filepath.Dir(importer); dir != root && text.Within(root, dir); dir, dots = filepath.Dir(dir), dots+"." {
		if dir == stem {
			return dots
		} else if text.Within(dir, stem) {
			return dots + nameUnder(dir, stem)
		}
	}
	return ""
}

// binds reports whether a package's __init__ gives a name a meaning, and whether that is other than its submodule of that name.
func (m modules) binds(stem, name string) (bound, otherwise bool) {
	path := filepath.Join(stem, "__init__.py")
	code, err := m.engine.ReadMasked(path)
	if err != nil {
		return false, false
	}
	if regexp.MustCompile(`(?m)^(?:(?:async def|def|class) ` + regexp.QuoteMeta(name) + `\b|` + regexp.QuoteMeta(name) + `\s*[:=])`).
		MatchString(code.Masked) {
		return true, true
	}
	for _, s := range statements(code) {
		for _, i := range s.items {
			if i.local() == name && s.Start == code.LineStart(s.Start) {
				target, _ := m.find(path, joinName(s.from.Text, i.name.Text))
				bound, otherwise = true, target != filepath.Join(stem, name)
			}
		}
	}
	return bound, otherwise
}

func joinName(module, name string) string {
	if strings.Trim(module, ".") == "" {
		return module + name
	}
	return module + "." + name
}
