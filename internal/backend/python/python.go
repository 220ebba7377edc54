// Package python serves Python through pyright, and runs its tests with pytest.
package python

import (
	"context"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"

	"sextant/internal/backend/generic"
	"sextant/internal/backend/python/testrun"
	"sextant/internal/engines"
	"sextant/internal/lang"
	"sextant/internal/lsp"
	"sextant/internal/proc"
	"sextant/internal/syntax"
	"sextant/internal/text"
)

var node = engines.Node("python")

// Pyright is the Python language server. Its path is the folder of its npm package.
var Pyright = engines.Program{
	Name: "pyright", Title: "pyright", Language: "python", Version: "1.1.414", Tested: engines.Range{Min: "1.1.414", Below: "1.2"},
	Probe: engines.Folder{
		Within: []string{"pyright", "node_modules/pyright", "lib/node_modules/pyright", "libexec/lib/node_modules/pyright"},
		Needs:  []string{"langserver.index.js"}, VersionFile: "package.json", Version: generic.PackageVersion,
	},
	Command: "pyright-langserver",
	Homes:   []string{"/opt/homebrew/opt/pyright", "/usr/local/opt/pyright", "~/.local/share/nvim/mason/packages/pyright"},
	Recipes: []engines.Recipe{engines.NPM{Node: node, Package: "pyright"}},
}

var markers = []string{"pyproject.toml", "setup.py", "setup.cfg", "pyrightconfig.json"}

// Language returns the table entry for Python.
func Language() lang.Language {
	server := generic.ServerSpec{
		Language: lang.Language{
			Name: "python", Title: "Python", Extensions: []string{".py", ".pyi"}, Markers: markers,
			Grammar:           syntax.Python,
			SupportsMultiRoot: true, TreeSitterNames: map[string]string{".py": "python", ".pyi": "python"},
			EngineName: "pyright", Programs: []engines.Program{node, Pyright, Ruff, testrun.Coverage, testrun.Debugpy}, TestRunner: "pytest",
			IsBuildFile: func(path string) bool {
				return filepath.Ext(path) != ".py" && slices.Contains(markers, filepath.Base(path))
			},
			IsOutputDir: isOutputDir,
			Spellings:   spellings,
			Link:        textLink,
			IsLibraryPath: func(path string) bool {
				return strings.HasPrefix(filepath.Ext(path), ".py") && libraryRoot.MatchString(filepath.ToSlash(path))
			},
		},
		PullDiagnostics: true,
		IsSyntaxError:   func(d lsp.Diagnostic) bool { return d.Severity == lsp.SeverityError && d.Code == nil },
		GapFor: func(d lsp.Diagnostic) string {
			if d.Code != "reportMissingImports" {
				return ""
			}
			return "Python code that uses an unresolved import is not checked; install the dependencies, preferably in a .venv in the project"
		},
		Qualifiers: qualifiers, QualifiedName: join, LibraryFiles: locate, LookupSnippets: probes,
		ExtraSymbols:    renamedFixtures,
		Constructor:     "__init__",
		ImplicitMethods: regexp.MustCompile(`^__\w+__$`),
		StructuralBase:  "Protocol",
		Editing: generic.Editing{
			InMemory:        true,
			PlainNames:      true,
			Format:          format,
			OrganizeImports: organizeImports,
			Move:            move,
			Delete:          remove,
			Fixes:           fixes,
			RepeatedName: regexp.MustCompile(
				`^\s*=\s*(?:\w+\.)?(?:TypeVar(?:Tuple)?|ParamSpec|NewType|TypeAliasType|` +
					`TypedDict|NamedTuple|namedtuple|\w*Enum|\w*Flag)\(\s*["']([^"']+)`,
			),
		},
	}
	return generic.Entry(server.Language, func(ctx context.Context, options lang.StartOptions) (lang.Engine, error) {
		e, own := &engine{}, server
		own.Prepare = e.prepare
		own.TestVerdicts = e.pytestVerdicts
		own.Bind = e.bind
		own.MayLink = e.mayLink
		own.HasUncheckedReceiver = e.hasUncheckedReceiver
		var err error
		e.Engine, err = generic.Start(ctx, &own, options)
		if err != nil {
			return nil, err
		}
		return e, nil
	})
}

// An engine is the generic one, and a lang.Tester.
type engine struct {
	*generic.Engine
	environment environment
	bindings    atomic.Pointer[bindingCache]
}

// isOutputDir tells the copies that packaging and test tools make, and environments that are not virtual.
func isOutputDir(dir string) bool {
	name, parent := filepath.Base(dir), filepath.Dir(dir)
	return slices.Contains([]string{".tox", ".nox", ".eggs", ".mypy_cache", "site-packages"}, name) ||
		text.Exists(filepath.Join(dir, "conda-meta")) ||
		(name == "lib" || strings.HasPrefix(name, "lib.")) && filepath.Base(parent) == "build" && isProject(filepath.Dir(parent))
}

func (e *engine) prepare(ctx context.Context, startOptions lang.StartOptions) (generic.Setup, error) {
	runtime, err := startOptions.Programs.Ensure(ctx, node)
	if err != nil {
		return generic.Setup{}, err
	}
	server, err := startOptions.Programs.Ensure(ctx, Pyright)
	if err != nil {
		return generic.Setup{}, err
	}
	variables := startOptions.Programs.Environ(ctx)
	p := readProject(startOptions)
	env := p.findEnvironment(ctx, variables)
	e.environment = env
	return generic.Setup{
		Process: proc.Spec{
			Path: runtime.Path,
			Args: []string{"--max-old-space-size=4096", filepath.Join(server.Path, "langserver.index.js"), "--stdio"},
			Dir:  startOptions.DataDir,
			Env:  append(slices.Clone(variables), "PYTHONDONTWRITEBYTECODE=1"),
		},
		Version: server.Version, Tools: env.tools(),
		Settings: lsp.Sections{"python": lsp.Object{
			"pythonPath": env.interpreter,
			// All sources are open, so this checks them all, and only when asked.
			"analysis": lsp.Object{
				"diagnosticMode":        "openFilesOnly",
				"autoSearchPaths":       true,
				"extraPaths":            p.importRoots(),
				"autoImportCompletions": false,
			},
		}},
		Libraries: append([]string{filepath.Join(server.Path, "dist", "typeshed-fallback")}, env.paths...),
		LibraryIndex: &generic.LibraryIndex{
			Dirs: append([]string{filepath.Join(server.Path, "dist", "typeshed-fallback", "stdlib")},
				slices.DeleteFunc(slices.Clone(env.paths), func(path string) bool { return !strings.HasSuffix(path, "-packages") })...),
			Matches:  isSource,
			TopLevel: regexp.MustCompile(`^(?:class|def|async def) (\w+)`),
		},
		Fingerprint: func() string {
			return generic.Stamps(env.outside) + strings.Join(slices.Concat(p.environments(), p.importRoots()), "\n")
		},
		BuildProblems: p.broken(), Gaps: append(env.gaps, p.joinGaps(startOptions.Folders())...),
	}, nil
}
