package cpp

import (
	"context"
	"fmt"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync"

	"sextant/internal/backend/generic"
	"sextant/internal/lang"
	"sextant/internal/lsp"
	"sextant/internal/proc"
	"sextant/internal/safe"
	"sextant/internal/text"
	"sextant/internal/watch"
)

type engine struct {
	*generic.Engine
	database database
	// includes gives the base names that each file includes. It belongs to Sync.
	includes map[string][]string
	// borrowed has the commands that headers take from a unit.
	borrowed map[string]command

	mu sync.Mutex // Guards the fields below.
	// checked holds the diagnostics of the files that no change has reached since.
	checked map[string][]lsp.Diagnostic
	syncs   int
	// testInputs are what the latest listing of tests depends on, and testStamps is how they were then.
	testInputs []string
	testStamps string
}

// openFiles is how many files keep their parsed headers in memory, at tens of megabytes each.
const openFiles = 16

func start(ctx context.Context, language lang.Language, startOptions lang.StartOptions) (lang.Engine, error) {
	e := &engine{database: readDatabase(startOptions), includes: map[string][]string{}, checked: map[string][]lsp.Diagnostic{}}
	e.noteIncludes(startOptions.Files)
	e.borrowed = e.headerCommands()
	server := generic.ServerSpec{
		Language: language, Prepare: e.prepare, MaxOpenFiles: openFiles, CloseOnChange: true, Diagnose: e.diagnose,
		LanguageID: func(path string) string {
			if isC(path) {
				return "c"
			}
			return "cpp"
		},
		IsSyntaxError: func(d lsp.Diagnostic) bool {
			return d.Severity == lsp.SeverityError && (strings.HasPrefix(fmt.Sprint(d.Code), "expected") || d.Code == missingInclude)
		},
		GapFor: func(d lsp.Diagnostic) string {
			if d.Code != missingInclude {
				return ""
			}
			return "a C or C++ file with a missing include is only partly checked; build the project, and bring " + databaseName + " up to date"
		},
		Identify: identify, ExtraSymbols: macros, Definition: define, Overrides: overrides, MayLink: mayOverride,
		Editing: generic.Editing{Fixes: fixes},
	}
	started, err := generic.Start(ctx, &server, startOptions)
	if err != nil {
		return nil, err
	}
	e.Engine = started
	return e, nil
}

const missingInclude = "pp_file_not_found"

func (e *engine) prepare(ctx context.Context, startOptions lang.StartOptions) (generic.Setup, error) {
	server, err := startOptions.Programs.Ensure(ctx, Clangd())
	if err != nil {
		return generic.Setup{}, err
	}
	setup := generic.Setup{
		Process: proc.Spec{
			Path: server.Path,
			Dir:  startOptions.DataDir,
			Env:  startOptions.Programs.Environ(ctx),
			Args: []string{
				"--background-index=false",
				"--pch-storage=memory",
				"--clang-tidy=false",
				"--header-insertion=never",
				"--log=error",
			},
		},
		Version:       server.Version,
		BuildProblems: e.database.broken,
		Libraries: append(
			systemHeaders(runtime.GOOS, startOptions.Programs.Environ(ctx)),
			filepath.Join(filepath.Dir(filepath.Dir(text.Canonical(server.Path))), "lib", "clang"),
		),
		Generated: func(path string) string { return buildFolder(startOptions.Root, path) },
		Fingerprint: func() string {
			return generic.Stamps([]string{text.Canonical(filepath.Join(startOptions.Root, databaseName))})
		},
	}
	switch {
	case len(e.database.commands) > 0:
		setup.Process.Args = append(setup.Process.Args, "--compile-commands-dir="+startOptions.DataDir)
		return setup, writeDatabase(startOptions.DataDir, e.allCommands())
	case !e.database.hasFlags && len(setup.BuildProblems) == 0:
		setup.Gaps = []lang.Gap{
			{
				Path: startOptions.Root,
				Reason: "there is no " + databaseName + ", so the include paths and macros of C and C++ files are guessed; " +
					"with CMake, run `cmake -B build -DCMAKE_EXPORT_COMPILE_COMMANDS=ON`",
			},
		}
	}
	return setup, nil
}

// include matches a directive. Its group is the file, or empty where a macro names it.
var include = regexp.MustCompile(
	`(?m)(?:^[ \t]*#[ \t]*(?:include(?:_next)?|import)\b|__has_include[ \t]*\()[ \t]*(?:["<]([^">\n]+))?`,
)

func (e *engine) noteIncludes(changes []watch.Change) {
	for _, change := range changes {
		delete(e.includes, change.Path)
		if document, err := text.ReadFile(change.Path, ""); err == nil && isSource(change.Path) {
			e.includes[change.Path] = []string{}
			for _, match := range include.FindAllStringSubmatch(document.Text, -1) {
				e.includes[change.Path] = append(e.includes[change.Path], baseName(match[1]))
			}
		}
	}
}

// baseName is in lower case, as some file systems ignore it.
func baseName(path string) string { return strings.ToLower(path[strings.LastIndexAny(path, `/\`)+1:]) }

func isSource(path string) bool {
	return slices.Contains(slices.Concat(units, headers, fragments), filepath.Ext(path))
}

// Sync closes each changed file and all that may include it. An open file would go on
// answering from its old headers while the server parses the new ones.
func (e *engine) Sync(ctx context.Context, changes []watch.Change) (bool, error) {
	if len(changes) > 0 {
		e.noteIncludes(changes)
		if e.headersChangedLanguage() {
			return false, lang.ErrRestart
		}
		changes = e.withIncluders(changes)
		defer func() {
			e.mu.Lock()
			defer e.mu.Unlock()
			e.syncs++
			for _, change := range changes {
				delete(e.checked, change.Path)
			}
		}()
	}
	changed, err := e.Engine.Sync(ctx, changes)
	return e.testsChanged() || changed, err
}

// withIncluders goes by base names, and so errs towards more files.
func (e *engine) withIncluders(changes []watch.Change) []watch.Change {
	includers := map[string][]string{}
	reached := map[string]bool{}
	for path, names := range e.includes {
		for _, name := range names {
			includers[name] = append(includers[name], path)
		}
	}
	changes = slices.Clone(changes)
	for _, change := range changes {
		reached[change.Path] = true
	}
	for i := 0; i < len(changes); i++ {
		name := baseName(changes[i].Path)
		next := includers[name]
		if isSource(name) && !slices.Contains(units, filepath.Ext(name)) {
			next = slices.Concat(next, includers[""])
			if e.database.forces(name) {
				next = e.Sources()
			}
		}
		for _, path := range next {
			if !reached[path] {
				reached[path] = true
				changes = append(changes, watch.Change{Path: path, Kind: watch.Changed})
			}
		}
	}
	return changes
}

func (e *engine) diagnose(ctx context.Context, g *generic.Engine, paths []string) (generic.DiagnosticsResult, error) {
	diagnostics := generic.DiagnosticsResult{Found: map[string][]lsp.Diagnostic{}}
	group, ctx := safe.WithContext(ctx)
	group.SetLimit(4)
	for _, path := range paths {
		if slices.Contains(fragments, filepath.Ext(path)) {
			continue
		}
		group.Go(func() error {
			found, staleReason, err := e.check(ctx, g, path)
			e.mu.Lock()
			defer e.mu.Unlock()
			diagnostics.Found[path] = found
			if staleReason != "" {
				diagnostics.Unchecked = append(diagnostics.Unchecked, lang.Gap{Path: path, Reason: "clangd " + staleReason, Local: true})
			}
			return err
		})
	}
	return diagnostics, group.Wait()
}

func (e *engine) check(ctx context.Context, g *generic.Engine, path string) (found []lsp.Diagnostic, staleReason string, err error) {
	e.mu.Lock()
	found, known := e.checked[path]
	syncs := e.syncs
	e.mu.Unlock()
	if known {
		return found, "", nil
	}
	found, staleReason, err = g.AwaitDiagnostics(ctx, path)
	if staleReason != "" || err != nil {
		return found, staleReason, err
	}
	// Advice on includes is clangd's own, and not the compiler's.
	found = slices.DeleteFunc(slices.Clone(found), func(d lsp.Diagnostic) bool { return d.Source == "clangd" })
	for i := range found {
		found[i].Message = fixNote.ReplaceAllString(found[i].Message, "")
		if found[i].Severity == lsp.SeverityError && len(e.database.commands) > 0 && !e.database.listed[path] &&
			slices.Contains(units, filepath.Ext(path)) {
			found[i].Message += " (the file is not in " + databaseName + ", so its flags are guessed)"
		}
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.syncs == syncs {
		e.checked[path] = found
	}
	return found, "", nil
}

// Problems makes warnings of the errors in a file that lacks an include while its flags are guessed. The project's own
// build may have the header, or may not compile the file on this system.
func (e *engine) Problems(ctx context.Context, lint bool) (lang.Problems, error) {
	problems, err := e.Engine.Problems(ctx, lint)
	if len(e.database.commands) > 0 || e.database.hasFlags {
		return problems, err
	}
	guessed := map[string]bool{}
	for _, problem := range problems.List {
		guessed[problem.Path] = guessed[problem.Path] || problem.Code == missingInclude
	}
	problems.List = slices.Clone(problems.List)
	for i, problem := range problems.List {
		if guessed[problem.Path] && problem.Severity == lang.Error {
			problems.List[i].Severity = lang.Warning
		}
	}
	return problems, err
}

// fixNote matches what clangd adds to a message. Its fixes depend on which files it has seen.
var fixNote = regexp.MustCompile(` \(fix(es)? available\)`)

// fixes passes on the diagnostics as they were published, since clangd knows them by their messages.
func fixes(ctx context.Context, g *generic.Engine, path string, line int) ([]lang.Fix, error) {
	_, release, err := g.KeepOpen(path, false)
	if err != nil {
		return nil, err
	}
	defer release()
	found, _, err := g.AwaitDiagnostics(ctx, path)
	if err != nil {
		return nil, err
	}
	offered, err := g.FixesByServer(ctx, path, line, found)
	for i := range offered {
		offered[i].Problem = fixNote.ReplaceAllString(offered[i].Problem, "")
	}
	return offered, err
}
