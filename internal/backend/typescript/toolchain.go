package typescript

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"sextant/internal/backend/generic"
	"sextant/internal/backend/typescript/nodejs"
	"sextant/internal/engines"
	"sextant/internal/lang"
	"sextant/internal/text"
)

// Components are the plugins that read Vue and Svelte, with a TypeScript that can load them. Its path is the folder of
// Vue's.
var Components = engines.Program{
	Name: "vue-svelte", Title: "Vue and Svelte plugins", Language: "typescript", Version: "3.3.14", Optional: true,
	Tested: engines.Range{Min: "3.3", Below: "3.4"},
	Probe: engines.Folder{
		Within: []string{"@vue/language-core"}, Needs: []string{"index.js"},
		VersionFile: "package.json", Version: generic.PackageVersion,
	},
	Recipes: []engines.Recipe{engines.NPM{
		Node: engines.Node("typescript"), Package: "@vue/language-core",
		With: []string{
			"@volar/typescript@2.4.30", "svelte2tsx@0.7.65", "svelte@5.63.1", "@jridgewell/sourcemap-codec@1.6.0", "typescript@6.0.3",
		},
	}},
}

// previewPackage is TypeScript 7 under the command tsgo, which a project may install beside an earlier version.
const previewPackage = "@typescript/native-preview"

var (
	// withService are the versions of TypeScript whose language service the adapter drives.
	withService = engines.Range{Min: "4", Below: "7"}
	// vuePlugins are the versions of vue-tsc whose plugin the adapter can load.
	vuePlugins = engines.Range{Min: "2.1", Below: "4"}
)

// A toolchain is the compilers that serve a project. With none, the native server does.
type toolchain struct {
	// own maps each package that has TypeScript 4, 5 or 6 installed to the real folder of that.
	own map[string]string
	// compiler serves the other folders.
	compiler string
	// installed is the version of the outermost package's TypeScript, whichever that is, or "".
	installed string
	// mismatches are the packages that have another version than one server can give them.
	mismatches []lang.Gap

	// extensions are those of the components that the project has.
	extensions []string
	// plugins is the node_modules folder of Components, or pluginsErr says why it is missing.
	plugins    string
	pluginsErr error
	// vue maps each package that has vue-tsc installed to the real folder of that.
	vue map[string]string
}

func findToolchain(ctx context.Context, options lang.StartOptions, p *project) *toolchain {
	t := &toolchain{own: map[string]string{}, vue: map[string]string{}}
	prefersPreview := p.hasScriptWith("tsgo")
	for _, dir := range p.outermostFirst() {
		compiler, version := installedPackage(dir, "typescript")
		if _, preview := installedPackage(dir, previewPackage); preview != "" && (version == "" || prefersPreview) {
			version = preview
		}
		t.installed = cmp.Or(t.installed, version)
		// An example with an older version does not take a project off the native server.
		if withService.Contains(version) && withService.Contains(t.installed) {
			t.own[dir] = compiler
			t.compiler = cmp.Or(t.compiler, compiler)
		}
		if isServed := t.own[dir] != "" || version == "" || isAtLeast7(version) && isAtLeast7(t.installed); !isServed {
			reason := fmt.Sprintf("the package has TypeScript %s, but is checked with another. Add its folder as a project.", version)
			t.mismatches = append(t.mismatches, lang.Gap{Path: dir, Reason: reason})
		}
		if checker, version := installedPackage(dir, "vue-tsc"); vuePlugins.Contains(version) {
			t.vue[dir] = checker
		}
	}
	for _, file := range options.Files {
		suffix := filepath.Ext(file.Path)
		if isComponent(file.Path) && !slices.Contains(t.extensions, suffix) && p.generated(file.Path) == "" {
			t.extensions = append(t.extensions, suffix)
		}
	}
	if t.extensions == nil {
		return t
	}
	found, err := options.Programs.Ensure(ctx, Components)
	t.pluginsErr = err
	if err == nil {
		t.plugins = text.Canonical(filepath.Join(found.Path, "..", ".."))
		t.compiler = cmp.Or(t.compiler, filepath.Join(t.plugins, "typescript"))
	}
	return t
}

func isAtLeast7(version string) bool { return engines.Range{Min: "7"}.Contains(version) }

// installedPackage returns the real folder and the version of a package as Node finds it from a folder, or "".
func installedPackage(dir, name string) (home, version string) {
	home = nodejs.FindPackage(dir, name)
	if home == "" {
		return "", ""
	}
	return text.Canonical(home), nodejs.ManifestIn(home).Version
}

func (t *toolchain) isNative() bool { return t.compiler == "" }

// checkers names each compiler and plugin. version is that of the main compiler.
func (t *toolchain) checkers(version string) []lang.Checker {
	first := lang.Checker{Name: Compiler.Name, Version: version}
	switch t.installed {
	case version:
	case "":
		first.Note = "Sextant's own, since the project has no TypeScript installed"
	default:
		first.Note = "Sextant's own, in place of the project's " + t.installed
	}
	checkers := []lang.Checker{first}
	add := func(name, home, note string) {
		checker := lang.Checker{Name: name, Version: nodejs.ManifestIn(home).Version, Note: note}
		if !slices.Contains(checkers, checker) {
			checkers = append(checkers, checker)
		}
	}
	for _, dir := range slices.Sorted(maps.Keys(t.own)) {
		add(Compiler.Name, t.own[dir], "")
	}
	if t.plugins != "" && slices.Contains(t.extensions, ".vue") {
		for _, dir := range slices.Sorted(maps.Keys(t.vue)) {
			add("vue-tsc", t.vue[dir], "")
		}
		if len(t.vue) == 0 {
			add("vue-tsc", filepath.Join(t.plugins, "@vue", "language-core"), "Sextant's own copy of its plugin")
		}
	}
	if t.plugins != "" && slices.Contains(t.extensions, ".svelte") {
		add("svelte2tsx", filepath.Join(t.plugins, "svelte2tsx"), "Sextant's own copy; it checks types as svelte-check does")
	}
	return checkers
}

// unreadable says why a component is not analysed, if its plugins are missing.
func (t *toolchain) unreadable(path string) string {
	if t.pluginsErr == nil || !isComponent(path) {
		return ""
	}
	return fmt.Sprintf("components are not analysed without the %s. Run `sextant engines install %s`.", Components.Title, Components.Name)
}
