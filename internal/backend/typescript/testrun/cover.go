package testrun

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"

	"sextant/internal/backend/generic"
	"sextant/internal/engines"
	"sextant/internal/lang"
	"sextant/internal/proc"
)

// C8 turns V8's coverage into a report, for the runners that have none of their own. Its path is the package's folder.
var C8 = engines.Program{
	Name: "c8", Title: "c8", Language: "typescript", Version: "10.1.3", Tested: engines.Range{Min: "10", Below: "11"},
	Probe: engines.Folder{
		Within: []string{"c8", "node_modules/c8", "lib/node_modules/c8"},
		Needs:  []string{c8Script}, VersionFile: "package.json", Version: generic.PackageVersion,
	},
	Recipes: []engines.Recipe{engines.NPM{Node: engines.Node("typescript"), Package: "c8"}},
}

const c8Script = "bin/c8.js"

func (r *runner) lacksCoverage() bool { return r.name == mocha || r.name == nodeTest }

func (r *testRun) reportCoverage(ctx context.Context, i invocation, scratch string) error {
	reports := filepath.Join(scratch, "coverage")
	if i.lacksCoverage() {
		c8, err := r.engines.Ensure(ctx, C8)
		if err != nil {
			return err
		}
		spec := proc.Spec{Path: r.node.Path, Dir: i.dir, Env: r.node.Env, Args: []string{
			filepath.Join(c8.Path, c8Script), "report", "--reporter=json", "--check-coverage=false",
			"--temp-directory=" + filepath.Join(scratch, "v8"), "--reports-dir=" + reports,
		}}
		_ = proc.Stream(ctx, spec, r.monitor.Stdout(), r.monitor.Stderr()) // The report is then missing.
	}
	files, err := readCoverage(filepath.Join(reports, "coverage-final.json"), i.lacksCoverage())
	r.monitor.Covered(files...)
	if err != nil {
		reason := i.name + " produced no readable coverage; call get_console_output for the cause"
		r.monitor.AddGaps(lang.Gap{Path: i.dir, Reason: reason})
	}
	return nil
}

// An istanbulFile is a file's coverage in the format that all the runners write.
type istanbulFile struct {
	StatementMap map[string]istanbulRange
	BranchMap    map[string]struct{ Loc istanbulRange }
	// S counts the runs of each statement, and B those of each arm of a branch.
	S map[string]int
	B map[string][]int
}

type istanbulRange struct{ Start, End struct{ Line, Column int } }

func readCoverage(report string, isOfBlocks bool) (files []lang.FileCoverage, err error) {
	content, err := os.ReadFile(report)
	if err != nil {
		return nil, err
	}
	var byPath map[string]istanbulFile
	if err := json.Unmarshal(content, &byPath); err != nil {
		return nil, err
	}
	for path, file := range byPath {
		lines := file.lines()
		if isOfBlocks {
			if lines, err = file.linesOfBlocks(path); err != nil {
				return nil, err
			}
		}
		files = append(files, lang.FileCoverage{Path: path, Lines: lines})
	}
	return files, nil
}

func (f istanbulFile) lines() map[int]lang.LineCoverage {
	lines := map[int]lang.LineCoverage{}
	for id, statement := range f.StatementMap {
		line := lines[statement.Start.Line]
		line.Hit = line.Hit || f.S[id] > 0
		line.Missed = line.Missed || f.S[id] <= 0
		lines[statement.Start.Line] = line
	}
	for id, branch := range f.BranchMap {
		line := lines[branch.Loc.Start.Line]
		for _, count := range f.B[id] {
			line.Branches++
			if count > 0 {
				line.Taken++
			}
		}
		// A branch may be on a line where no statement begins.
		line.Hit = line.Hit || line.Taken > 0
		line.Missed = line.Missed || !line.Hit
		lines[branch.Loc.Start.Line] = line
	}
	return lines
}
