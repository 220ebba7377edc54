package testrun

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"sextant/internal/backend/lldb"
	"sextant/internal/fault"
	"sextant/internal/lang"
	"sextant/internal/proc"
	"sextant/internal/text"
)

const (
	// maxTestOutput is what is kept of one test's output, and maxFailureOutput what its message has of that.
	maxTestOutput    = 64 << 10
	maxFailureOutput = 1500
	// notRun is the status of a test that could not start.
	notRun = "Not Run"
)

// TestJob plans a build, and then a run of ctest, in each folder.
func (p Project) TestJob(request lang.TestRequest) (lang.Job, error) {
	if request.Mode == lang.CoverageMode {
		return nil, fault.New(fault.Unsupported, "Sextant has no %s mode for C and C++", request.Mode).WithHint("Omit `mode`.")
	}
	if slices.ContainsFunc(request.Args, func(arg string) bool { return strings.HasPrefix(arg, "--repeat") }) {
		return nil, fault.New(fault.Unsupported, "Sextant cannot count the results of ctest --repeat").WithHint("Omit it from `args`.")
	}
	return func(ctx context.Context, monitor lang.Monitor) error {
		for _, folder := range p.Folders {
			if built, err := p.build(ctx, monitor, folder, false); !built || err != nil {
				return err
			}
		}
		ended := 0
		for _, folder := range p.Folders {
			count, err := p.run(ctx, monitor, folder, request)
			if err != nil {
				return err
			}
			ended += count
		}
		if ended == 0 {
			return fault.New(fault.NotFound, "ctest reported no test").
				WithHint("Call list_tests to see the tests of the current build, and check `args`.")
		}
		return nil
	}, nil
}

// run returns the number of tests that ended.
func (p Project) run(ctx context.Context, monitor lang.Monitor, folder Folder, request lang.TestRequest) (int, error) {
	// A test's output must appear only behind its number.
	env := slices.Concat(p.Env, request.Template.Env, []string{"CTEST_OUTPUT_ON_FAILURE=0"})
	var args []string
	// The build may have changed the tests and their numbers.
	names, err := folder.numberedNames(ctx, env)
	if err != nil {
		return 0, err
	}
	if !request.All {
		numbers, err := folder.selectedNumbers(ctx, monitor, env, names, request.Selection)
		if err != nil || numbers == nil {
			return 0, err
		}
		// The first three numbers are a range, which is empty.
		path := filepath.Join(monitor.Scratch(), "selection")
		if err := os.WriteFile(path, []byte("0,0,0,"+strings.Join(numbers, ",")+"\n"), 0o600); err != nil {
			return 0, err
		}
		args = append(args, "--tests-information", path)
	}
	r := &report{monitor: monitor, resolve: p.sourceNamed, names: names, running: map[string]*text.Clip{}}
	args = slices.Concat(args, request.Template.Args, request.Args)
	if request.Mode != lang.DebugMode {
		err = r.read(ctx, folder.ctest(env, append([]string{"--verbose"}, args...)...))
		return r.ended, err
	}
	adapter, err := lldb.Find(ctx, p.Engines)
	if err != nil {
		return 0, err
	}
	err = (&debugRun{folder: folder, report: r, env: env, adapter: adapter}).debug(ctx, args)
	return r.ended, err
}

var listedLine = regexp.MustCompile(`(?m)^ +Test +#(\d+): (.*?)(?: \(Disabled\))?\r?$`)

// numberedNames returns the name of each test by its number, which the JSON listing lacks.
func (f Folder) numberedNames(ctx context.Context, env []string) (map[string]string, error) {
	output, err := proc.Output(ctx, f.ctest(env, "--show-only"))
	names := map[string]string{}
	for _, match := range listedLine.FindAllStringSubmatch(string(output), -1) {
		names[match[1]] = match[2]
	}
	return names, err
}

func (f Folder) selectedNumbers(
	ctx context.Context,
	monitor lang.Monitor,
	env []string,
	names map[string]string,
	chosen lang.Selection,
) (numbers []string, err error) {
	tests := slices.DeleteFunc(slices.Clone(chosen.Tests), func(test lang.Test) bool { return test.Handle != f.Dir })
	if len(chosen.Files) > 0 {
		output, err := proc.Output(ctx, f.ctest(env, "--show-only=json-v1"))
		if err != nil {
			return nil, err
		}
		all, err := f.parseTests(output)
		if err != nil {
			return nil, err
		}
		tests = append(tests, slices.DeleteFunc(all, func(test lang.Test) bool { return !slices.Contains(chosen.Files, test.Path) })...)
	}
	byName := map[string][]string{}
	for number, name := range names {
		byName[name] = append(byName[name], number)
	}
	for _, test := range tests {
		name := test.ID + test.Case
		if byName[name] == nil {
			monitor.AddGaps(lang.Gap{Path: test.Path, Reason: "after the build, ctest has no test " + strconv.Quote(name)})
		}
		numbers = append(numbers, byName[name]...)
	}
	return numbers, nil
}

var (
	startLine  = regexp.MustCompile(`^ +Start +(\d+): `)
	outputLine = regexp.MustCompile(`^(\d+): ?(.*)$`)
	resultLine = regexp.MustCompile(`^ *\d+/\d+ Test +#(\d+): (.*)$`)
	duration   = regexp.MustCompile(`\s+[\d.]+ sec$`)
	preamble   = regexp.MustCompile(`^(Test command:|Working Directory:|Test timeout computed to be:)`)
)

// A report parses ctest's verbose output.
type report struct {
	monitor lang.Monitor
	// resolve returns the source that a test's output means by a name, or "".
	resolve func(name string) string
	// names has each test's name, and running the output of those that have not ended, by number.
	names   map[string]string
	running map[string]*text.Clip
	ended   int
	failed  bool
	// last is the outcome of the latest test to end.
	last lang.Outcome
}

// read runs ctest.
func (r *report) read(ctx context.Context, spec proc.Spec) error {
	lines, flush := proc.EachLine(r.parseLine)
	err := proc.Stream(ctx, spec, io.MultiWriter(lines, r.monitor.Stdout()), r.monitor.Stderr())
	flush()
	if _, exited := errors.AsType[*proc.ExitError](err); exited && r.failed && len(r.running) == 0 {
		return nil
	}
	return err
}

func (r *report) parseLine(line string) {
	if match := outputLine.FindStringSubmatch(line); match != nil {
		if output := r.running[match[1]]; output != nil && !preamble.MatchString(match[2]) {
			fmt.Fprintln(output, match[2])
		}
	} else if match := startLine.FindStringSubmatch(line); match != nil {
		r.start(match[1])
	} else if match := resultLine.FindStringSubmatch(line); match != nil {
		status := strings.TrimLeft(strings.TrimPrefix(match[2], r.name(match[1])), " .*")
		r.finish(match[1], text.OneLine(duration.ReplaceAllString(status, "")))
	}
}

func (r *report) name(number string) string { return cmp.Or(r.names[number], "#"+number) }

func (r *report) numberOf(name string) string {
	for number, other := range r.names {
		if other == name {
			return number
		}
	}
	return ""
}

func (r *report) start(number string) {
	r.running[number] = text.NewClip(maxTestOutput)
	r.monitor.Started(r.name(number))
}

func (r *report) finish(number, status string) {
	result := lang.TestResult{Test: r.name(number), Outcome: lang.Errored, Message: status}
	if output := r.running[number]; output != nil {
		result.Output = output.String()
	}
	switch {
	case strings.HasPrefix(status, "Passed"):
		result.Outcome, result.Message = lang.Passed, ""
	case strings.HasPrefix(status, "Skipped"), strings.HasPrefix(status, "Not Run (Disabled)"):
		result.Outcome = lang.Ignored
	case strings.HasPrefix(status, "Failed"):
		result.Outcome = lang.Failed
	case status == notRun:
		result.Message = "Not Run: its program or a required file is missing, or its fixture failed"
	}
	if result.Outcome != lang.Passed {
		result.Frames = failurePlace(result.Output, r.resolve)
		// The status alone says little: a test program prints why it failed.
		result.Message = strings.TrimSpace(result.Message + "\n" + text.Clipped(result.Output, maxFailureOutput))
	}
	delete(r.running, number)
	r.ended++
	r.last = result.Outcome
	r.failed = r.failed || result.Outcome == lang.Failed || result.Outcome == lang.Errored
	r.monitor.Finished(result)
}
