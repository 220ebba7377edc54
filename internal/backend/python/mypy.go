package python

import (
	"context"
	"crypto/sha256"
	_ "embed" // For the helper.
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sync/semaphore"

	"sextant/internal/lang"
	"sextant/internal/proc"
	"sextant/internal/text"
	"sextant/internal/watch"
)

//go:embed helpers/sextant_mypy.py
var mypyHelper []byte

// A mypy is the project's own, run incrementally with a cache of ours. Its daemon misses quick edits.
type mypy struct {
	dir         string
	interpreter string
	// arguments returns the flags and the targets that the settings leave to the command line.
	arguments func(e *engine) []string
	// running lets one process at a time use the cache.
	running *semaphore.Weighted
}

// findMypy returns nil unless the project's environment has mypy.
func findMypy(dir string, settings table, run invocation, env environment) projectChecker {
	if env.packageDir("mypy") == "" {
		return nil
	}
	return &mypy{
		dir: dir, interpreter: env.interpreter, running: semaphore.NewWeighted(1),
		arguments: func(e *engine) []string { return mypyArguments(e, dir, settings, run) },
	}
}

func (*mypy) name() string { return "mypy" }

func (*mypy) note([]watch.Change) {}

func (*mypy) close() {}

// mypyFlags fix the form of the output, and keep the project's settings from installing or writing anything.
var mypyFlags = []string{
	"--show-column-numbers", "--show-error-codes", "--show-absolute-path", "--hide-error-context", "--no-pretty",
	"--no-color-output", "--no-error-summary", "--no-install-types", "--interactive", "--junit-xml=", "--incremental",
}

// mypyBlocked is the exit code with which mypy stops early: at a syntax error, or at bad settings.
const mypyBlocked = 2

func (m *mypy) check(ctx context.Context, e *engine) (verdict, error) {
	if err := m.running.Acquire(ctx, 1); err != nil {
		return verdict{}, err
	}
	defer m.running.Release(1)
	home := filepath.Join(e.Options.DataDir, fmt.Sprintf("mypy-%.6x", sha256.Sum256([]byte(m.dir))))
	started := time.Now()
	command, err := m.command(ctx, e, home)
	if err != nil {
		return verdict{}, err
	}
	output, err := proc.Output(ctx, command)
	exit, hasFailed := errors.AsType[*proc.ExitError](err)
	if err != nil && !hasFailed {
		return verdict{}, err
	}
	header, report, _ := strings.Cut(string(output), "\n")
	var run struct {
		Version string
		Files   []string
	}
	if json.Unmarshal([]byte(header), &run) != nil {
		return verdict{}, errors.Join(err, fmt.Errorf("it printed %q", text.Cut(header, 200)))
	}
	v := verdict{covered: map[string]bool{}}
	v.Checkers = []lang.Checker{{Name: m.name(), Version: run.Version}}
	v.List = e.WithExcerpts(parseMypyReport(e.Options.Disk, report))
	if hasFailed && (exit.Code != 1 || len(v.List) == 0) {
		return m.stoppedEarly(v, exit, report)
	}
	for _, path := range run.Files {
		v.covered[path] = true
	}
	return v, errors.Join(os.WriteFile(lastRun(home), nil, 0o600), os.Chtimes(lastRun(home), started, started))
}

// stoppedEarly keeps a syntax error, and takes anything else for a failure to run, as when the targets are wrong.
func (m *mypy) stoppedEarly(v verdict, exit *proc.ExitError, report string) (verdict, error) {
	v.List = slices.DeleteFunc(v.List, func(problem lang.Problem) bool { return problem.Code != "syntax" })
	if exit.Code != mypyBlocked || len(v.List) == 0 {
		return verdict{}, errors.New(strings.TrimSpace(report + "\n" + exit.Tail))
	}
	v.Gaps = []lang.Gap{{Path: v.List[0].Path, Reason: "mypy stops at a syntax error, so its other errors are unknown until that is fixed"}}
	v.Unchecked = func(lang.Problem) bool { return true }
	return v, nil
}

// lastRun is a file whose modification time is the start of the latest run that reached its end.
func lastRun(home string) string { return filepath.Join(home, "last-run") }

func (m *mypy) command(ctx context.Context, e *engine, home string) (proc.Spec, error) {
	cache := filepath.Join(home, "cache")
	var since time.Time
	if info, err := os.Stat(lastRun(home)); err == nil {
		since = info.ModTime()
	} else if err := os.RemoveAll(cache); err != nil {
		return proc.Spec{}, err
	}
	shadows, err := writeShadowFiles(e, filepath.Join(home, "shadows"), since)
	if err != nil {
		return proc.Spec{}, err
	}
	plan, err := json.Marshal(slices.Concat(mypyFlags, []string{"--cache-dir", cache}, shadows, m.arguments(e)))
	helper, planFile := filepath.Join(home, "sextant_mypy.py"), filepath.Join(home, "arguments.json")
	err = errors.Join(err, os.WriteFile(helper, mypyHelper, 0o600), os.WriteFile(planFile, plan, 0o600))
	spec := command(ctx, e.Engine, m.interpreter, helper, planFile)
	spec.Dir = m.dir
	spec.Env = append(spec.Env, "PYTHONIOENCODING=utf-8")
	return spec, err
}

// clockSlack covers the coarsest clock of a common file system.
const clockSlack = 2 * time.Second

// writeShadowFiles returns the arguments that give mypy the overlay, and that make it read each file that has been
// written since a time.
//
// mypy trusts its cache for a file that has the same size and the same second as before. It takes both from a shadow
// file, so a copy with a time of its own is compared by content. That content is the real file's, so an overlay must
// differ from it in size.
func writeShadowFiles(e *engine, folder string, since time.Time) ([]string, error) {
	if err := errors.Join(os.RemoveAll(folder), os.MkdirAll(folder, 0o700)); err != nil {
		return nil, err
	}
	var args []string
	for i, path := range e.Sources() {
		stamp := watch.StampOf(path)
		content, isOverlaid := e.Options.Disk.Overlaid(path)
		switch written := time.Unix(0, max(stamp.ModTime, stamp.ChangeTime)); {
		case isOverlaid && int64(len(content)) == stamp.Size:
			content = append(slices.Clone(content), '\n')
		case isOverlaid:
		case since.IsZero() || written.Before(since.Add(-clockSlack)):
			continue
		default:
			var err error
			if content, err = os.ReadFile(path); err != nil {
				continue // It has just been deleted, so this answer is not used.
			}
		}
		shadow := filepath.Join(folder, strconv.Itoa(i)+filepath.Ext(path))
		ownTime := time.Unix(1+rand.Int64N(1<<30), 0) //nolint:gosec // It need only differ from the last.
		if err := errors.Join(os.WriteFile(shadow, content, 0o600), os.Chtimes(shadow, ownTime, ownTime)); err != nil {
			return nil, err
		}
		args = append(args, "--shadow-file", path, shadow)
	}
	return args, nil
}

// mypyLine matches the path, the line, the column, the kind, the message and the code.
var mypyLine = regexp.MustCompile(`^(.+?)(?::(\d+))?(?::(\d+))?(?::\d+:\d+)?: (error|note): (.*?)(?:  \[([\w-]+)\])?\r?\n?$`)

// parseMypyReport returns the errors. Each has the notes that follow it at the same place.
func parseMypyReport(disk *text.Disk, report string) []lang.Problem {
	var problems []lang.Problem
	place := ""
	for row := range strings.Lines(report) {
		found := mypyLine.FindStringSubmatch(row)
		switch {
		case found == nil:
		case found[4] == "error":
			place = found[1] + found[2]
			problem := lang.Problem{Path: filepath.Clean(found[1]), Message: found[5], Code: found[6]}
			problem.At = mypyPosition(disk, problem.Path, found[2], found[3])
			problems = append(problems, problem)
		case found[1]+found[2] == place && !strings.HasPrefix(found[5], "See http"):
			problems[len(problems)-1].Message += "\n" + found[5]
		}
	}
	return problems
}

// mypyPosition converts a column that counts bytes. Either number may be missing.
func mypyPosition(disk *text.Disk, path, line, column string) text.Position {
	lineNumber, _ := strconv.Atoi(line)
	byteColumn, _ := strconv.Atoi(column)
	at := text.Position{Line: max(lineNumber, 1), Column: 1}
	if document, err := disk.ReadFile(path, ""); err == nil && at.Line <= document.LineCount() && byteColumn > 0 {
		written := document.Line(at.Line)
		at.Column += len([]rune(written[:min(byteColumn-1, len(written))]))
	}
	return at
}
