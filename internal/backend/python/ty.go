package python

import (
	"context"
	"errors"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/pelletier/go-toml/v2"

	"sextant/internal/atomicfile"
	"sextant/internal/backend/generic"
	"sextant/internal/backend/selftest"
	"sextant/internal/engines"
	"sextant/internal/lang"
	"sextant/internal/lsp"
	"sextant/internal/proc"
	"sextant/internal/text"
)

// Ty is the default language server.
func Ty() engines.Program {
	return engines.Program{
		Name: "ty", Title: "ty", Language: "python", Version: "1.5.0", Tested: engines.Range{Min: "1.5", Below: "1.6"},
		SelfTest: selftest.Of(func() lang.Language { return tyServer().language() }, sample),
		Probe:    engines.Executable{Name: "ty", Args: []string{"--version"}, Version: tyVersion},
		Command:  "ty",
		Homes:    []string{"~/.local/bin", "/opt/homebrew/opt/ty", "/usr/local/opt/ty"},
		Recipes: []engines.Recipe{
			engines.Pip{Package: "ty"},
			engines.UV{Package: "ty"},
			engines.Conda{Package: "ty", NoDeps: true},
			engines.Homebrew{Formula: "ty"},
		},
		Advice: "Install uv, or Python 3 with pip.",
	}
}

var tyVersion = regexp.MustCompile(`^ty (\d\S*)`)

// tyBudget is many times what ty needs for a file of ten thousand lines and all that it imports.
const tyBudget = 4 * time.Second

func tyServer() *languageServer {
	return &languageServer{
		name:     "ty",
		programs: []engines.Program{Ty(), optional(Pyright())},
		adjust: func(spec *generic.ServerSpec) {
			spec.RequestBudget = tyBudget
			spec.PullDiagnostics = true
			spec.CorrectSymbols = correctOutline
			spec.WatchesFolders = true
			spec.MayBeShared = mayBeShared
		},
		launch:       launchTy,
		findTypeshed: extractTypeshed,
		isSyntaxError: func(problem lang.Problem) bool {
			// Syntax that is too new for the project's oldest Python is parsed, and may be in a file for a newer one.
			return problem.Code == "invalid-syntax" && !strings.Contains(problem.Message, "(syntax was ")
		},
		missingImport: "import-not-found",
	}
}

func launchTy(ctx context.Context, options lang.StartOptions, env environment, importRoots []string) (generic.Setup, error) {
	server, err := options.Programs.Ensure(ctx, Ty())
	if err != nil {
		return generic.Setup{}, err
	}
	settingsFile, err := withRulesOn(options)
	if err != nil {
		return generic.Setup{}, err
	}
	setup := tySetup(ctx, options, server, settingsFile, lsp.Object{
		"environment": tyEnvironment(env, slices.Concat(importRoots, []string{options.Root})),
		// It reports nothing, and gives no sign of that, for a file that is excluded or outside its workspace.
		"src": lsp.Object{"include": escapeGlobs(options.Folders()), "exclude": []string{"!**"}, "respect-ignore-files": false},
	})
	setup.Workspace = options.Root
	for _, folder := range options.Joined {
		for !text.Within(setup.Workspace, folder) && setup.Workspace != filepath.Dir(setup.Workspace) {
			setup.Workspace = filepath.Dir(setup.Workspace)
		}
		if !text.Within(setup.Workspace, folder) {
			setup.Gaps = append(setup.Gaps, lang.Gap{Path: folder, Reason: "ty does not check a folder on another drive"})
		}
	}
	return setup, nil
}

// withRulesOn returns a copy of the project's settings without any `all = "ignore"`, or "" if they have none.
// Projects write that to quiet an editor, and it would hide every caller that an edit breaks.
func withRulesOn(options lang.StartOptions) (file string, err error) {
	settings := tySettings(options.Root)
	overrides, _ := settings["overrides"].([]any)
	for _, part := range append([]any{map[string]any(settings)}, overrides...) {
		fields, _ := part.(map[string]any)
		if rules := table(fields).at("rules"); rules["all"] == "ignore" {
			delete(rules, "all")
			file = filepath.Join(options.DataDir, "ty.toml")
		}
	}
	if file == "" {
		return "", nil
	}
	content, err := toml.Marshal(settings)
	return file, errors.Join(err, atomicfile.Write(file, content, 0o600))
}

// mayBeShared is false only for a function's own variables. A parameter is a keyword to its callers.
func mayBeShared(declaration generic.Use) bool {
	at := site{parseSource(declaration.Path, declaration.Code.Document, declaration.Syntax), declaration.Offset}
	return !at.isLocal() && at.defines() == nil || parameterIndex(at) >= 0 || strings.HasPrefix(at.lineAt(at.offset).code(), "global ")
}

func tyEnvironment(env environment, roots []string) lsp.Object {
	settings := lsp.Object{}
	if roots != nil {
		settings["root"] = roots
	}
	if env.executable != "" {
		settings["python"] = env.executable
	}
	return settings
}

var globCharacter = regexp.MustCompile(`[^\pL\pN_/.\-]`)

func escapeGlobs(paths []string) []string {
	globs := make([]string, len(paths))
	for i, path := range paths {
		globs[i] = globCharacter.ReplaceAllString(filepath.ToSlash(path), `\$0`)
	}
	return globs
}

// tySetup runs a copy of ty. The configuration is laid over the settings in a file, or with "" over the project's.
func tySetup(ctx context.Context, options lang.StartOptions, server engines.Found, file string, configuration lsp.Object) generic.Setup {
	settings := lsp.Object{"configuration": configuration, "completions": lsp.Object{"autoImport": false}}
	if file != "" {
		settings["configurationFile"] = file
	}
	return generic.Setup{
		Process:  proc.Spec{Path: server.Path, Args: []string{"server"}, Dir: options.Root, Env: options.Programs.Environ(ctx)},
		Version:  server.Version,
		Settings: lsp.Sections{"ty": settings},
	}
}
