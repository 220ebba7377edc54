package testrun

import (
	"encoding/json"
	"go/ast"
	"go/parser"
	"go/token"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"sextant/internal/lang"
	"sextant/internal/lang/langtest"
	"sextant/internal/text"
)

// runIn returns a run in a project whose only module, shop, is at root.
func runIn(root string, monitor lang.Monitor) *testRun {
	project := Project{
		DirOf:      func(importPath string) string { return filepath.Join(root, strings.TrimPrefix(importPath, "shop")) },
		IsLibrary:  func(path string) bool { return !text.Within(root, path) },
		PackageID:  func(string) string { return "shop" },
		TestID:     func(_, name string) string { return "shop." + name },
		FindSource: func(_, name string) string { return name },
		ParseFile: func(path string) (*ast.File, *text.Document, error) {
			document, err := text.ReadFile(path, "")
			if err != nil {
				return nil, nil, err
			}
			tree, _ := parser.ParseFile(token.NewFileSet(), path, document.Text, 0) // A profile may name any file.
			return tree, document, nil
		},
	}
	return &testRun{project: project, monitor: monitor}
}

// A line of the input is an event written action|test|output, with ~ for a line break, or else is passed as it is.
func FuzzTestEvents(f *testing.F) {
	f.Add("run|A|\noutput|A|    a_test.go:3: no~\nfail|A|\nfail||")
	f.Add("run|A|\nrun|A/b|\nfail|A/b|\noutput|A|panic: x~~goroutine 1:~shop.A()~\t/a.go:3~\nfail|A|\nrun|B|")
	f.Add("build-output||\tmore~\nbuild-output||a.go:1: broken~\nnot json")
	f.Fuzz(func(t *testing.T, input string) {
		var seen langtest.Recorder
		log := &buildLog{dir: "/shop", monitor: &seen}
		events := &testEvents{run: runIn("/shop", &seen), log: log, onBuildFailure: func() {}}
		for line := range strings.SplitSeq(input, "\n") {
			parts := strings.SplitN(line, "|", 3)
			if len(parts) == 3 {
				encoded, _ := json.Marshal(map[string]string{
					"Package": "shop",
					"Action":  parts[0],
					"Test":    parts[1],
					"Output":  strings.ReplaceAll(parts[2], "~", "\n"),
				})
				line = string(encoded)
			}
			events.parseLine(line)
		}
		for _, importPath := range slices.Collect(maps.Keys(events.packages)) {
			events.endPackage(importPath, true)
		}
		for _, test := range seen.Begun {
			if !slices.ContainsFunc(seen.Results, func(result lang.TestResult) bool { return result.Test == test }) {
				t.Errorf("%q began, and has no result", test)
			}
		}
	})
}

func FuzzCoverProfile(f *testing.F) {
	root := f.TempDir()
	const source = "package shop\n\nfunc A() {\n\tprintln()\n}\n"
	if err := os.WriteFile(filepath.Join(root, "a.go"), []byte(source), 0o600); err != nil {
		f.Fatal(err)
	}
	f.Add("mode: set\nshop/a.go:3.10,5.2 1 1\nshop/gone.go:1.1,2.2 1 0\n")
	f.Add("mode: count\nshop/a.go:3.10,999999999999.2 1 0\n")
	f.Fuzz(func(t *testing.T, profile string) {
		covered, path := blockCoverage{}, filepath.Join(root, "profile")
		if err := os.WriteFile(path, []byte(profile), 0o600); err != nil {
			t.Fatal(err)
		}
		_ = covered.read(path) // Most are malformed.
		for _, file := range runIn(root, nil).lineCoverage(covered) {
			for number := range file.Lines {
				if file.Path == filepath.Join(root, "a.go") && number != 4 {
					t.Errorf("line %d has no statement, and is measured", number)
				}
			}
		}
	})
}
