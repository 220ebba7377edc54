//go:build linux || darwin

package proc

import (
	"fmt"
	"io"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"syscall"

	"sextant/internal/safe"
)

// watchdogScript reads lines that each list our children's process groups. The
// kernel closes the pipe when we die, even by SIGKILL, and the script then
// kills the groups of the last line and every process tagged with $1.
const watchdogScript = `
trap '' HUP INT QUIT TERM
tag=$1
groups=
while read -r line; do groups=$line; done
for group in $groups; do kill -s KILL -- "-$group"; done
for pass in 1 2 3 4 5 6 7 8 9 10; do
	pids=$(` + listTaggedScript + `)
	[ -n "$pids" ] && kill -s KILL $pids
done
`

// guard is the one watchdog of this process.
var guard watchdog

// watchdog is a shell that runs for as long as we have children. A goroutine
// waits for it, to replace it should somebody kill it.
type watchdog struct {
	mu     sync.Mutex // guards the fields below
	groups []int
	shell  *exec.Cmd // nil while there is none
	input  io.Writer
}

// watch calls start, which gives a new process group, with the shell already
// running, so that there is no moment at which our death would go unnoticed.
func (w *watchdog) watch(start func() (group int, err error)) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.shell == nil {
		if err := w.launch(); err != nil {
			return fmt.Errorf("the watchdog that cleans up after it did not start: %w", err)
		}
	}
	group, err := start()
	if err == nil {
		w.groups = append(w.groups, group)
	}
	w.update()
	return err
}

// forget drops a dead group, whose id the system may give to a stranger.
func (w *watchdog) forget(group int) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if i := slices.Index(w.groups, group); i >= 0 {
		w.groups = slices.Delete(w.groups, i, i+1)
	}
	w.update()
}

// update tells the shell the groups, or dismisses it when there are none.
func (w *watchdog) update() {
	switch {
	case w.shell == nil:
	case len(w.groups) == 0:
		// Closing its input instead would set it on the next child's tag.
		_ = w.shell.Process.Kill()
		w.shell = nil
	default:
		_, _ = fmt.Fprintln(w.input, strings.Trim(fmt.Sprint(w.groups), "[]"))
	}
}

func (w *watchdog) launch() error {
	shell := exec.Command("/bin/sh", "-c", watchdogScript, "watchdog", tagName+"=")
	shell.Dir = "/"
	shell.Env = []string{"PATH=/usr/bin:/bin:/run/current-system/sw/bin", "LC_ALL=C"}
	// In a session of its own it survives whatever is sent to our group.
	shell.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	input, err := shell.StdinPipe()
	if err != nil {
		return err
	}
	if err := shell.Start(); err != nil {
		return err
	}
	w.shell, w.input = shell, input
	safe.Go(func() { w.replaceIfKilled(shell) })
	return nil
}

func (w *watchdog) replaceIfKilled(shell *exec.Cmd) {
	_ = shell.Wait()
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.shell != shell {
		return
	}
	w.shell = nil
	// A shell that exits by itself would do so again, in a tight loop.
	if !shell.ProcessState.Exited() && w.launch() == nil {
		w.update()
	}
}
