package typescript

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"sextant/internal/lang"
	"sextant/internal/text"
	"sextant/internal/watch"
)

// projectWith writes some files, and reads them as a project.
func projectWith(t *testing.T, files map[string]string) *project {
	t.Helper()
	options := lang.StartOptions{Root: text.Canonical(t.TempDir())}
	for name, content := range files {
		path := filepath.Join(options.Root, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o750); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		options.Files = append(options.Files, watch.Change{Path: path, Kind: watch.Created})
	}
	return readProject(options)
}

func TestAnEntryPointLeadsToTheSourceThatItIsBuiltFrom(t *testing.T) {
	for manifest, want := range map[string]string{
		`{"types": "dist/index.d.ts"}`:                  `{"types": "./src/index.ts"}`,
		`{"main": "dist/acme.cjs.js"}`:                  `{"main": "./src/index.ts"}`,
		`{"exports": {"./a": "./dist/esm/a/view.mjs"}}`: `{"exports": {"./a": "./src/a/view.tsx"}}`,
		`{"exports": {"./b": "./output/b.js"}}`:         `{"exports": {"./b": "./code/b.ts"}}`,
		`{"exports": {"./c": "./dist/c/index.js"}}`:     "",
		`{"exports": {"./d": "./dist/style.css"}}`:      "",
		`{"exports": "./written.js"}`:                   "",
	} {
		p := projectWith(t, map[string]string{
			".gitignore": "dist", "package.json": manifest, "tsconfig.json": `{"compilerOptions": {"outDir": "output", "rootDir": "code"}}`,
			"src/index.ts": "", "src/a/view.tsx": "", "code/b.ts": "", "written.js": "",
		})
		if got := p.sourceManifests(map[string][]string{p.root: nil})[p.root]; got != want {
			t.Errorf("%s became %q; want %q", manifest, got, want)
		}
	}
}

func TestTheConfigurationsThatChecksUseComeFirst(t *testing.T) {
	for script, want := range map[string][]string{
		"tsc -p tsconfig.build.json":                 {"tsconfig.build.json", "tsconfig.json", "tsconfig.spec.json"},
		"tsc -p tsconfig.build.json && tsc --noEmit": {"tsconfig.json", "tsconfig.build.json", "tsconfig.spec.json"},
		"typedoc --tsconfig tsconfig.build.json":     {"tsconfig.json", "tsconfig.spec.json"},
	} {
		p := projectWith(t, map[string]string{
			"package.json":   `{"scripts": {"check": "` + script + `"}}`,
			"jest.config.js": `module.exports = { globals: { "ts-jest": { tsconfig: "<rootDir>/tsconfig.spec.json" } } }`,
			"tsconfig.json":  "{}", "tsconfig.build.json": "{}", "tsconfig.spec.json": "{}",
		})
		var got []string
		for _, path := range slices.Concat(p.configs(), p.testConfigs()) {
			got = append(got, filepath.Base(path))
		}
		if !slices.Equal(got, want) {
			t.Errorf("with %q, the configurations are %q", script, got)
		}
	}
}
