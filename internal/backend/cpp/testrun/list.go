package testrun

import (
	"bytes"
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"sextant/internal/lang"
	"sextant/internal/proc"
	"sextant/internal/text"
)

const testsName = "CTestTestfile.cmake"

//go:embed list.cmake
var listScript string

// notBuilt matches the test that GoogleTest and Catch2 declare in place of those of a program that is not built.
var notBuilt = regexp.MustCompile(`^(.+)_NOT_BUILT(-\w+)?$`)

// Listing is the tests of a build folder as it was last generated and built.
type Listing struct {
	Tests []lang.Test
	Gaps  []lang.Gap
	// Inputs are the files and folders that it depends on.
	Inputs []string
}

// List runs none of the project's code, and writes nothing into the project.
func (f Folder) List(ctx context.Context, env []string) (listing Listing, err error) {
	// CMake writes this file whenever it generates the folder.
	marker := filepath.Join(f.Dir, "CMakeFiles", "cmake.check_cache")
	inputs := f.inputs()
	listing.Inputs = append([]string{marker, filepath.Join(f.Dir, testsName)}, inputs...)
	listing.Gaps = staleGaps(marker, inputs)

	scratch, err := os.MkdirTemp("", "sextant-ctest-")
	if err != nil {
		return listing, err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	script := listScript + "subdirs([====[" + filepath.ToSlash(f.Dir) + "]====])\n"
	if err := os.WriteFile(filepath.Join(scratch, testsName), []byte(script), 0o600); err != nil {
		return listing, err
	}
	spec := f.ctest(env, "--show-only=json-v1")
	spec.Dir = scratch
	var output, messages bytes.Buffer
	err = proc.Stream(ctx, spec, &output, &messages)
	for line := range strings.Lines(messages.String()) {
		line = strings.TrimSpace(line)
		if path, found := strings.CutPrefix(line, "sextant read "); found {
			listing.Inputs = append(listing.Inputs, path, filepath.Dir(path))
		} else if path, found := strings.CutPrefix(line, "sextant skipped "); found {
			listing.addGap(f.lists(), "the tests of "+filepath.Base(path)+" are found by running code; a run of all tests includes them")
		}
	}
	if _, failed := errors.AsType[*proc.ExitError](err); failed {
		listing.addGap(f.lists(), "its tests could not be listed: "+err.Error())
		return listing, nil
	} else if err != nil {
		return listing, err
	}
	tests, err := f.parseTests(output.Bytes())
	for _, test := range tests {
		if match := notBuilt.FindStringSubmatch(test.ID); match != nil {
			listing.addGap(f.lists(), "the tests of "+match[1]+" are known only once it is built; call build")
		} else {
			listing.Tests = append(listing.Tests, test)
		}
	}
	if listing.Tests == nil && listing.Gaps == nil {
		listing.Gaps = []lang.Gap{{Path: f.lists(), Reason: noTests, Unrunnable: true}}
	}
	return listing, err
}

const noTests = "its build folder has no CTest tests; they need enable_testing() and add_test(), and may be behind a CMake option"

func (l *Listing) addGap(path, reason string) {
	l.Gaps = append(l.Gaps, lang.Gap{Path: path, Reason: reason})
}

func staleGaps(marker string, inputs []string) (gaps []lang.Gap) {
	generated, missing := os.Stat(marker)
	for _, path := range inputs {
		if info, err := os.Stat(path); missing != nil || err != nil || info.ModTime().After(generated.ModTime()) {
			gaps = append(gaps, lang.Gap{Path: path, Reason: "it changed after CMake last ran, so the tests may differ; call build"})
		}
	}
	return gaps
}

// parseTests reads the output of --show-only=json-v1. A test's place is the project's own command nearest to add_test.
func (f Folder) parseTests(output []byte) (tests []lang.Test, err error) {
	var info struct {
		BacktraceGraph struct {
			Files []string `json:"files"`
			Nodes []struct {
				File   int  `json:"file"`
				Line   int  `json:"line"`
				Parent *int `json:"parent"`
			} `json:"nodes"`
		} `json:"backtraceGraph"`
		Tests []struct {
			Name      string `json:"name"`
			Backtrace *int   `json:"backtrace"`
		} `json:"tests"`
	}
	if err := json.Unmarshal(output, &info); err != nil {
		return nil, fmt.Errorf("reading ctest's list of tests, which needs CMake 3.14 or later: %w", err)
	}
	graph := info.BacktraceGraph
	for _, listed := range info.Tests {
		test := lang.Test{ID: listed.Name, Path: f.lists(), Line: 1, Handle: f.Dir}
		for at := listed.Backtrace; at != nil; at = graph.Nodes[*at].Parent {
			node := graph.Nodes[*at]
			if path := text.Canonical(graph.Files[node.File]); f.isSource(path) {
				test.Path, test.Line = path, max(node.Line, 1)
				break
			}
		}
		tests = append(tests, test)
	}
	return tests, nil
}
