package tools

import (
	"context"
	"fmt"
	"math"

	"sextant/internal/code"
	"sextant/internal/lang"
	"sextant/internal/run"
	"sextant/internal/text"
)

// maxMethods bounds the methods that a page of coverage repeats.
const maxMethods = 100

type getCoverageArguments struct {
	Path   string `json:"path" doc:"A file or folder"`
	Symbol string `json:"symbol" doc:"A type or a function"`
	detailing
	inRun
	paging
}

type coverageResult struct {
	Root        string            `json:"root"`
	RunID       string            `json:"runId"`
	Path        string            `json:"path,omitempty"`
	Summary     coverageSummary   `json:"summary"`
	Methods     []methodCoverage  `json:"methods,omitzero"`
	MethodCount int               `json:"methodCount,omitempty"`
	Lines       []lineCoverageRow `json:"lines,omitzero"`
	Files       []coveredFile     `json:"files,omitzero"`
	page
	completeness
	// measured has every file, with its lines that did not run.
	measured []coveredFile
}

func (result *coverageResult) summarize(format string) {
	result.Files = foldFiles(result.measured, summaryBytes[format], func(f coveredFile) fileCount {
		return fileCount{Path: f.Path, Count: *f.Count}
	}, func(folder fileCount) coveredFile {
		return coveredFile{Path: folder.Path, Count: &folder.Count, FileCount: folder.FileCount}
	})
	result.page = page{Total: result.Total}
	result.Methods = nil
	result.MethodCount = 0
	result.Lines = nil
}

type percentages struct {
	LineCoverage   *float64 `json:"lineCoverage,omitempty"`
	BranchCoverage *float64 `json:"branchCoverage,omitempty"`
}

type coverageSummary struct {
	percentages
	MethodCoverage *float64 `json:"methodCoverage,omitempty"`
}

type methodCoverage struct {
	Name string `json:"name"`
	percentages
	UncoveredLines []int `json:"uncoveredLines"`
}

type coveredFile struct {
	Path string `json:"path"`
	percentages
	// Count is how many lines did not run. Only a summary has it.
	Count     *int `json:"count,omitempty"`
	FileCount int  `json:"fileCount,omitempty"`
}

type lineCoverageRow struct {
	Line     int    `json:"line"`
	Status   string `json:"status"`
	Branches string `json:"branches,omitempty"`
}

// percent rounds down, so that 100 means all. It is nil where there is nothing to count.
func percent(share run.Ratio) *float64 {
	if share.All == 0 {
		return nil
	}
	return new(math.Floor(float64(1000*share.Reached)/float64(share.All)) / 10)
}

func percentagesOf(m run.Measure) percentages {
	return percentages{percent(m.Lines), percent(m.Branches)}
}

func lineCoverageRowOf(line run.Line) lineCoverageRow {
	row := lineCoverageRow{Line: line.Number, Status: "COVERED"}
	if !line.Hit {
		row.Status = "NOT_COVERED"
	} else if line.Missed || line.Taken < line.Branches {
		row.Status = "PARTLY_COVERED"
	}
	if line.Branches > 0 {
		row.Branches = fmt.Sprintf("%d/%d", line.Taken, line.Branches)
	}
	return row
}

var getCoverage = New(Spec{
	Name: "get_coverage", Title: "Get coverage", Toolset: "test", Annotations: reads,
	Description: "Gets a coverage run's results: by line for a file or symbol, else by file.",
}, func(ctx context.Context, call *Call, args getCoverageArguments) (coverageResult, error) {
	r, err := call.run(
		ctx,
		args.inRun,
		"no coverage has been measured",
		func(r *run.Run) bool { return r.Mode == lang.CoverageMode },
		args.Path,
	)
	if err != nil {
		return coverageResult{}, err
	}
	found, err := r.Coverage(ctx, code.Target{Symbol: args.Symbol, Path: args.Path})
	if err != nil {
		return coverageResult{}, err
	}
	root := r.Project.Root
	result := coverageResult{
		Root:         root,
		RunID:        r.ID,
		Path:         text.Relative(root, found.Path),
		Summary:      coverageSummary{percentagesOf(found.Summary), percent(found.Called)},
		completeness: completenessOf(root, code.Completeness{Gaps: found.Gaps}),
	}
	files := found.Files
	if found.Path != "" {
		files = []run.Measure{found.Summary}
		files[0].Name = found.Path
	}
	for _, m := range files {
		missed := m.Lines.All - m.Lines.Reached
		result.measured = append(result.measured,
			coveredFile{Path: text.Relative(root, m.Name), percentages: percentagesOf(m), Count: &missed})
	}
	if found.Path == "" {
		result.Files, result.page, err = paginate(
			args.paging,
			found.Files,
			result,
			func(m run.Measure) any { return m.Name },
			func(m run.Measure) coveredFile {
				return coveredFile{Path: text.Relative(root, m.Name), percentages: percentagesOf(m)}
			},
		)
		return result, err
	}
	result.Methods, result.MethodCount = firstRows(
		found.Methods,
		max(maxMethods, args.MaxResults),
		func(m run.Measure) methodCoverage {
			return methodCoverage{m.Name, percentagesOf(m), append([]int{}, m.Uncovered...)}
		},
	)
	if args.inText && args.MaxResults == 0 {
		args.MaxResults = maxPageSize // Text joins lines into ranges.
	}
	result.Lines, result.page, err = paginate(
		args.paging, found.Lines, result, func(line run.Line) any { return line }, lineCoverageRowOf,
	)
	return result, err
})
