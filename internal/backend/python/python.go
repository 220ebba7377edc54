// Package python serves Python through ty or pyright, and runs its tests with pytest.
package python

import (
	"context"
	_ "embed"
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
	"sextant/internal/syntax"
	"sextant/internal/text"
	"sextant/internal/watch"
)

var (
	markers = []string{"pyproject.toml", "setup.py", "setup.cfg", "pyrightconfig.json"}
	// settingsFiles configure a checker, a linter or the import path.
	settingsFiles = []string{
		"pyproject.toml", "setup.cfg", "pyrightconfig.json", "ty.toml", "mypy.ini", ".mypy.ini", "ruff.toml", ".ruff.toml", "pytest.ini",
	}
	extensions = []string{".py", ".pyi"}
)

//go:embed selftest.txtar
var sample string

// A languageServer is what sets ty and pyright apart.
type languageServer struct {
	name     string
	programs []engines.Program
	// adjust adds to the spec what is needed for this server.
	adjust func(spec *generic.ServerSpec)
	// launch says how to run the server on a project. Its first library, if it knows it, is the folder of its typeshed.
	launch func(ctx context.Context, options lang.StartOptions, env environment, importRoots []string) (generic.Setup, error)
	// findTypeshed returns that folder where only the running server knows it. It may be nil.
	findTypeshed func(ctx context.Context, engine *generic.Engine, env environment) (string, error)
	// hasOwnPaths reports whether a folder's settings replace the import paths that launch gives. It may be nil.
	hasOwnPaths   func(dir string) bool
	isSyntaxError func(problem lang.Problem) bool
	// missingImport is the code of the finding for a module that is not found.
	missingImport string
}

// Language returns the table entry for Python.
func Language() lang.Language {
	language := tyServer().language()
	language.Alternatives = []lang.Language{pyrightServer().language()}
	return language
}

func optional(program engines.Program) engines.Program {
	program.Optional = true
	return program
}

// baseSpec is enough to check files.
func (s *languageServer) baseSpec() generic.ServerSpec {
	spec := generic.ServerSpec{
		Language: lang.Language{
			Name: "python", Title: "Python", Extensions: extensions, Markers: markers, Grammar: syntax.Python, EngineName: s.name,
			MayBeUsedUnnamed: mayBeUsedUnnamed, EntryPoints: entryPoints,
		},
		IsSyntaxError: func(d lsp.Diagnostic) bool {
			code, _ := d.Code.(string)
			return s.isSyntaxError(lang.Problem{Severity: d.Severity.ForProblem(), Code: code, Message: d.Message})
		},
	}
	s.adjust(&spec)
	return spec
}

func (s *languageServer) language() lang.Language {
	spec := s.baseSpec()
	l := &spec.Language
	l.SupportsMultiRoot = true
	l.TreeSitterNames = map[string]string{".py": "python", ".pyi": "python"}
	l.Programs = slices.Concat(s.programs, []engines.Program{Ruff(), testrun.Coverage, testrun.Debugpy, engines.UVProgram})
	l.Constructor = "__init__"
	l.TestRunner = "pytest"
	l.LaunchTypes = []string{"debugpy", "python"}
	l.Attaches = true
	l.IsBuildFile = func(path string) bool { return slices.Contains(settingsFiles, filepath.Base(path)) }
	l.IsOutputDir = isOutputDir
	l.IsLibraryPath = func(path string) bool {
		return strings.HasPrefix(filepath.Ext(path), ".py") && libraryRoot.MatchString(filepath.ToSlash(path))
	}
	l.Spellings = spellings
	l.Link = textLink

	spec.PullDiagnostics = true
	spec.QualifiedName = join
	spec.LibraryFiles = locate
	spec.LookupSnippets = probes
	spec.ExtraSymbols = renamedFixtures
	spec.Constructor = l.Constructor
	spec.ImplicitMethods = regexp.MustCompile(`^__\w+__$`)
	spec.StructuralBase = "Protocol"
	spec.Editing = generic.Editing{
		InMemory:        true,
		PlainNames:      true,
		Format:          format,
		OrganizeImports: organizeImports,
		Move:            move,
		Delete:          remove,
		Fixes:           fixes,
		Dialect:         dialect,
		Modules:         newModuleSystem,
		RepeatedName: regexp.MustCompile(
			`^\s*=\s*(?:\w+\.)?(?:TypeVar(?:Tuple)?|ParamSpec|NewType|TypeAliasType|` +
				`TypedDict|NamedTuple|namedtuple|\w*Enum|\w*Flag)\(\s*["']([^"']+)`,
		),
	}
	return generic.Entry(spec.Language, func(ctx context.Context, options lang.StartOptions) (lang.Engine, error) {
		return s.start(ctx, spec, options)
	})
}

func (s *languageServer) start(ctx context.Context, spec generic.ServerSpec, options lang.StartOptions) (lang.Engine, error) {
	e := &engine{server: s, baseline: newBaseline()}
	spec.Prepare = e.prepare
	spec.Qualifiers = e.qualifiers
	spec.TestVerdicts = e.pytestVerdicts
	spec.Bind = e.bind
	spec.MayLink = e.mayLink
	spec.HasUncheckedReceiver = e.hasUncheckedReceiver
	var err error
	e.Engine, err = generic.Start(ctx, &spec, options)
	if err != nil {
		return nil, err
	}
	if err := e.addLibraries(ctx); err != nil {
		e.Close()
		return nil, err
	}
	e.judged.Store(&lang.DiagnosticsCache{})
	e.heads = e.headStates()
	return e, nil
}

// An engine is the generic one, and a lang.Tester.
type engine struct {
	*generic.Engine
	server      *languageServer
	environment environment
	importRoots []string
	checkers    projectCheckers
	baseline    *baseline
	bindings    atomic.Pointer[bindingCache]
	// judged holds the problems for the present sources and commit.
	judged atomic.Pointer[lang.DiagnosticsCache]
	// heads is the latest headStates. It belongs to Sync.
	heads string
}

// Sync also notices a new commit, which changes what counts as an error.
func (e *engine) Sync(ctx context.Context, changes []watch.Change) (bool, error) {
	changed, err := e.Engine.Sync(ctx, changes)
	if err != nil {
		return false, err
	}
	for _, checker := range e.checkers.installed {
		checker.note(changes)
	}
	heads := e.headStates()
	changed = changed || heads != e.heads
	e.heads = heads
	if changed {
		e.judged.Store(&lang.DiagnosticsCache{})
	}
	return changed, nil
}

// Close also stops the servers that check for the project.
func (e *engine) Close() {
	for _, checker := range e.checkers.installed {
		checker.close()
	}
	e.Engine.Close()
}

// isOutputDir tells the copies that packaging and test tools make, and environments that are not virtual.
func isOutputDir(dir string) bool {
	name, parent := filepath.Base(dir), filepath.Dir(dir)
	return slices.Contains([]string{".tox", ".nox", ".eggs", ".mypy_cache", "site-packages"}, name) ||
		text.Exists(filepath.Join(dir, "conda-meta")) ||
		(name == "lib" || strings.HasPrefix(name, "lib.")) && filepath.Base(parent) == "build" && isProject(filepath.Dir(parent))
}

func (e *engine) prepare(ctx context.Context, options lang.StartOptions) (generic.Setup, error) {
	p := readProject(options)
	env := p.findEnvironment(ctx, options.Programs.Environ(ctx))
	e.environment = env
	e.importRoots = p.importRoots()
	e.checkers = p.findCheckers(env)
	setup, err := e.server.launch(ctx, options, env, e.importRoots)
	setup.Tools = env.tools()
	setup.Linters = p.linters()
	checkersFingerprint := p.checkersFingerprint()
	setup.Fingerprint = func() string {
		return generic.Stamps(env.outside) + checkersFingerprint() + strings.Join(slices.Concat(p.environments(), p.importRoots()), "\n")
	}
	setup.BuildProblems = p.broken()
	hasOwnPaths := e.server.hasOwnPaths != nil && e.server.hasOwnPaths(p.root)
	setup.Gaps = slices.Concat(setup.Gaps, env.gaps, p.joinGaps(options.Folders(), hasOwnPaths))
	return setup, err
}

// addLibraries completes the Setup before any query. The first library is the typeshed.
func (e *engine) addLibraries(ctx context.Context) error {
	if e.server.findTypeshed != nil {
		typeshed, err := e.server.findTypeshed(ctx, e.Engine, e.environment)
		if err != nil {
			return err
		}
		e.Setup.Libraries = []string{typeshed}
	}
	indexed := []string{filepath.Join(e.Setup.Libraries[0], "stdlib")}
	for _, path := range e.environment.paths {
		e.Setup.Libraries = append(e.Setup.Libraries, path)
		if strings.HasSuffix(path, "-packages") {
			indexed = append(indexed, path)
		}
	}
	e.Setup.LibraryIndex = &generic.LibraryIndex{
		Dirs: indexed, Matches: isSource, TopLevel: regexp.MustCompile(`^(?:class|def|async def) (\w+)`),
	}
	return nil
}
