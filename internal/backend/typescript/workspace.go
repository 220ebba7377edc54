package typescript

import (
	"cmp"
	"encoding/json"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"sextant/internal/backend/typescript/nodejs"
	"sextant/internal/text"
)

// outermostFirst returns the folders of the packages.
func (p *project) outermostFirst() []string {
	depth := func(dir string) int { return strings.Count(dir, string(filepath.Separator)) }
	return slices.SortedFunc(maps.Keys(p.packages), func(a, b string) int { return cmp.Or(depth(a)-depth(b), strings.Compare(a, b)) })
}

// packageOf returns the folder of the innermost package that has a file.
func (p *project) packageOf(path string) string {
	dir := filepath.Dir(path)
	for !p.packages[dir] && text.Within(p.root, dir) {
		dir = filepath.Dir(dir)
	}
	return dir
}

// byName returns the folders of the packages that have a name.
func (p *project) byName() map[string]string {
	dirs := map[string]string{}
	for _, dir := range slices.Backward(p.outermostFirst()) {
		if name := nodejs.ManifestIn(dir).Name; name != "" {
			dirs[name] = dir
		}
	}
	return dirs
}

// inDependencyOrder returns the folders of the packages, each after those that it depends on. A cycle is cut anywhere.
func (p *project) inDependencyOrder() []string {
	named := p.byName()
	var ordered []string
	seen := map[string]bool{"": true}
	var visit func(dir string)
	visit = func(dir string) {
		if seen[dir] {
			return
		}
		seen[dir] = true
		for _, name := range nodejs.ManifestIn(dir).DependencyNames() {
			visit(named[name])
		}
		ordered = append(ordered, dir)
	}
	for _, dir := range slices.Sorted(maps.Keys(p.packages)) {
		visit(dir)
	}
	return ordered
}

// links returns the paths in node_modules that lead to each of the project's own packages.
func (p *project) links() map[string][]string {
	// npm and Yarn link every package of a workspace at its root, and pnpm links those that each depends on.
	all := slices.Collect(maps.Keys(p.byName()))
	links := map[string][]string{}
	for _, dir := range p.outermostFirst() {
		manifest := nodejs.ManifestIn(dir)
		names := manifest.DependencyNames()
		if dir == p.root || manifest.Workspaces != nil {
			names = append(names, all...)
		}
		for _, name := range names {
			link := filepath.Join(dir, "node_modules", name)
			if target := text.Canonical(link); p.packages[target] && !slices.Contains(links[target], link) {
				links[target] = append(links[target], link)
			}
		}
	}
	return links
}

// sourceManifests returns, for each linked package whose entry points are built, a manifest that names their sources.
func (p *project) sourceManifests(links map[string][]string) map[string]string {
	manifests := map[string]string{}
	for dir := range links {
		document, err := text.ReadFile(filepath.Join(dir, "package.json"), "")
		if err != nil {
			continue
		}
		manifest, err := hujson.Parse([]byte(document.Text))
		if err != nil {
			continue // It is reported as a problem.
		}
		layout := p.layoutOf(dir)
		for _, field := range []string{"/types", "/typings", "/main", "/typesVersions", "/exports"} {
			if value := manifest.Find(field); value != nil {
				layout.redirect(value, field != "/typesVersions")
			}
		}
		if rewritten := manifest.String(); rewritten != document.Text {
			manifests[dir] = rewritten
		}
	}
	return manifests
}

// A buildLayout says where a package's output comes from. Its folders are absolute.
type buildLayout struct {
	*project
	dir              string
	outputs, sources []string
}

func (p *project) layoutOf(dir string) buildLayout {
	l := buildLayout{project: p, dir: dir}
	for _, path := range p.settings {
		if filepath.Dir(path) != dir || !isConfig(path) {
			continue
		}
		if config := readConfig(path, dir, 0); config != nil {
			l.outputs = append(l.outputs, config.CompilerOptions.DeclarationDir, config.CompilerOptions.OutDir)
			l.sources = append(l.sources, config.CompilerOptions.RootDir)
		}
	}
	isUnset := func(folder string) bool { return folder == "" }
	l.outputs = slices.DeleteFunc(l.outputs, func(folder string) bool { return folder == "" || folder == dir })
	l.sources = append(slices.DeleteFunc(l.sources, isUnset), filepath.Join(dir, "src"), filepath.Join(dir, "source"), dir)
	return l
}

// redirect replaces the targets in a field of the manifest. isMain is set while they are those of the package's own name.
func (l buildLayout) redirect(value *hujson.Value, isMain bool) {
	switch field := value.Value.(type) {
	case *hujson.Object:
		for i, member := range field.Members {
			key := member.Name.Value.(hujson.Literal).String()
			l.redirect(&field.Members[i].Value, isMain && !strings.HasPrefix(key, "./"))
		}
	case *hujson.Array:
		for i := range field.Elements {
			l.redirect(&field.Elements[i], isMain)
		}
	case hujson.Literal:
		sources := l.sourcesOf(field.String(), isMain)
		if field.Kind() != '"' || sources == nil {
			return
		}
		value.Value = hujson.String(sources[0])
		if len(sources) > 1 {
			// The compiler takes the first in a list that exists.
			list, _ := json.Marshal(sources)
			value.Value = hujson.Literal(list)
		}
	}
}

// formatFolders are those into which bundlers sort the forms of one source.
var formatFolders = []string{"esm", "cjs", "es", "mjs", "commonjs", "module", "types", "typings", "dts", "lib", "src"}

// sourcesOf returns the source that a target is built from, or for a pattern those that it may be. It returns nil if the
// target is not built, or has no source in TypeScript.
func (l buildLayout) sourcesOf(target string, isMain bool) []string {
	built := filepath.Join(l.dir, target)
	suffix := extension.FindString(built)
	var stems []string
	for _, output := range l.outputs {
		if text.Within(output, built) {
			stems = append(stems, text.Relative(output, strings.TrimSuffix(built, suffix)))
		}
	}
	matches, _ := filepath.Glob(built)
	isBuilt := stems != nil || l.generated(built) != "" || matches == nil && fileFor(built) == ""
	if !isBuilt || !text.Within(l.dir, built) || suffix == "" && filepath.Ext(built) != "" {
		return nil
	}
	parts := strings.Split(text.Relative(l.dir, strings.TrimSuffix(built, suffix)), string(filepath.Separator))
	for i := 1; i < len(parts) && (i == 1 || slices.Contains(formatFolders, parts[i-1])); i++ {
		stems = append(stems, filepath.Join(parts[i:]...))
	}
	if isMain {
		stems = append(stems, "index") // A bundle is often named after its package.
	}
	for _, stem := range stems {
		for _, folder := range l.sources {
			if found := l.sourcesAt(filepath.Join(folder, stem), suffix != ""); found != nil {
				return found
			}
		}
	}
	return nil
}

// sourcesAt returns the file for a path without its extension. For a pattern it returns one for each extension.
func (l buildLayout) sourcesAt(stem string, hadExtension bool) []string {
	target := func(path string) string { return "./" + filepath.ToSlash(text.Relative(l.dir, path)) }
	folder, _, isPattern := strings.Cut(stem, "*")
	if isPattern && (!text.Exists(filepath.Dir(folder+"_")) || filepath.Dir(folder+"_") == l.dir) {
		return nil
	}
	if isPattern && !hadExtension {
		return []string{target(stem)}
	}
	var found []string
	for _, suffix := range []string{".ts", ".tsx", ".mts", ".cts", "/index.ts", "/index.tsx"} {
		if isPattern {
			found = append(found, target(stem+suffix))
		} else if text.Exists(stem + suffix) {
			return []string{target(stem + suffix)}
		}
	}
	return found
}
