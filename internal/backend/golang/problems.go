package golang

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"sextant/internal/lang"
	"sextant/internal/lsp"
	"sextant/internal/proc"
	"sextant/internal/text"
)

func (e *engine) Problems(ctx context.Context, lint bool) (lang.Problems, error) {
	if lint {
		return e.check(ctx, true) // go vet also reads files that are not followed, such as assembly.
	}
	return e.diagnosticsCache.Load().GetOrCompute(func() (lang.Problems, error) { return e.check(ctx, false) })
}

func (e *engine) check(ctx context.Context, lint bool) (lang.Problems, error) {
	listed, ix := e.packages.Load(), e.index.Load()
	problems := lang.Problems{List: slices.Clone(e.layout.malformed), Gaps: e.LoadGaps()}
	// One file of a build has gopls check all of it, and publish before it replies.
	samples := map[*build]string{}
	for _, f := range ix.Sorted {
		switch {
		case f.aside:
		case f.excludedReason != "":
			problems.Gaps = append(problems.Gaps, lang.Gap{Path: f.path, Reason: f.excludedReason, Local: true})
		case samples[f.module.build] == "" && listed.unloaded[f.module.build] == "":
			samples[f.module.build] = text.URI(f.path)
		}
	}
	published, err := e.diagnoseAll(ctx, slices.Collect(maps.Values(samples)))
	if err != nil {
		return lang.Problems{}, err
	}
	for b := range listed.unloaded {
		delete(published, b.file) // gopls was not asked about this build, and may or may not have published its diagnostics yet.
	}
	for path, diagnostics := range published {
		if f := ix.files[path]; (f == nil || e.unanswerable(path) != "") && (!isBuildFile(path) || !e.layout.folders.Contain(path)) {
			continue
		}
		if !slices.ContainsFunc(e.layout.malformed, func(problem lang.Problem) bool { return problem.Path == path }) {
			problems.List = append(problems.List, e.converted(path, diagnostics)...)
		}
	}
	for b, message := range listed.unloaded {
		if !slices.ContainsFunc(problems.List, func(problem lang.Problem) bool { return problem.Path == b.file }) {
			problems.List = append(problems.List, e.refusal(b, message)...)
		}
	}
	release := e.toolchain.settings.number()
	problems.Checkers = []lang.Checker{{Name: "gopls", Version: e.goplsVersion, Note: "with Go " + release}}
	if err := e.checkCgo(ctx, ix, &problems); err != nil {
		return lang.Problems{}, err
	}
	vetted := true
	problems.Unchecked = func(earlier lang.Problem) bool {
		f := ix.files[earlier.Path]
		return f != nil && (f.excludedReason != "" || listed.unloaded[f.module.build] != "" || f.readErr != "" || earlier.Lint && !vetted)
	}
	if !lint {
		problems.Skipped = "go vet"
		return problems, nil
	}
	problems.Checkers = append(problems.Checkers, lang.Checker{Name: "go vet", Version: release})
	for b := range samples {
		findings, err := e.vet(ctx, b)
		problems.List = append(problems.List, findings...)
		if exit := new(proc.ExitError); errors.As(err, &exit) {
			vetted = false
			reason := "go vet skips the packages that do not compile, so their warnings are missing"
			if !slices.ContainsFunc(problems.List, func(problem lang.Problem) bool { return problem.Severity == lang.Error }) {
				reason = "go vet failed: " + exit.Tail
			}
			problems.Gaps = append(problems.Gaps, lang.Gap{Path: b.file, Reason: reason})
		} else if err != nil {
			return lang.Problems{}, err
		}
	}
	return problems, nil
}

// refusal gives the problems of a build that the go command cannot load. Its own message
// has no line, and names a go.work file's folders relative to the module that it ran in.
func (e *engine) refusal(b *build, message string) (problems []lang.Problem) {
	for _, use := range b.uses {
		if !text.Exists(filepath.Join(text.Absolute(filepath.Dir(b.file), use.Path), "go.mod")) {
			at := text.Position{Line: use.Syntax.Start.Line, Column: use.Syntax.Start.LineRune}
			problems = append(problems, lang.Problem{
				Path:    b.file,
				At:      at,
				Message: use.Path + " has no go.mod",
				Code:    "load",
				Text:    e.documentOf(b.file).Excerpt(at),
			})
		}
	}
	if problems == nil {
		return []lang.Problem{{Path: b.file, At: text.Position{Line: 1, Column: 1}, Message: message, Code: "load"}}
	}
	return problems
}

func (e *engine) diagnose(ctx context.Context, files []string) (map[string][]lsp.Diagnostic, error) {
	if err := e.diagnosing.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	defer e.diagnosing.Release(1)
	return e.diagnoseLocked(ctx, files)
}

func (e *engine) diagnoseLocked(ctx context.Context, files []string) (map[string][]lsp.Diagnostic, error) {
	if len(files) > 0 {
		if err := e.Execute(ctx, "gopls.diagnose_files", nil, lsp.Object{"Files": files}); err != nil {
			return nil, err
		}
	}
	return e.published.All(), nil
}

// documentOf returns an empty document for a file that cannot be read, or that a
// link or a line directive puts outside the project, so that a problem in it keeps its line.
func (e *engine) documentOf(path string) *text.Document {
	if e.layout.folders.Contain(text.Canonical(path)) {
		if document, err := e.disk.ReadFile(path, ""); err == nil {
			return document
		}
	}
	return text.NewDocument("")
}

func (e *engine) converted(path string, diagnostics []lsp.Diagnostic) []lang.Problem {
	document := e.documentOf(path)
	var problems []lang.Problem
	for _, diagnostic := range diagnostics {
		// Where the compiler adds a place to an error, such as the other declaration of a name, gopls repeats it there
		// as a second error. An analyzer reports only while a file is open, and its findings are left to go vet.
		if strings.Contains(diagnostic.Message, " (this error: ") && diagnostic.Source == "compiler" ||
			slices.Contains(analyzers, diagnostic.Source) {
			continue
		}
		position := diagnostic.Range.Start.In(document)
		problem := lang.Problem{
			Path: path, At: position, Severity: diagnostic.Severity.ForProblem(),
			Message: diagnostic.Message, Code: diagnostic.Source, Text: document.Excerpt(position), Test: isTest(path),
		}
		if diagnostic.Code != nil {
			problem.Code = fmt.Sprint(diagnostic.Code)
		}
		problems = append(problems, problem)
	}
	return problems
}

var vetPosition = regexp.MustCompile(`^(.*?):(\d+)(?::(\d+))?$`)

// vet adds the findings of go vet. gopls runs its analyzers on open files only.
func (e *engine) vet(ctx context.Context, b *build) ([]lang.Problem, error) {
	// The reports go to stderr before Go 1.26 and to stdout since, among other lines.
	var report strings.Builder
	var findings []lang.Problem
	err := proc.Lines(ctx, e.toolchain.command(b, append([]string{"vet", "-json"}, b.patterns()...)...), func(line string) {
		if report.Len() == 0 && strings.TrimSpace(line) != "{" {
			return
		}
		report.WriteString(line)
		if strings.HasSuffix(line, "}") && json.Valid([]byte(report.String())) {
			findings = append(findings, e.vetFindings(report.String())...)
			report.Reset()
		}
	})
	return findings, err
}

func (e *engine) vetFindings(report string) []lang.Problem {
	var byPackage map[string]map[string][]struct{ Posn, Message string }
	_ = json.Unmarshal([]byte(report), &byPackage) // An analyzer that failed has an object in place of its list.
	var problems []lang.Problem
	for _, byAnalyzer := range byPackage {
		for analyzer, findings := range byAnalyzer {
			for _, finding := range findings {
				place := vetPosition.FindStringSubmatch(finding.Posn)
				if place == nil {
					continue
				}
				line, _ := strconv.Atoi(place[2])   // It is all digits.
				column, _ := strconv.Atoi(place[3]) // After a line directive there is none.
				document := e.documentOf(place[1])
				position := document.FromProtocol(line-1, column-1, text.UTF8)
				problems = append(problems, lang.Problem{
					Path: place[1], At: position, Severity: lang.Warning, Message: finding.Message, Code: analyzer,
					Text: document.Excerpt(position), Test: isTest(place[1]), Lint: true,
				})
			}
		}
	}
	return problems
}
