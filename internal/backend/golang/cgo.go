package golang

import (
	"context"
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"sextant/internal/lang"
	"sextant/internal/proc"
	"sextant/internal/text"
	"sextant/internal/watch"
)

// cSources are the extensions of the files that the go command gives to the C compiler, and of their headers.
var cSources = []string{".c", ".h", ".cc", ".cpp", ".cxx", ".hh", ".hpp", ".hxx", ".m", ".S", ".sx"}

// claimedExtensions returns cSources for the folder of a cgo package.
func claimedExtensions(dir string) []string {
	for _, path := range sourcesIn(dir) {
		head, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.ImportsOnly)
		if err == nil && slices.ContainsFunc(head.Imports, func(spec *ast.ImportSpec) bool { return importPathOf(spec) == "C" }) {
			return cSources
		}
	}
	return nil
}

// cStamps returns a text that changes with any C source in a folder.
func cStamps(dir string) string {
	var stamps strings.Builder
	entries, _ := os.ReadDir(dir) // The go command reports a folder that cannot be read.
	for _, entry := range entries {
		if slices.Contains(cSources, filepath.Ext(entry.Name())) {
			fmt.Fprintln(&stamps, entry.Name(), watch.StampOf(filepath.Join(dir, entry.Name())))
		}
	}
	return stamps.String()
}

// checkCgo builds the cgo packages that have changed, since gopls has no place for an error in a C file.
func (e *engine) checkCgo(ctx context.Context, ix *index, problems *lang.Problems) error {
	states := map[string]string{}
	samples := map[string]string{}
	for _, f := range ix.withAssets() {
		if slices.Contains(f.imports, "C") && e.unanswerable(f.path) == "" {
			states[filepath.Dir(f.path)] += fmt.Sprintln(f.path, watch.StampOf(f.path))
			samples[filepath.Dir(f.path)] = f.path
		}
	}
	if len(states) > 0 {
		problems.Checkers = append(problems.Checkers, lang.Checker{
			Name: "go build", Version: e.toolchain.settings.number(), Note: "for the C files of cgo packages",
		})
	}
	for _, dir := range slices.Sorted(maps.Keys(states)) {
		state := states[dir] + cStamps(dir)
		// The go command reads the disk, so it cannot judge an edit that is not written yet.
		if built, _ := e.builtCgo.Load(dir); built == state || e.disk.HasOverlay() {
			continue
		}
		var output []string
		command := e.toolchain.command(e.layout.moduleOf(dir).build, "build", "-buildvcs=false", "-o", os.DevNull, ".")
		command.Dir = dir
		err := proc.Lines(ctx, command, func(line string) { output = append(output, line) })
		if err == nil {
			e.builtCgo.Store(dir, state)
			continue
		}
		if _, failed := errors.AsType[*proc.ExitError](err); !failed {
			return err
		}
		e.addCgoFailure(samples[dir], output, problems)
	}
	return nil
}

const maxBuildOutput = 1000

// buildError matches the go command's errors, and the C compiler's, which have a severity.
var buildError = regexp.MustCompile(`^(\S.*?\.\w+):(\d+)(?::(\d+))?: ((?:fatal )?[eE]rror: )?(.*)`)

// addCgoFailure adds what a failed build says, and gopls does not.
func (e *engine) addCgoFailure(cgoFile string, output []string, problems *lang.Problems) {
	dir := filepath.Dir(cgoFile)
	inPackage := func(problem lang.Problem) bool { return filepath.Dir(problem.Path) == dir }
	found := e.buildErrors(dir, output)
	isUnlisted := slices.ContainsFunc(problems.List, func(p lang.Problem) bool { return inPackage(p) && p.Code == "go list" })
	inC := slices.DeleteFunc(slices.Clone(found), func(p lang.Problem) bool { return filepath.Ext(p.Path) == ".go" })
	switch {
	case isUnlisted && slices.ContainsFunc(found, inPackage):
		// When cgo fails, gopls blames every file of the package, and every use of C.
		problems.List = append(slices.DeleteFunc(problems.List, inPackage), found...)
		problems.Gaps = append(problems.Gaps, lang.Gap{Path: dir, Reason: "the package is checked only up to its cgo errors"})
	case len(inC) > 0:
		problems.List = append(problems.List, inC...)
	case len(found) == 0 && !isUnlisted: // The linker's errors have no place.
		problems.List = append(problems.List, lang.Problem{
			Path: cgoFile, At: text.Position{Line: 1, Column: 1}, Code: "cgo",
			Message: text.Cut(strings.Join(output, "\n"), maxBuildOutput),
		})
	}
}

// buildErrors returns the errors in the project's files among the output of go build in a folder.
func (e *engine) buildErrors(dir string, output []string) (problems []lang.Problem) {
	for _, line := range output {
		parts := buildError.FindStringSubmatch(line)
		if parts == nil {
			continue
		}
		path := text.Absolute(dir, parts[1])
		message := parts[5]
		isRemark := strings.HasPrefix(message, "warning: ") || strings.HasPrefix(message, "note: ")
		isError := parts[4] != "" || filepath.Ext(path) == ".go" && !isRemark
		if !isError || !e.layout.folders.Contain(path) || !text.Exists(path) {
			continue
		}
		number, _ := strconv.Atoi(parts[2]) // They are digits, or absent.
		column, _ := strconv.Atoi(parts[3])
		document := e.documentOf(path)
		at := document.FromProtocol(number-1, max(column-1, 0), text.UTF8)
		problem := lang.Problem{Path: path, At: at, Message: message, Code: "cgo", Text: document.Excerpt(at)}
		if !slices.Contains(problems, problem) {
			problems = append(problems, problem)
		}
	}
	return problems
}
