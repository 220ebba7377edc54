package rust

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"sextant/internal/lang"
	"sextant/internal/lsp"
	"sextant/internal/proc"
	"sextant/internal/text"
)

// maxCause bounds the message of a failure that has no place.
const maxCause = 1000

// A message is one line of cargo's JSON output.
type message struct {
	Reason string
	Target target
	// Executable is set for an artifact that is one.
	Executable string
	Message    struct {
		Level, Message string
		Code           *struct{ Code string }
		Spans          []span
		// Children are its notes and suggestions.
		Children []struct {
			Message string
			Spans   []span
		}
	}
}

type span struct {
	File      string `json:"file_name"`
	Line      int    `json:"line_start"`
	Column    int    `json:"column_start"`
	EndLine   int    `json:"line_end"`
	EndColumn int    `json:"column_end"`
	// Replacement is set in a suggestion.
	Replacement   *string `json:"suggested_replacement"`
	Applicability string  `json:"suggestion_applicability"`
	Primary       bool    `json:"is_primary"`
	Label         string
	Expansion     *struct{ Span span }
}

// Problems runs cargo check, since the server's own checks find only some of the compiler's errors.
func (e *engine) Problems(ctx context.Context, lint bool) (lang.Problems, error) {
	problems := lang.Problems{
		List:     slices.Clone(e.Setup.BuildProblems),
		Gaps:     e.Engine.LoadGaps(),
		Checkers: []lang.Checker{{Name: "cargo check", Version: e.toolchain.version}},
	}
	for i, w := range e.loaded() {
		if err := e.check(ctx, w, i, &problems); err != nil {
			return lang.Problems{}, err
		}
	}
	partial := len(problems.Gaps) > 0
	problems.Unchecked = func(lang.Problem) bool { return partial }
	unlinkedFiles, err := e.unlinkedFiles(ctx)
	if err != nil {
		return lang.Problems{}, err
	}
	problems.Gaps = append(problems.Gaps, unlinkedFiles...)
	return e.WithLint(ctx, problems, lint)
}

// messages runs cargo check or cargo clippy on all of a workspace. exit is nil if that succeeded.
func (e *engine) messages(
	ctx context.Context, command string, w workspace, index int,
) (all []message, exit *proc.ExitError, _ error) {
	if len(w.Packages) == 0 {
		return nil, nil, nil
	}
	select {
	case e.checking <- struct{}{}:
		defer func() { <-e.checking }()
	case <-ctx.Done():
		return nil, nil, ctx.Err()
	}
	if err := e.invalidateEdited(); err != nil {
		return nil, nil, err
	}
	args := []string{command, "--all-targets", "--keep-going", "--quiet", "--message-format=json"}
	for _, p := range w.Packages {
		args = append(args, "--package", p.ID)
	}
	if command == "clippy" {
		args = append(args, "--", "--cap-lints=warn") // A lint that is denied would keep the dependents from being checked.
	}
	output, err := proc.Output(ctx, proc.Spec{Path: e.toolchain.cargo, Args: args, Dir: w.Root, Env: e.toolchain.variables(index)})
	exit, failed := errors.AsType[*proc.ExitError](err)
	if err != nil && !failed {
		return nil, nil, err
	}
	for line := range bytes.Lines(output) {
		var m message
		if json.Unmarshal(line, &m) == nil {
			all = append(all, m)
		}
	}
	return all, exit, nil
}

func (e *engine) invalidateEdited() error {
	e.invalidating.Lock()
	defer e.invalidating.Unlock()
	e.mu.Lock()
	edited := e.edited
	e.edited = nil
	e.mu.Unlock()
	err := e.invalidate(edited)
	if err != nil {
		e.mu.Lock()
		defer e.mu.Unlock()
		e.edited = append(e.edited, edited...)
	}
	return err
}

// invalidate makes cargo compile the packages of the files again. It goes by modification
// times, and so would miss an edit that keeps an old one.
func (e *engine) invalidate(paths []string) error {
	patterns := map[string]bool{}
	for _, path := range paths {
		p := e.packageOf(path)
		if p == nil {
			continue
		}
		hash := strings.Repeat("?", 16)
		// The second layout is that of cargo 1.100, and of 1.99 as we run it.
		for _, dir := range []string{"debug/.fingerprint/" + p.Name + "-" + hash, "debug/build/" + p.Name + "/" + hash + "/fingerprint"} {
			for _, kinds := range []string{"[^b]*", "b[^u]*"} { // All but dep-build-script.
				patterns[dir+"/dep-"+kinds] = true
			}
			if p.runsInBuild(path) {
				patterns[dir+"/dep-*"] = true
			}
		}
	}
	var err error
	for pattern := range patterns {
		host, _ := fs.Glob(os.DirFS(e.toolchain.target), pattern) // A package's name has no special characters.
		cross, _ := fs.Glob(os.DirFS(e.toolchain.target), "*/"+pattern)
		for _, record := range slices.Concat(host, cross) {
			err = errors.Join(err, os.Remove(filepath.Join(e.toolchain.target, record)))
		}
	}
	return err
}

func (e *engine) check(ctx context.Context, w workspace, index int, problems *lang.Problems) error {
	messages, exit, err := e.messages(ctx, "check", w, index)
	if err != nil {
		return err
	}
	checked, explained := map[string]bool{}, false
	for _, m := range messages {
		isError := strings.HasPrefix(m.Message.Level, "error")
		checked[m.Target.Path] = checked[m.Target.Path] || m.Reason == "compiler-artifact" || isError
		problem, located := e.problem(w, m)
		if !located {
			continue
		}
		explained = explained || isError
		// A library is compiled once more for its tests.
		if slices.Contains(problems.List, problem) {
			continue
		}
		problems.List = append(problems.List, problem)
		if isError && stopsEarly(m) {
			gap := lang.Gap{
				Path:   problem.Path,
				Reason: "after a syntax error or a name that does not resolve, the compiler may leave out the crate's other errors",
			}
			if !slices.Contains(problems.Gaps, gap) {
				problems.Gaps = append(problems.Gaps, gap)
			}
		}
	}
	if exit != nil && !explained {
		problem := unplacedFailure(w, messages, exit)
		problems.List = append(problems.List, problem)
		problems.Gaps = append(problems.Gaps, lang.Gap{Path: problem.Path, Reason: "cargo cannot check everything until this is fixed"})
	}
	for _, p := range w.Packages {
		for _, t := range p.Targets {
			switch {
			case checked[t.Path]:
			case len(t.Features) > 0:
				problems.Gaps = append(problems.Gaps, lang.Gap{
					Path: t.Path, Reason: "this crate was not checked; it needs the features " + strings.Join(t.Features, ", "),
				})
			default:
				problems.Gaps = append(problems.Gaps, lang.Gap{
					Path: t.Path, Reason: "this crate is not checked until its dependencies compile",
				})
			}
		}
	}
	return nil
}

// unplacedFailure explains a failure that has no place in a source. The compiler's own, such as the linker's, are only
// among the messages: cargo then prints no more than "could not compile".
func unplacedFailure(w workspace, messages []message, exit *proc.ExitError) lang.Problem {
	for _, m := range messages {
		if !strings.HasPrefix(m.Message.Level, "error") {
			continue
		}
		cause := m.Message.Message
		for _, note := range m.Message.Children {
			// The linker's command line would crowd out its complaint.
			if !strings.Contains(note.Message, `"-o"`) {
				cause += "; " + note.Message
			}
		}
		cause = text.Cut(strings.Join(strings.Fields(cause), " "), maxCause)
		return lang.Problem{Path: m.Target.Path, At: text.Position{Line: 1, Column: 1}, Code: "cargo", Message: cause}
	}
	return manifestProblem(filepath.Join(w.Root, manifestName), cmp.Or(exit.Tail, exit.Error()))
}

// stopsEarly tells the errors that can end a compilation before types are checked.
func stopsEarly(m message) bool {
	return m.Message.Code == nil ||
		slices.Contains([]string{"E0432", "E0433", "E0463", "E0583", "E0758", "E0761", "E0762", "E0765"}, m.Message.Code.Code)
}

// problem places a message in the project, at the call if it is about a library's macro.
func (e *engine) problem(w workspace, m message) (lang.Problem, bool) {
	primary := slices.IndexFunc(m.Message.Spans, func(s span) bool { return s.Primary })
	if primary < 0 {
		return lang.Problem{}, false
	}
	s := m.Message.Spans[primary]
	problem := lang.Problem{Severity: lang.Info, Message: m.Message.Message}
	if s.Label != "" {
		problem.Message += ": " + s.Label
	}
	for s.Expansion != nil && !text.Within(e.Options.Root, text.Absolute(w.Root, s.File)) {
		s = s.Expansion.Span
	}
	problem.Path = text.Absolute(w.Root, s.File)
	problem.At = text.Position{Line: s.Line, Column: s.Column}
	if strings.HasPrefix(m.Message.Level, "error") {
		problem.Severity = lang.Error
	} else if m.Message.Level == "warning" {
		problem.Severity = lang.Warning
	}
	if m.Message.Code != nil {
		problem.Code = m.Message.Code.Code
	}
	if !text.Within(e.Options.Root, text.Canonical(problem.Path)) {
		return problem, problem.Severity == lang.Error // Its text is not the project's to show.
	}
	if document, err := text.ReadFile(problem.Path, ""); err == nil {
		problem.Text = document.Excerpt(problem.At)
	}
	problem.Test = slices.Contains(strings.Split(filepath.ToSlash(text.Relative(e.Options.Root, problem.Path)), "/"), "tests")
	return problem, true
}

// parentModule is rust-analyzer's request for the `mod` items that include a file.
const parentModule locationsRequest = "experimental/parentModule"

// unlinkedFiles returns the files that no crate includes, which the compiler never sees.
func (e *engine) unlinkedFiles(ctx context.Context) (gaps []lang.Gap, _ error) {
	for _, path := range e.Sources() {
		if p := e.packageOf(path); p != nil && p.hasRoot(path) {
			continue
		}
		parents, err := parentModule.Try(ctx, e.OnFile(path), lsp.PositionParams{DocumentParams: lsp.InFile(path)})
		if err != nil {
			return nil, err
		}
		if len(parents) == 0 {
			gaps = append(gaps, lang.Gap{
				Path:   path,
				Local:  true,
				Reason: "no `mod` includes this file with the default features on this platform, so it is not checked",
			})
		}
	}
	return gaps, nil
}
