package python

import (
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"sextant/internal/text"
	"sextant/internal/watch"
)

// importRoots returns the folders, besides the root, from which the packages of the repository are imported.
func (p project) importRoots() []string {
	roots := []string{}
	add := func(dir string) {
		if dir != p.root && text.Exists(dir) && !slices.Contains(roots, dir) {
			roots = append(roots, dir)
		}
	}
	for _, dir := range p.dirs {
		if src := filepath.Join(dir, "src"); text.Exists(src) && !isPackage(src) {
			add(src)
		} else {
			add(dir)
		}
	}
	for _, dir := range p.declaredRoots {
		if !isPackage(dir) {
			add(dir)
		}
	}
	return roots
}

// declaredRoots returns the import roots that the projects' settings name, and the folder of each Django site.
func declaredRoots(dirs []string, files []watch.Change) []string {
	var roots []string
	for _, dir := range dirs {
		for _, name := range rootsInSettings(dir) {
			if root := filepath.Join(dir, filepath.FromSlash(name)); text.Within(dir, root) {
				roots = append(roots, root)
			}
		}
	}
	for _, file := range files {
		if filepath.Base(file.Path) == "manage.py" {
			roots = append(roots, filepath.Dir(file.Path))
		}
	}
	return roots
}

// packageDir matches the folder of all packages, in a setup.py and in the option of a setup.cfg.
var packageDir = regexp.MustCompile(`package_dir\s*=\s*\{\s*(?:""|'')\s*:\s*["']([^"']+)|(?m:^\s*=\s*(\S+))`)

func rootsInSettings(dir string) []string {
	tool := toolSettings(dir)
	names := slices.Concat(
		tool.at("setuptools", "packages", "find").strings("where"),
		tool.at("setuptools", "package-dir").strings(""),
		tool.at("pdm", "build").strings("package-dir"),
		tool.at("maturin").strings("python-source"),
		tool.at("uv", "build-backend").strings("module-root"),
		tool.at("pytest").strings("pythonpath"),
		tool.at("pytest", "ini_options").strings("pythonpath"),
	)
	for _, folder := range tool.at("hatch", "build", "targets", "wheel").strings("packages") {
		names = append(names, path.Dir(path.Clean(folder)))
	}
	poetryPackages, _ := tool.at("poetry")["packages"].([]any)
	for _, entry := range poetryPackages {
		fields, _ := entry.(map[string]any)
		names = append(names, table(fields).strings("from")...)
	}
	for _, list := range readINISection(filepath.Join(dir, "pytest.ini"), "pytest").strings("pythonpath") {
		names = append(names, strings.Fields(list)...)
	}
	texts := readINISection(filepath.Join(dir, "setup.cfg"), "options").strings("package_dir")
	for _, content := range append(texts, readText(filepath.Join(dir, "setup.py"))) {
		if found := packageDir.FindStringSubmatch(content); found != nil {
			names = append(names, found[1]+found[2])
		}
	}
	return names
}
