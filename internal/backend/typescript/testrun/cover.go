package testrun

import (
	"encoding/json"
	"os"

	"sextant/internal/lang"
)

// An istanbulFile is a file's coverage in the format that both runners write.
type istanbulFile struct {
	StatementMap map[string]istanbulRange
	BranchMap    map[string]struct{ Loc istanbulRange }
	// S counts the runs of each statement, and B those of each arm of a branch.
	S map[string]int
	B map[string][]int
}

type istanbulRange struct{ Start struct{ Line int } }

func readCoverage(report string) (files []lang.FileCoverage, err error) {
	content, err := os.ReadFile(report)
	if err != nil {
		return nil, err
	}
	var byPath map[string]istanbulFile
	if err := json.Unmarshal(content, &byPath); err != nil {
		return nil, err
	}
	for path, file := range byPath {
		files = append(files, lang.FileCoverage{Path: path, Lines: file.lines()})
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
