package run

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"go.uber.org/goleak"

	"sextant/internal/engines"
	"sextant/internal/fault"
	"sextant/internal/lang"
	"sextant/internal/text"
	"sextant/internal/watch"
	"sextant/internal/workspace"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// A scripted engine runs whatever job a test gives it. The feature suite has the real ones.
type scripted struct {
	lang.Engine
	lang.Tester
	root string
	job  *lang.Job
}

func (scripted) Sync(context.Context, []watch.Change) (bool, error) { return false, nil }
func (scripted) LoadGaps() []lang.Gap                               { return nil }
func (scripted) Done() <-chan struct{}                              { return nil }
func (scripted) Err() error                                         { return nil }
func (scripted) Close()                                             {}

func (s scripted) Tests(context.Context) ([]lang.Test, []lang.Gap, error) {
	return []lang.Test{{ID: "a.one", Path: filepath.Join(s.root, "a.fake"), Line: 1}}, nil, nil
}

func (s scripted) TestJob(context.Context, lang.TestRequest) (lang.Job, error) { return *s.job, nil }

type rig struct {
	t         *testing.T
	workspace *workspace.Workspace
	project   *workspace.Project
	job       lang.Job
}

// newRig takes pairs of a path in the project and its content.
func newRig(t *testing.T, files ...string) *rig {
	home := text.Canonical(t.TempDir())
	root := filepath.Join(home, "shop")
	for pair := range slices.Chunk(append(files, "a.fake", ""), 2) {
		path := filepath.Join(root, pair[0])
		if errors.Join(os.MkdirAll(filepath.Dir(path), 0o750), os.WriteFile(path, []byte(pair[1]), 0o600)) != nil {
			t.Fatal("cannot write", path)
		}
	}
	r := &rig{t: t}
	language := lang.Language{
		Name:       "fake",
		Title:      "Fake",
		TestRunner: "runner",
		Extensions: []string{".fake"},
		Start: func(context.Context, lang.StartOptions) (lang.Engine, error) {
			return scripted{root: root, job: &r.job}, nil
		},
	}
	r.workspace = workspace.New(workspace.Options{
		Watch: watch.Scan,
		Languages: []lang.Language{
			language,
		},
		CacheDir:   filepath.Join(home, "cache"),
		JournalDir: filepath.Join(home, "journal"),
		Log:        slog.New(slog.DiscardHandler),
		Engines:    engines.NewManager(engines.Options{Dir: filepath.Join(home, "engines")}),
	})
	t.Cleanup(r.workspace.Close)
	r.workspace.Configure(workspace.Config{Projects: []string{root}})
	r.project = r.workspace.Projects()[0]
	return r
}

// withRig runs a test on a fake clock that advances whenever all goroutines are blocked.
func withRig(t *testing.T, test func(*testing.T, *rig)) {
	synctest.Test(t, func(t *testing.T) { test(t, newRig(t)) })
}

func (r *rig) run(job lang.Job) Report {
	r.t.Helper()
	r.job = job
	ctx, cancel := context.WithTimeout(r.t.Context(), 30*time.Second)
	defer cancel()
	report, err := Tests(ctx, r.project, Request{Mode: lang.DebugMode, Limit: time.Minute})
	if err != nil {
		r.t.Fatal(err)
	}
	return report
}

func (r *rig) want(run *Run, status Status, reason string) {
	r.t.Helper()
	synctest.Wait()
	if report, err := run.Report(r.t.Context()); report.Status != status || !strings.Contains(report.Reason, reason) || err != nil {
		r.t.Errorf("it is %s, %q, %v; want %s, %q", report.Status, report.Reason, err, status, reason)
	}
}

func endless(ctx context.Context, monitor lang.Monitor) error {
	monitor.Started("a.one")
	monitor.Started("a.one/inner")
	<-ctx.Done()
	return ctx.Err()
}

// stopped is a debuggee that stops at once, and after a step runs for ever.
type stopped struct {
	lang.Debugger
	stops chan lang.Stop
}

func (s stopped) Begin(context.Context) error {
	s.stops <- lang.Stop{Thread: 1, Reason: "exception"}
	return nil
}
func (s stopped) Stops() <-chan lang.Stop                         { return s.stops }
func (stopped) Step(context.Context, int, lang.Step) error        { return nil }
func (stopped) Frames(context.Context, int) ([]lang.Frame, error) { return []lang.Frame{{}}, nil }
func (stopped) Variables(context.Context, lang.Frame) ([]lang.Value, error) {
	return nil, errors.New("no luck")
}

func debugging(ctx context.Context, monitor lang.Monitor) error {
	return monitor.Debug(ctx, stopped{stops: make(chan lang.Stop, 1)})
}

func TestADebuggeeIsEndedOnlyOnceItHasBeenLeftAlone(t *testing.T) {
	withRig(t, func(t *testing.T, r *rig) {
		report := r.run(debugging)
		if report.Stop == nil || len(report.Gaps) != 1 || !strings.Contains(report.Gaps[0].Reason, "no luck") {
			t.Errorf("want a stop, with a gap for its variables; got %+v", report)
		}
		for range 3 {
			<-time.After(suspensionLimit - time.Second)
			r.want(report.Run, Suspended, "")
		}
		<-time.After(suspensionLimit + time.Second)
		r.want(report.Run, Terminated, "left suspended for 15 minutes")
	})
}

func TestTimeSpentSuspendedDoesNotCountTowardsTheLimit(t *testing.T) {
	withRig(t, func(t *testing.T, r *rig) {
		run := r.run(debugging).Run
		<-time.After(10 * time.Minute)
		report, err := run.Step(t.Context(), run.Session(), 0, lang.Resume, 50*time.Second)
		if report.Status != Running || report.Elapsed != 50*time.Second || err != nil {
			t.Errorf("the step gave %+v, %v", report, err)
		}
		<-time.After(11 * time.Second)
		r.want(run, TimedOut, "limit of 60 s")
	})
}

func TestARunThatTimesOutBlamesTheInnermostTest(t *testing.T) {
	withRig(t, func(t *testing.T, r *rig) {
		report, err := r.run(endless).Run.Wait(t.Context())
		onlyInnerFailed := len(report.Failures) == 1 && report.Failures[0].Test == "a.one/inner"
		if report.Status != TimedOut || report.Counts[lang.Errored] != 2 || !onlyInnerFailed || err != nil {
			t.Errorf("got %+v, %v", report, err)
		}
	})
}

func TestARunEndsWithTheEnginesAndWithTheCallThatIsCancelled(t *testing.T) {
	withRig(t, func(t *testing.T, r *rig) {
		run := r.run(endless).Run
		r.workspace.StopEngines()
		r.want(run, Terminated, "turned off")
		if r.project.Status().Runs != 0 {
			t.Error("the project is still busy")
		}

		ctx, cancel := context.WithCancel(t.Context())
		time.AfterFunc(time.Second, cancel)
		report, _ := Tests(ctx, r.project, Request{})
		r.want(report.Run, Terminated, "cancelled")
	})
}

func TestAJobThatBreaksOffNeverPasses(t *testing.T) {
	withRig(t, func(t *testing.T, r *rig) {
		report := r.run(func(_ context.Context, monitor lang.Monitor) error {
			monitor.Finished(lang.TestResult{Test: "a.one", Outcome: lang.Passed})
			return errors.New("it crashed")
		})
		if report.Status != Failed || report.Failures[0].Test != "runner" || report.Failures[0].Message != "it crashed" {
			t.Errorf("got %+v", report)
		}
		for code, job := range map[fault.Code]lang.Job{
			fault.NotFound: func(context.Context, lang.Monitor) error { return nil },
			fault.Internal: func(context.Context, lang.Monitor) error { panic("a bug") },
		} {
			r.job = job
			if _, err := Tests(t.Context(), r.project, Request{}); !fault.Is(err, code) || len(All(r.project)) != 1 {
				t.Errorf("got %v, with %d runs; want %s", err, len(All(r.project)), code)
			}
		}
	})
}

func TestWhatARunKeepsIsBounded(t *testing.T) {
	withRig(t, func(t *testing.T, r *rig) {
		const failures = 2000
		megabyte := bytes.Repeat([]byte("x"), 1<<20)
		report := r.run(func(_ context.Context, monitor lang.Monitor) error {
			fmt.Fprint(monitor.Stdout(), "first")
			for range 1 << 10 {
				_, _ = monitor.Stdout().Write(megabyte)
			}
			fmt.Fprint(monitor.Stdout(), "last")
			for n := range failures {
				monitor.Finished(lang.TestResult{
					Test: fmt.Sprint("a.one/", n), Outcome: lang.Failed, Message: "no",
					Output: string(megabyte[:2*maxDetail]),
				})
			}
			return nil
		})
		stdout, _ := report.Run.Console()
		if len(stdout) > consoleLimit || !strings.HasPrefix(stdout, "first") || !strings.HasSuffix(stdout, "last") {
			t.Errorf("the console has %d bytes", len(stdout))
		}
		kept := report.Run.detailBytes[true]
		allCounted := report.Counts[lang.Failed] == failures && len(report.Failures) == failures
		if !allCounted || kept > maxDetails+2*maxDetail {
			t.Errorf("%d failures take %d bytes", len(report.Failures), kept)
		}
		for range 2 * keptRuns {
			r.run(func(context.Context, lang.Monitor) error { return errors.New("it crashed") })
		}
		if _, err := Find(r.workspace, report.Run.ID); len(All(r.project)) != keptRuns || !fault.Is(err, fault.NotFound) {
			t.Errorf("%d runs are kept, and the first gives %v", len(All(r.project)), err)
		}
	})
}

func TestATraceKeepsBothEndsOfTheProjectsFrames(t *testing.T) {
	root := text.Canonical(t.TempDir())
	frames := []lang.Frame{
		{Function: "assert", Path: "Assert.java", Line: 9},
		{Function: "vendored", Path: filepath.Join(root, "v.go"), Library: true},
	}
	for n := range 20 {
		frames = append(frames, lang.Frame{Function: fmt.Sprint("f", n), Path: filepath.Join(root, "a.go"), Line: n + 1})
	}
	const want = "… 2 more\nf0 (a.go:1)\nf1 (a.go:2)\nf2 (a.go:3)\nf3 (a.go:4)\n" +
		"… 13 more\nf17 (a.go:18)\nf18 (a.go:19)\nf19 (a.go:20)"
	path, line, trace := fold(root, frames)
	if path != filepath.Join(root, "a.go") || line != 1 || trace != want {
		t.Errorf("got %s:%d\n%s", path, line, trace)
	}
	path, _, trace = fold(root, frames[:1])
	if path != "" || trace != "assert (Assert.java:9)" {
		t.Errorf("with no frame of the project, got %q, %q", path, trace)
	}
}
