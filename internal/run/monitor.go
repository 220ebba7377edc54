package run

import (
	"context"
	"io"
	"path/filepath"
	"time"

	"sextant/internal/debug"
	"sextant/internal/lang"
	"sextant/internal/text"
)

// maxFindings bounds the problems and the gaps of a run.
const maxFindings = 2000

// A monitor records one job's reports in its run.
type monitor struct {
	run      *Run
	language *lang.Language
	scratch  string
}

func (m monitor) Scratch() string   { return m.scratch }
func (m monitor) Stdout() io.Writer { return m.run.stdout }
func (m monitor) Stderr() io.Writer { return m.run.stderr }

func (m monitor) Launched() { m.run.update(func() { m.run.launched = time.Now() }) }

func (m monitor) Started(test string) {
	m.run.mu.Lock()
	defer m.run.mu.Unlock()
	m.run.begin(test)
}

func (m monitor) Finished(result lang.TestResult) {
	m.run.update(func() { m.run.add(m.run.Project.Root, result) })
}

func (m monitor) AddProblems(problems ...lang.Problem) {
	for _, problem := range problems {
		if filepath.IsAbs(problem.Path) {
			problem.Path = text.Canonical(problem.Path)
		}
		if problem.Text == "" && m.run.Project.Contains(problem.Path) {
			if document, err := text.ReadFile(problem.Path, ""); err == nil {
				problem.Text = document.Excerpt(problem.At)
			}
		}
		problem.Message = text.Clipped(problem.Message, maxMessage)
		m.run.update(func() {
			if len(m.run.problems) < maxFindings || problem.Severity == lang.Error && !m.run.hasErrors() {
				m.run.problems = append(m.run.problems, problem)
			}
		})
	}
}

func (m monitor) Covered(files ...lang.FileCoverage) {
	m.run.update(func() {
		for _, file := range files {
			file.Path = text.Canonical(file.Path)
			if m.run.Project.Contains(file.Path) {
				m.run.cover(file)
			}
		}
	})
}

func (m monitor) AddGaps(gaps ...lang.Gap) {
	m.run.update(func() { m.run.gaps = append(m.run.gaps, gaps[:min(len(gaps), max(maxFindings-len(m.run.gaps), 0))]...) })
}

func (m monitor) Debug(ctx context.Context, debugger lang.Debugger) error {
	r := m.run
	session := debug.NewSession(r.Project, m.language, debugger, r.stdout, r.resetTimer)
	r.update(func() { r.session = session })
	defer func() {
		r.update(func() { r.session = nil })
		r.resetTimer()
	}()
	return session.Serve(ctx)
}
