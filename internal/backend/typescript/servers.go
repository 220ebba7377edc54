package typescript

import (
	"context"
	"embed"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"sextant/internal/backend/generic"
	"sextant/internal/backend/typescript/nodejs"
	"sextant/internal/lang"
	"sextant/internal/lsp"
	"sextant/internal/proc"
	"sextant/internal/text"
)

//go:embed adapter/*.cjs
var adapter embed.FS

// maxHeap is how far the adapter's heap may grow. It drops programs at half of that.
const maxHeap = "--max-old-space-size=6144"

// prepare chooses the server, and reads what the engine must know of the project.
func (e *engine) prepare(ctx context.Context, options lang.StartOptions) (generic.Setup, error) {
	p := readProject(options)
	e.project = p
	e.checkedConfigs = p.configs()
	e.testConfigs = p.testConfigs()
	e.links = p.links()
	e.manifests = p.sourceManifests(e.links)
	e.toolchain = findToolchain(ctx, options, p)
	start := e.adapterSetup
	if e.toolchain.isNative() {
		start = e.nativeSetup
	}
	setup, err := start(ctx, options)
	if err != nil {
		return setup, err
	}
	setup.LibraryIndex = &generic.LibraryIndex{
		Dirs: append([]string{setup.Libraries[0]}, p.dependencies()...),
		Matches: func(path string) bool {
			isCompilersOwn := filepath.Dir(path) == setup.Libraries[0] && !standardLibrary.MatchString(filepath.ToSlash(path))
			isDeclaration := strings.Contains(filepath.Base(path), ".d.") && extension.MatchString(path)
			return isDeclaration && !isCompilersOwn && !strings.Contains(path, "lib.webworker")
		},
		TopLevel: topLevelDeclaration,
	}
	for dir := options.Root; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		setup.Libraries = append(setup.Libraries, filepath.Join(filepath.Dir(dir), "node_modules"))
	}
	setup.Fingerprint = func() string { return generic.Stamps(p.installed) + fmt.Sprint(e.previewConfigs()) }
	setup.Generated = p.generated
	setup.Unreadable = e.toolchain.unreadable
	setup.BuildProblems = p.malformed()
	setup.Checkers = e.toolchain.checkers(setup.Version)
	setup.Linters = e.linters(options)
	return setup, nil
}

var topLevelDeclaration = regexp.MustCompile(
	`^(?:export )?(?:default )?(?:declare )?(?:abstract )?(?:class|interface|enum|type|function) ([\w$]+)`,
)

// nativeSetup runs the server of TypeScript 7. The first of its Libraries is the standard library.
func (e *engine) nativeSetup(ctx context.Context, options lang.StartOptions) (generic.Setup, error) {
	found, err := options.Programs.Ensure(ctx, Compiler)
	if err != nil {
		return generic.Setup{}, err
	}
	compiler := proc.Spec{Path: filepath.Join(found.Path, "lib", "tsc"), Dir: options.Root, Env: options.Programs.Environ(ctx)}
	server := compiler
	server.Args = []string{"--lsp", "--stdio"}
	server.Dir = options.DataDir // Windows cannot remove a folder that a process works in.
	// By default the server runs npm to fetch types for the packages that JavaScript uses.
	preferences := lsp.Object{
		"disableAutomaticTypeAcquisition": true, "tsserver": lsp.Object{"automaticTypeAcquisition": lsp.Object{"enabled": false}},
		"suggest": lsp.Object{"autoImports": false},
	}
	overlays := e.previewConfigs()
	for dir, manifest := range e.manifests {
		for _, link := range e.links[dir] {
			overlays[filepath.Join(link, "package.json")] = manifest
		}
	}
	return generic.Setup{
		Process:   server,
		Version:   found.Version,
		Libraries: []string{text.Canonical(filepath.Join(found.Path, "lib"))},
		Settings:  lsp.Sections{"js/ts": preferences, "typescript": preferences, "javascript": preferences},
		Options:   lsp.Object{"userPreferences": preferences},
		Overlays:  overlays,
		Check:     func(ctx context.Context) ([]lang.Problem, error) { return e.project.check(ctx, compiler) },
	}, nil
}

// adapterSetup is nativeSetup for the language service of an earlier TypeScript.
func (e *engine) adapterSetup(ctx context.Context, options lang.StartOptions) (generic.Setup, error) {
	server, err := nodejs.Command(ctx, options.Programs)
	if err != nil {
		return generic.Setup{}, err
	}
	dir := filepath.Join(options.DataDir, "adapter")
	sources, _ := fs.Sub(adapter, "adapter") // The name is valid.
	if err := os.RemoveAll(dir); err != nil {
		return generic.Setup{}, err
	}
	if err := os.CopyFS(dir, sources); err != nil {
		return generic.Setup{}, err
	}
	server.Args = []string{maxHeap, filepath.Join(dir, "main.cjs")}
	server.Dir = options.DataDir
	t := e.toolchain
	return generic.Setup{
		Process:   server,
		Version:   nodejs.ManifestIn(t.compiler).Version,
		Libraries: []string{filepath.Join(t.compiler, "lib")},
		Options: lsp.Object{
			"compiler":   t.compiler,
			"compilers":  t.own,
			"configs":    append([]string{}, slices.Concat(e.checkedConfigs, e.testConfigs)...),
			"manifests":  e.manifests,
			"extensions": t.extensions,
			"plugins":    t.plugins,
			"vue":        t.vue,
		},
	}, nil
}
