package testrun

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"sextant/internal/fault"
	"sextant/internal/lang"
	"sextant/internal/proc"
	"sextant/internal/text"
)

// profilesName is the folder of the counts that tests write, in the scratch folder.
const profilesName = "profiles"

// coverageVariables have each instrumented program add its counts to a file of its own, in a folder.
func (r *testRun) coverageVariables(folder string) []string {
	return []string{"CARGO_UNSTABLE_PROFILE_RUSTFLAGS=true", "LLVM_PROFILE_FILE=" + filepath.Join(r.monitor.Scratch(), folder, "%m.profraw")}
}

func (r *testRun) readCoverage(ctx context.Context, builds []Build, keep func(lang.FileCoverage) (lang.FileCoverage, bool)) error {
	profiles := filepath.Join(r.monitor.Scratch(), profilesName)
	if written, _ := os.ReadDir(profiles); len(written) == 0 {
		return nil // No test has run.
	}
	merged := filepath.Join(r.monitor.Scratch(), "merged.profdata")
	// A process that was killed leaves a file that cannot be read.
	merge := proc.Spec{Path: r.tools.profdata, Args: []string{"merge", "--sparse", "--failure-mode=all", "--output=" + merged, profiles}}
	if err := proc.Stream(ctx, merge, r.monitor.Stderr(), r.monitor.Stderr()); err != nil {
		return unreadable(err)
	}
	export := proc.Spec{
		Path: r.tools.cov, Args: []string{"export", "--format=lcov", "--skip-functions", "--instr-profile=" + merged},
		Env: append(os.Environ(), "DEBUGINFOD_URLS="),
	}
	for _, build := range builds {
		for _, executable := range build.Executables {
			export.Args = append(export.Args, "--object="+executable.Path)
		}
	}
	var file lang.FileCoverage
	lines, flush := proc.EachLine(func(line string) {
		var number int
		var count uint64
		if path, found := strings.CutPrefix(line, "SF:"); found {
			file = lang.FileCoverage{Path: text.Canonical(path), Lines: map[int]lang.LineCoverage{}}
		} else if _, err := fmt.Sscanf(line, "DA:%d,%d", &number, &count); err == nil && file.Lines != nil {
			file.Lines[number] = lang.LineCoverage{Hit: count > 0, Missed: count == 0}
		} else if line == "end_of_record" {
			if kept, measured := keep(file); measured {
				r.monitor.Covered(kept)
			}
		}
	})
	defer flush()
	if err := proc.Stream(ctx, export, lines, r.monitor.Stderr()); err != nil {
		return unreadable(err)
	}
	return nil
}

func unreadable(cause error) error {
	return fault.New(fault.EngineFailed, "its coverage cannot be read: %v", cause).WithHint("Call get_console_output for the cause.")
}
