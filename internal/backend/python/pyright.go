package python

import (
	"context"
	"path/filepath"
	"slices"

	"sextant/internal/backend/generic"
	"sextant/internal/backend/selftest"
	"sextant/internal/engines"
	"sextant/internal/lang"
	"sextant/internal/lsp"
	"sextant/internal/proc"
)

var node = engines.Node("python")

// Pyright is the language server that a setting may choose. Its path is the folder of its npm package.
func Pyright() engines.Program {
	return engines.Program{
		Name: "pyright", Title: "pyright", Language: "python", Version: "1.1.414", Tested: engines.Range{Min: "1.1.414", Below: "1.2"},
		SelfTest: selftest.Of(func() lang.Language { return pyrightServer().language() }, sample),
		Probe: engines.Folder{
			Within: []string{"pyright", "node_modules/pyright", "lib/node_modules/pyright", "libexec/lib/node_modules/pyright"},
			Needs:  []string{pyrightScript}, VersionFile: "package.json", Version: generic.PackageVersion,
		},
		Command: "pyright-langserver",
		Homes:   []string{"/opt/homebrew/opt/pyright", "/usr/local/opt/pyright", "~/.local/share/nvim/mason/packages/pyright"},
		Recipes: []engines.Recipe{engines.NPM{Node: node, Package: "pyright"}},
	}
}

const pyrightScript = "langserver.index.js"

func pyrightServer() *languageServer {
	return &languageServer{
		name:          "pyright",
		programs:      []engines.Program{node, Pyright(), optional(Ty())},
		adjust:        func(*generic.ServerSpec) {},
		launch:        launchPyright,
		hasOwnPaths:   func(dir string) bool { return pyrightSettings(dir, "pyright") != nil },
		isSyntaxError: func(problem lang.Problem) bool { return problem.Severity == lang.Error && problem.Code == "" },
		missingImport: "reportMissingImports",
	}
}

func launchPyright(ctx context.Context, options lang.StartOptions, env environment, importRoots []string) (generic.Setup, error) {
	server, err := options.Programs.Ensure(ctx, Pyright())
	if err != nil {
		return generic.Setup{}, err
	}
	return pyrightSetup(ctx, options, server, env, importRoots)
}

// pyrightSetup runs the copy of pyright, or of basedpyright, that is in a folder.
func pyrightSetup(
	ctx context.Context, options lang.StartOptions, server engines.Found, env environment, extraPaths []string,
) (generic.Setup, error) {
	runtime, err := options.Programs.Ensure(ctx, node)
	if err != nil {
		return generic.Setup{}, err
	}
	// All sources are open, so this mode checks them all, and only when asked.
	analysis := lsp.Object{"diagnosticMode": "openFilesOnly", "autoSearchPaths": true, "autoImportCompletions": false}
	if extraPaths != nil {
		analysis["extraPaths"] = extraPaths
	}
	return generic.Setup{
		Process: proc.Spec{
			Path: runtime.Path,
			Args: []string{"--max-old-space-size=4096", filepath.Join(server.Path, pyrightScript), "--stdio"},
			Dir:  options.DataDir,
			Env:  append(slices.Clone(options.Programs.Environ(ctx)), "PYTHONDONTWRITEBYTECODE=1"),
		},
		Version: server.Version,
		Settings: lsp.Sections{
			"python":       lsp.Object{"pythonPath": env.interpreter, "analysis": analysis},
			"basedpyright": lsp.Object{"analysis": analysis},
		},
		Libraries: []string{filepath.Join(server.Path, "dist", "typeshed-fallback")},
	}, nil
}
