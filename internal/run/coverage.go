package run

import (
	"context"
	"maps"
	"os"
	"slices"

	"sextant/internal/code"
	"sextant/internal/fault"
	"sextant/internal/lang"
	"sextant/internal/text"
)

// Ratio is a count of lines, branches or methods, and how many of them ran.
type Ratio struct{ Reached, All int }

func (s *Ratio) count(reached bool) {
	s.All++
	if reached {
		s.Reached++
	}
}

// Measure is the coverage of a file, a function or a total.
type Measure struct {
	Name            string
	Lines, Branches Ratio
	// Uncovered are the numbers of the lines that did not run at all.
	Uncovered []int
}

func (m *Measure) add(number int, line lang.LineCoverage) {
	m.Lines.count(line.Hit)
	m.Branches.All += line.Branches
	m.Branches.Reached += line.Taken
	if !line.Hit {
		m.Uncovered = append(m.Uncovered, number)
	}
}

// Line is the coverage of a numbered line.
type Line struct {
	Number int
	lang.LineCoverage
}

// Coverage is a run's coverage of a target. A file or a symbol has Path, Methods and Lines; anything else has Files.
type Coverage struct {
	Summary Measure
	// Called counts the Methods that ran at least in part.
	Called         Ratio
	Path           string
	Methods, Files []Measure
	Lines          []Line
	Gaps           []lang.Gap
}

// Coverage waits for the run, and measures a symbol, a file, a folder, or with no target the project.
func (r *Run) Coverage(ctx context.Context, target code.Target) (c Coverage, err error) {
	if r.Mode != lang.CoverageMode {
		return c, fault.New(fault.InvalidArgument, "the run %s measured no coverage", r.ID).
			WithHint("Call run_tests with `mode` coverage.")
	}
	report, err := r.Wait(ctx)
	if err != nil {
		return c, err
	}
	if report.Status == Running {
		return c, fault.New(fault.NotReady, "the run %s is still in progress", r.ID).WithHint("Repeat the call to wait for it.")
	}
	r.mu.Lock()
	covered := r.covered
	r.mu.Unlock()
	if len(covered) == 0 {
		return c, fault.New(fault.NotFound, "the run %s produced no coverage; its status is %s", r.ID, report.Status).
			WithHint("Call get_test_results or get_console_output for the cause.")
	}
	c.Gaps = report.Gaps
	if report.Status != Passed && report.Status != Failed {
		c.Gaps = append(c.Gaps, lang.Gap{
			Path:   r.Project.Root,
			Reason: "not all tests ran, as the run's status is " + string(report.Status),
		})
	}
	file, err := r.Project.File(target.Path)
	if err != nil {
		return c, err
	}
	if info, err := os.Stat(file.Path); target.Symbol == "" && err == nil && info.IsDir() {
		c.measureFolder(covered, file.Path)
		return c, nil
	}
	declared, err := code.Locate(ctx, r.Project, target)
	if err == nil {
		err = c.measureFile(r.Project.Root, covered[declared.Path], declared)
	}
	return c, err
}

func (c *Coverage) measureFolder(covered map[string]lang.FileCoverage, dir string) {
	for _, path := range slices.Sorted(maps.Keys(covered)) {
		file := Measure{Name: path}
		if text.Within(dir, path) && len(covered[path].Lines) > 0 {
			for number, line := range covered[path].Lines {
				file.add(number, line)
				c.Summary.add(number, line)
			}
			c.Files = append(c.Files, file)
		}
	}
}

func (c *Coverage) measureFile(root string, file lang.FileCoverage, declared code.Declared) error {
	name := text.Relative(root, declared.Path)
	switch {
	case file.Path == "":
		return fault.New(fault.NotFound, "the run did not measure %s", name).
			WithHint("It may be a test, have no executable code, or be outside the build. " +
				"Omit the target to list the measured files.")
	case slices.ContainsFunc(c.Gaps, func(gap lang.Gap) bool { return gap.Path == file.Path && gap.Reason == changedSinceTheRun }):
		return fault.New(fault.Conflict, "%s has changed since the run, so its line coverage is out of date", name).
			WithHint("Run the tests again.")
	}
	c.Path = file.Path
	c.Gaps = append(c.Gaps, declared.Gaps...)
	methods := map[string]int{}
	called := map[string]bool{}
	for _, number := range slices.Sorted(maps.Keys(file.Lines)) {
		line := file.Lines[number]
		around := declared.Around(number)
		containsLine := func(symbol lang.Symbol) bool { return holds(symbol, number) }
		if declared.Symbols != nil && !slices.ContainsFunc(declared.Symbols, containsLine) {
			continue
		}
		c.Summary.add(number, line)
		// In some languages a function's head runs when it is declared.
		c.Lines = append(c.Lines, Line{number, line})
		if !around.Kind.IsCallable() || number <= around.At.Line && hasBody(file, around) {
			continue
		}
		if _, known := methods[around.ID]; !known {
			methods[around.ID] = len(c.Methods)
			c.Methods = append(c.Methods, Measure{Name: around.ID})
		}
		c.Methods[methods[around.ID]].add(number, line)
		called[around.ID] = called[around.ID] || line.Hit
	}
	for _, reached := range called {
		c.Called.count(reached)
	}
	return nil
}

func holds(symbol lang.Symbol, line int) bool {
	return symbol.Extent.Start.Line <= line && line <= symbol.Extent.End.Line
}

// hasBody reports whether a function has measured lines below its name.
func hasBody(file lang.FileCoverage, function lang.Symbol) bool {
	for number := function.At.Line + 1; number <= function.Extent.End.Line; number++ {
		if _, measured := file.Lines[number]; measured {
			return true
		}
	}
	return false
}
