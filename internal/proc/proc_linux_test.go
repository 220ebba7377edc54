package proc

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"go.uber.org/goleak"
)

// family starts a child in the group, one there with a cleared environment,
// and an orphaned daemon in a session of its own. With the shell, each prints
// its id once it is in that state.
const family = `
sh -c 'echo $$; exec sleep 300' &
env -i /bin/sh -c 'echo $$; exec sleep 300' &
(setsid sh -c 'echo $$; exec sleep 300' &)
echo $$
read -r line
`

const familySize = 4

func TestMain(m *testing.M) {
	if os.Getenv("PROC_TEST_PARENT") != "" {
		actAsParent()
	}
	goleak.VerifyTestMain(m)
}

// actAsParent stands in for Sextant: it starts a family, prints its ids and
// its watchdog's, and stays until it is killed.
func actAsParent() {
	p, err := Start(shell(family))
	if err != nil {
		panic(err)
	}
	fmt.Println(watchdogPID())
	_, _ = io.Copy(os.Stdout, p.Stdout)
	os.Exit(1)
}

func watchdogPID() int {
	guard.mu.Lock()
	defer guard.mu.Unlock()
	if guard.shell == nil {
		return 0
	}
	return guard.shell.Process.Pid
}

func shell(script string, args ...string) Spec {
	return Spec{Path: "sh", Args: append([]string{"-c", script, "sh"}, args...)}
}

func mustStart(t *testing.T, spec Spec) *Process {
	t.Helper()
	p, err := Start(spec)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(p.Kill)
	return p
}

func readLivePIDs(t *testing.T, from io.Reader, count int) []int {
	t.Helper()
	var pids []int
	for lines := bufio.NewScanner(from); len(pids) < count && lines.Scan(); {
		pid, err := strconv.Atoi(lines.Text())
		if err != nil || !Alive(pid) {
			t.Fatalf("%q is not a live process", lines.Text())
		}
		pids = append(pids, pid)
	}
	if len(pids) < count {
		t.Fatalf("got %d of %d process ids", len(pids), count)
	}
	return pids
}

func wantDead(t *testing.T, pids []int) {
	t.Helper()
	for _, pid := range pids {
		if Alive(pid) {
			t.Errorf("process %d is still alive", pid)
		}
	}
}

// await polls for a change in processes that are not ours to wait for.
func await(t *testing.T, what string, happened func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !happened(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

func TestKillEndsOneTreeWhole(t *testing.T) {
	p, other := mustStart(t, shell(family)), mustStart(t, shell(family))
	pids, otherPIDs := readLivePIDs(t, p.Stdout, familySize), readLivePIDs(t, other.Stdout, familySize)
	if p.Memory() < 100<<10 {
		t.Errorf("four processes hold %d bytes", p.Memory())
	}
	p.Kill()
	wantDead(t, pids)
	p.Kill()
	if p.Err() == nil || p.Memory() != 0 {
		t.Errorf("after Kill: Err = %v, Memory = %d", p.Err(), p.Memory())
	}
	for _, pid := range otherPIDs {
		if !Alive(pid) {
			t.Errorf("process %d of another tree was killed", pid)
		}
	}
}

func TestCPUTimeCountsLiveAndFinishedChildren(t *testing.T) {
	// The system ends the spinning child when it has used one second.
	p := mustStart(t, shell(`(ulimit -t 1; while :; do :; done); echo $$; read -r line
		sh -c 'while :; do :; done' & wait`))
	readLivePIDs(t, p.Stdout, 1)
	finished := p.CPUTime()
	if finished < 500*time.Millisecond || finished > 5*time.Second {
		t.Errorf("after a child that used one second, CPUTime = %v", finished)
	}
	if _, err := io.WriteString(p.Stdin, "go on\n"); err != nil {
		t.Fatal(err)
	}
	await(t, "the running child's time is counted", func() bool { return p.CPUTime() > finished+100*time.Millisecond })
	p.Kill()
	if p.CPUTime() != 0 {
		t.Errorf("after Kill, CPUTime = %v", p.CPUTime())
	}
}

func TestKillFollowsParentsWhenGroupAndTagAreGone(t *testing.T) {
	p := mustStart(t, shell(`setsid env -i /bin/sh -c 'echo $$; exec sleep 300' & wait`))
	pids := readLivePIDs(t, p.Stdout, 1)
	p.Kill()
	wantDead(t, pids)
}

func TestLeftoversGoWithTheChild(t *testing.T) {
	p := mustStart(t, shell(family))
	pids := readLivePIDs(t, p.Stdout, familySize)
	if _, err := io.WriteString(p.Stdin, "finish\n"); err != nil {
		t.Fatal(err)
	}
	<-p.Done()
	wantDead(t, pids)
	if p.Err() != nil {
		t.Errorf("Err = %v", p.Err())
	}
}

func TestNothingOutlivesSIGKILL(t *testing.T) {
	parent := exec.Command(os.Args[0])
	parent.Env = append(os.Environ(), "PROC_TEST_PARENT=1")
	parent.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	output, err := parent.StdoutPipe()
	if err != nil {
		t.Fatal(err)
	}
	if err := parent.Start(); err != nil {
		t.Fatal(err)
	}
	pids := readLivePIDs(t, output, familySize+1)
	if err := syscall.Kill(-parent.Process.Pid, syscall.SIGKILL); err != nil {
		t.Fatal(err)
	}
	_ = parent.Wait()
	await(t, "the family and the watchdog are gone", func() bool { return !slices.ContainsFunc(pids, Alive) })
}

func TestWatchdogIsReplacedAndDismissed(t *testing.T) {
	p := mustStart(t, shell("read -r line"))
	first := watchdogPID()
	if first == 0 {
		t.Fatal("no watchdog runs")
	}
	if err := syscall.Kill(first, syscall.SIGKILL); err != nil {
		t.Fatal(err)
	}
	await(t, "there is a new watchdog", func() bool { return watchdogPID() != first })
	second := watchdogPID()
	if !Alive(second) {
		t.Fatal("the watchdog was not replaced")
	}
	p.Kill()
	await(t, "the idle watchdog is gone", func() bool { return !Alive(second) })
}

func TestOutputSurvivesTheExit(t *testing.T) {
	p := mustStart(t, shell("echo last words; seq 1 100000 >&2; exit 3"))
	<-p.Done()
	if got, err := io.ReadAll(p.Stdout); string(got) != "last words\n" || err != nil {
		t.Errorf("stdout = %q, %v", got, err)
	}
	lines := strings.Split(p.StderrTail(), "\n")
	if len(lines) != tailLines || lines[tailLines-1] != "100000" {
		t.Errorf("tail = %q", lines)
	}
}

func TestOutputTakesFolderPathAndArgumentsAsGiven(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "café #1")
	if err := os.Mkdir(dir, 0o700); err != nil {
		t.Fatal(err)
	}
	script := "#!/bin/sh\nprintf '%s|%s|%s' \"$1\" \"$PWD\" \"$HOME\"\n"
	if err := os.WriteFile(filepath.Join(dir, "greet"), []byte(script), 0o700); err != nil {
		t.Fatal(err)
	}
	got, err := Output(t.Context(), Spec{Path: "greet", Args: []string{"$(id); *"}, Dir: dir, Env: []string{"PATH=" + dir}})
	if want := "$(id); *|" + dir + "|"; string(got) != want || err != nil {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}
}

func TestFailuresNameTheirCause(t *testing.T) {
	got, err := Output(t.Context(), shell("echo partial; echo no such module >&2; exit 3"))
	exit, ok := errors.AsType[*ExitError](err)
	if !ok || exit.Code != 3 || !strings.Contains(err.Error(), "no such module") || string(got) != "partial\n" {
		t.Errorf("got %q, %v", got, err)
	}
	if _, err := Start(Spec{Path: "no-such-program"}); !errors.Is(err, exec.ErrNotFound) {
		t.Errorf("missing program: %v", err)
	}
	_, err = Start(Spec{Path: "sh", Dir: filepath.Join(t.TempDir(), "gone")})
	if err == nil || !strings.Contains(err.Error(), "working folder") {
		t.Errorf("missing folder: %v", err)
	}
}

func TestLinesStreamsBothOutputs(t *testing.T) {
	var got []string
	err := Lines(t.Context(), shell(`printf '1%%\r2%%\n\nend'; echo warning >&2; exit 1`), func(line string) {
		got = append(got, line)
	})
	slices.Sort(got)
	if want := []string{"1%", "2%", "end", "warning"}; !slices.Equal(got, want) {
		t.Errorf("lines = %q, want %q", got, want)
	}
	if err == nil || !strings.Contains(err.Error(), "end") || !strings.Contains(err.Error(), "warning") {
		t.Errorf("err = %v", err)
	}
}

func TestCancellingKillsTheTree(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var pid int
	err := Lines(ctx, shell(`setsid sh -c 'echo $$; exec sleep 300' & wait`), func(line string) {
		pid, _ = strconv.Atoi(line)
		cancel()
	})
	if !errors.Is(err, context.Canceled) || pid == 0 {
		t.Fatalf("err = %v, pid = %d", err, pid)
	}
	wantDead(t, []int{pid})
}

func TestAPanicWhileOutputIsParsedStopsTheProgramAndIsReturned(t *testing.T) {
	for _, script := range []string{"echo a; exec sleep 1000", "echo a >&2; exec sleep 1000"} {
		err := Stream(t.Context(), Spec{Path: "sh", Args: []string{"-c", script}}, panickingWriter{}, panickingWriter{})
		if err == nil || !strings.Contains(err.Error(), "a bug") {
			t.Errorf("%s gave %v", script, err)
		}
	}
}

type panickingWriter struct{}

func (panickingWriter) Write([]byte) (int, error) { panic("a bug") }
