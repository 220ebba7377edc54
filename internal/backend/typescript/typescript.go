// Package typescript serves TypeScript and JavaScript through the native server of TypeScript 7, or through
// the language service of the earlier version that a project has installed.
package typescript

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"

	"sextant/internal/backend/generic"
	"sextant/internal/backend/typescript/nodejs"
	"sextant/internal/backend/typescript/testrun"
	"sextant/internal/engines"
	"sextant/internal/lang"
	"sextant/internal/lsp"
	"sextant/internal/syntax"
)

// Compiler is TypeScript. Its path is the folder of the npm package for this platform,
// whose program needs no Node.js.
var Compiler = engines.Program{
	Name: "tsc", Title: "TypeScript", Language: "typescript", Version: "7.1.2", Tested: engines.Range{Min: "7.1", Below: "7.2"},
	Probe: engines.Folder{
		Within: []string{"@typescript/typescript-*", "../@typescript/typescript-*"},
		Needs:  []string{"lib/tsc*", "lib/lib.es5.d.ts"}, VersionFile: "package.json", Version: generic.PackageVersion,
		Trial: []string{"lib/tsc", "--version"},
	},
	Recipes: []engines.Recipe{engines.NPM{Node: engines.Node("typescript"), Package: "typescript"}},
}

var languageIDs = map[string]string{
	".ts": "typescript", ".mts": "typescript", ".cts": "typescript", ".tsx": "typescriptreact",
	".js": "javascript", ".mjs": "javascript", ".cjs": "javascript", ".jsx": "javascriptreact",
	".vue": "vue", ".svelte": "svelte",
}

// Language returns the table entry for TypeScript and JavaScript.
func Language() lang.Language {
	server := generic.ServerSpec{
		Language: lang.Language{
			Name:           "typescript",
			Title:          "TypeScript and JavaScript",
			Extensions:     []string{".ts", ".tsx", ".mts", ".cts", ".js", ".jsx", ".mjs", ".cjs", ".vue", ".svelte"},
			Markers:        []string{"package.json", "tsconfig.json", "jsconfig.json"},
			ReferencedFrom: []string{"vue", "svelte"},
			Grammar:        syntax.TypeScript,
			Grammars:       componentGrammars,
			Constructor:    "constructor",
			FunctionValues: true,
			EngineName:     "tsc",
			Programs:       []engines.Program{Compiler, Prettier, Components, testrun.C8},
			TreeSitterNames: map[string]string{
				".ts":  "typescript",
				".mts": "typescript",
				".cts": "typescript",
				".tsx": "tsx",
				".js":  "javascript",
				".jsx": "javascript",
				".mjs": "javascript",
				".cjs": "javascript",
			},
			MayBeUsedUnnamed: mayBeUsedUnnamed,
			EntryPoints:      entryPoints,

			TestRunner:  "Vitest, Jest, Mocha or node:test",
			LaunchTypes: []string{"node", "pwa-node"},
			Link:        embeddedUse,
			IsBuildFile: isBuildFile,
			IsOutputDir: func(dir string) bool {
				return slices.Contains(
					[]string{".next", ".nuxt", ".svelte-kit", ".turbo", ".yarn", ".pnpm-store", ".parcel-cache", "bower_components"},
					filepath.Base(dir),
				)
			},
			IsLibraryPath: func(path string) bool {
				return languageIDs[filepath.Ext(path)] != "" && nodejs.IsInstalled(path)
			},
		},
		LanguageID:      func(path string) string { return cmp.Or(languageIDs[filepath.Ext(path)], "json") },
		IsSyntaxError:   isSyntaxError,
		GapInFile:       missingPackage,
		CorrectSymbols:  correctSymbols,
		UnlistedKind:    unlistedKind,
		Bind:            bind,
		Aliases:         aliases,
		Qualifiers:      qualifiers,
		LibraryFiles:    locate,
		LookupSnippets:  probes,
		Constructor:     "constructor",
		ImplicitMethods: implicitMethods,
		Editing: generic.Editing{
			InMemory:        true,
			Respell:         respell,
			OrganizeImports: organizeImports,
			Move:            move,
			Delete:          remove,
			Fixes:           fixes,
			Dialect:         dialect,
			Modules:         newModuleSystem,
		},
	}
	return generic.Entry(server.Language, func(ctx context.Context, options lang.StartOptions) (lang.Engine, error) {
		// An engine restarts when a configuration changes, and so has a cache of its own.
		configs := &configCache{}
		e := &engine{configs: configs}
		e.problems.Store(&lang.DiagnosticsCache{})
		spec := server
		spec.Prepare = e.prepare
		spec.Format = e.format
		spec.Untyped = configs.untyped
		spec.MayLink = func(_ context.Context, _ *generic.Engine, symbol lang.Symbol, use generic.Use, meant []lang.Symbol) (string, error) {
			return cmp.Or(mayLink(configs, symbol, use, meant), unresolvedInMarkup(symbol, use, meant)), nil
		}
		spec.HasUncheckedReceiver = func(ctx context.Context, engine *generic.Engine, use generic.Use) (bool, error) {
			receiver, isSelected := receiverOf(masked(use), use.Offset)
			if !isSelected || !configs.isUntyped(use) {
				return false, nil
			}
			isCertain, err := binder{engine: engine}.isCertain(ctx, movedTo(use, len(receiver)))
			return !isCertain, err
		}
		started, err := generic.Start(ctx, &spec, options)
		if err != nil {
			return nil, err
		}
		e.Engine = started
		return e, nil
	})
}

func isBuildFile(path string) bool {
	return isConfig(path) || isLintConfig(path) && !extension.MatchString(path) ||
		slices.Contains([]string{"package.json", "package-lock.json", "pnpm-lock.yaml", "yarn.lock", "bun.lock"}, filepath.Base(path))
}

func isConfig(path string) bool {
	name := filepath.Base(path)
	return filepath.Ext(name) == ".json" && (strings.HasPrefix(name, "tsconfig") || strings.HasPrefix(name, "jsconfig"))
}

func isSyntaxError(diagnostic lsp.Diagnostic) bool {
	code, _ := diagnostic.Code.(float64)
	return 1002 <= code && code <= 1012 || 1109 <= code && code <= 1161 || code == 1434 || code == 17002 || code == 17008
}
