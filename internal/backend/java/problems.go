package java

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"sextant/internal/backend/java/build"
	"sextant/internal/lang"
	"sextant/internal/lsp"
	"sextant/internal/text"
)

// A marker is a problem as Problems.java writes it.
type marker struct {
	Project, File, Message string
	Offset, ID             int
	Severity               lang.Severity
	Unresolved, StopsBuild bool
	// byProcessor is set for the message of an annotation processor.
	byProcessor bool
}

// processorCode is the code of what an annotation processor reports.
const processorCode = "processor"

// Why a name that does not resolve may be right.
const (
	bareReason       = "no build file declares the libraries, so an unresolved name may come from one; jars in a lib folder are used"
	generatorsReason = "the build generates code (%s) and Sextant does not run it, so running the build may fix unresolved names"
)

// A problem's id is a number, and flags for its category.
const (
	idMask     = 0x1FFFFF
	syntaxFlag = 0x40000000
)

func (e *engine) Problems(ctx context.Context, _ bool) (lang.Problems, error) {
	if err := e.mirrorLock.Acquire(ctx, 1); err != nil {
		return lang.Problems{}, err
	}
	defer e.mirrorLock.Release(1)
	r := e.newReader()
	return r.problems.GetOrCompute(func() (lang.Problems, error) { return r.check(ctx) })
}

func (r *reader) check(ctx context.Context) (lang.Problems, error) {
	var markers []marker
	if err := r.engine.ask(ctx, "problems", lsp.Object{}, &markers); err != nil {
		return lang.Problems{}, err
	}
	problems := lang.Problems{List: r.buildProblems(), Gaps: slices.Clone(r.gaps), Checkers: r.checkers()}
	for _, p := range r.projects {
		if run := r.processed[p.name]; run != nil {
			markers = append(markers, run.markers...)
		}
	}
	// The compiler gives up on what follows a syntax error, and omits most warnings beside any error.
	stopped, failing := map[string]bool{}, map[string]bool{}
	for _, m := range markers {
		p := r.project(m.Project)
		if p == nil || p.loose || r.isNoise(m) {
			continue
		}
		problem, err := r.problem(ctx, p, m)
		if err != nil {
			return lang.Problems{}, err
		}
		// Lombok runs in both compilers.
		isRepeat := func(other lang.Problem) bool {
			return other.Path == problem.Path && other.At.Line == problem.At.Line && other.Message == problem.Message
		}
		if m.byProcessor && slices.ContainsFunc(problems.List, isRepeat) {
			continue
		}
		problems.List = append(problems.List, problem)
		if m.Severity == lang.Error {
			failing[problem.Path] = true
			stopped[problem.Path] = stopped[problem.Path] || m.ID&syntaxFlag != 0
		}
		gap := lang.Gap{Path: r.home(p)}
		switch {
		case m.StopsBuild:
			gap.Reason = p.unit.Name + " was not fully compiled: " + problem.Message
			for _, path := range p.files {
				stopped[path] = true
			}
		case m.Unresolved && p.bare:
			gap.Reason = bareReason
		case m.Unresolved && len(p.generators) > 0:
			gap.Reason = fmt.Sprintf(generatorsReason, strings.Join(p.generators, ", "))
		}
		if gap.Reason != "" && !slices.Contains(problems.Gaps, gap) {
			problems.Gaps = append(problems.Gaps, gap)
		}
	}
	for _, path := range r.paths {
		if at := r.places[path]; at != nil && at.excludedReason != "" && !at.unread {
			problems.Gaps = append(problems.Gaps, lang.Gap{Path: path, Reason: at.excludedReason, Local: true})
		}
	}
	problems.Unchecked = func(earlier lang.Problem) bool {
		at := r.places[earlier.Path]
		return earlier.Code == processorCode && slices.ContainsFunc(r.gaps, func(gap lang.Gap) bool { return gap.Generated }) ||
			stopped[earlier.Path] || failing[earlier.Path] && earlier.Severity != lang.Error || at != nil && at.excludedReason != ""
	}
	return problems, nil
}

// isNoise reports whether a marker is in a stub, a warning in a processor's output, or an error in output that may be old.
func (r *reader) isNoise(m marker) bool {
	if r.engine.isStub(r.originals[m.File]) {
		return true
	}
	run := r.processed[m.Project]
	return r.engine.isProcessorOutput(r.originals[m.File]) && (m.Severity != lang.Error || run != nil && run.shortfall != "")
}

func (r *reader) checkers() []lang.Checker {
	var libraries []string
	for _, c := range r.configurations {
		if c.Compiled && !slices.Contains(libraries, strconv.Itoa(c.library)) {
			libraries = append(libraries, strconv.Itoa(c.library))
		}
	}
	checkers := []lang.Checker{{Name: "jdtls", Version: r.engine.version, Note: "Eclipse's compiler"}}
	if libraries != nil {
		checkers[0].Note += ", with the API of Java " + strings.Join(libraries, " and ")
	}
	for _, p := range r.projects {
		if run := r.processed[p.name]; run != nil {
			javac := lang.Checker{Name: "javac", Version: strconv.Itoa(build.Version(run.jdk)), Note: "for the annotation processors"}
			if !slices.Contains(checkers, javac) {
				checkers = append(checkers, javac)
			}
		}
	}
	return checkers
}

// home returns the path that stands for a whole project.
func (r *reader) home(p *project) string {
	if p.unit.BuildFile == "" {
		return r.engine.options.Root
	}
	return p.unit.BuildFile
}

func (r *reader) problem(ctx context.Context, p *project, m marker) (lang.Problem, error) {
	problem := lang.Problem{
		Path:     r.home(p),
		At:       text.Position{Line: 1, Column: 1},
		Severity: m.Severity,
		Message:  m.Message,
		Code:     "classpath",
	}
	if m.byProcessor {
		problem.Code = processorCode
	}
	original, inSource := r.originals[m.File]
	if !inSource {
		for _, other := range r.projects {
			problem.Message = strings.ReplaceAll(problem.Message, other.name, other.unit.Name)
		}
		return problem, nil
	}
	source, err := r.text(ctx, m.File)
	if err != nil {
		return problem, err
	}
	problem.Path = original
	problem.Test = r.places[original].test
	problem.At = source.Document.AtUTF16(max(m.Offset, 0))
	if !m.byProcessor {
		problem.Code = strconv.Itoa(m.ID & idMask)
	}
	problem.Text = source.Document.Excerpt(problem.At)
	return problem, nil
}

func (r *reader) buildProblems() []lang.Problem {
	var problems []lang.Problem
	for _, failure := range r.failures {
		problem := lang.Problem{
			Path:    failure.File,
			At:      text.Position{Line: max(failure.Line, 1), Column: max(failure.Column, 1)},
			Message: failure.Message,
			Code:    "build",
		}
		document, err := text.ReadFile(failure.File, "")
		if err == nil && failure.Line > 0 &&
			r.engine.options.Folders().Contain(failure.File) {
			problem.Text = document.Excerpt(problem.At)
		}
		problems = append(problems, problem)
	}
	return problems
}
