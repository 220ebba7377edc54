// Package proc starts every child process of Sextant, and sees to it that
// neither a child nor anything that the child started outlives its use.
//
// A child and its descendants form a tree. The tree ends when the child exits,
// when it is killed, and when Sextant itself dies, however that happens.
package proc

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"sync"
	"time"

	"sextant/internal/safe"
)

// drainGrace bounds the wait for the rest of a dead tree's output. It only runs
// out when a process that escaped the tree still holds the pipe.
const drainGrace = 2 * time.Second

// Spec says what to run. Arguments stay text, also for a Windows batch file, which cmd.exe runs.
type Spec struct {
	// Path is the executable. A bare name is looked for on the PATH of Env.
	Path string
	// Args are the arguments that follow the program's name.
	Args []string
	// Dir is the working folder; empty means ours.
	Dir string
	// Env is the whole environment; nil means ours.
	Env []string
}

// Process is a running child. Two goroutines serve it, one that keeps the tail
// of stderr and one that waits for the exit; both end with the child.
type Process struct {
	// Stdin is closed when the process ends.
	Stdin io.WriteCloser
	// Stdout stays readable after the exit, up to the last byte written.
	Stdout io.Reader

	pid    int
	stdout *os.File
	stderr tail
	done   chan struct{}
	err    error // set before done is closed

	mu   sync.Mutex // guards tree
	tree *tree      // nil once the tree is dead, when its ids may be reused
}

// Start runs the program in a tree of its own.
func Start(spec Spec) (*Process, error) {
	return StartCopying(spec, io.Discard)
}

// StartCopying is Start with a second destination for stderr.
func StartCopying(spec Spec, stderrCopy io.Writer) (*Process, error) {
	cmd, err := command(spec)
	if err != nil {
		return nil, cannotStart(spec, err)
	}
	// The pipes are ours because exec closes its own in Wait, under the reader.
	ours, theirs, err := standardPipes()
	if err != nil {
		return nil, cannotStart(spec, err)
	}
	defer closeAll(theirs)
	cmd.Stdin = theirs[0]
	cmd.Stdout = theirs[1]
	cmd.Stderr = theirs[2]
	started, err := startTree(cmd)
	if err != nil {
		closeAll(ours)
		return nil, cannotStart(spec, err)
	}

	p := &Process{
		Stdin:  ours[0],
		Stdout: &closeAtEOF{file: ours[1]},
		pid:    cmd.Process.Pid,
		stdout: ours[1],
		done:   make(chan struct{}),
		tree:   started,
	}
	drained := make(chan struct{})
	safe.Go(func() {
		defer close(drained)
		_, _ = io.Copy(io.MultiWriter(&p.stderr, stderrCopy), ours[2])
	})
	safe.Go(func() {
		defer close(p.done)
		p.err = cmd.Wait()
		p.endTree()
		_ = p.Stdin.Close()
		finishReading(ours[2], drained)
	})
	return p, nil
}

// PID is the child's process id.
func (p *Process) PID() int { return p.pid }

// Done is closed once the child and all that it left behind are dead.
func (p *Process) Done() <-chan struct{} { return p.done }

// Err says how the process ended: nil while it runs and after exit status 0.
func (p *Process) Err() error {
	select {
	case <-p.done:
		return p.err
	default:
		return nil
	}
}

// StderrTail is the last lines that the tree wrote to stderr.
func (p *Process) StderrTail() string { return p.stderr.String() }

// Kill ends the whole tree and returns when it is dead. It may be called any
// number of times, also after the exit.
func (p *Process) Kill() {
	p.mu.Lock()
	if p.tree != nil {
		p.tree.kill()
	}
	p.mu.Unlock()
	<-p.done
}

// Memory is the resident size of the tree in bytes, or 0 once it has ended. On macOS it may be seconds old.
func (p *Process) Memory() int64 {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.tree == nil {
		return 0
	}
	return p.tree.memory()
}

// CPUTime is the processor time that the tree has used. Except on macOS, that includes members
// that have exited and were waited for. It is 0 once the tree has ended, and may
// drop when a member exits, so a caller should look for change, not growth.
func (p *Process) CPUTime() time.Duration {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.tree == nil {
		return 0
	}
	return p.tree.cpuTime()
}

func (p *Process) endTree() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.tree.kill()
	p.tree.release()
	p.tree = nil
}

func command(spec Spec) (*exec.Cmd, error) {
	env := slices.Clone(spec.Env)
	if env == nil {
		env = os.Environ()
	}
	path := spec.Path
	if filepath.Base(path) == path {
		var err error
		path, err = LookPath(path, env)
		if err != nil {
			return nil, err
		}
	}
	if spec.Dir != "" {
		// The system would blame a missing folder on the executable.
		if _, err := os.Stat(spec.Dir); err != nil {
			return nil, fmt.Errorf("its working folder is unusable: %w", err)
		}
		if dir, err := filepath.Abs(spec.Dir); err == nil && runtime.GOOS != "windows" {
			env = append(env, "PWD="+dir)
		}
	}
	cmd := exec.Command(path, spec.Args...)
	cmd.Dir, cmd.Env = spec.Dir, env
	return cmd, nil
}

func cannotStart(spec Spec, err error) error {
	return fmt.Errorf("cannot start %s: %w", spec.Path, err)
}

// standardPipes returns both ends of stdin, stdout and stderr, in that order.
func standardPipes() (ours, theirs []*os.File, err error) {
	for stream := range 3 {
		read, write, err := os.Pipe()
		if err != nil {
			closeAll(ours)
			closeAll(theirs)
			return nil, nil, err
		}
		if stream == 0 {
			read, write = write, read
		}
		ours, theirs = append(ours, read), append(theirs, write)
	}
	return ours, theirs, nil
}

func closeAll(files []*os.File) {
	for _, file := range files {
		_ = file.Close()
	}
}

// finishReading lets a pipe's reader reach the end, and then closes the pipe.
func finishReading(pipe *os.File, drained <-chan struct{}) {
	select {
	case <-drained:
	case <-time.After(drainGrace):
	}
	_ = pipe.Close()
	<-drained
}

// closeAtEOF gives a pipe's descriptor back as soon as it has been read out.
type closeAtEOF struct{ file *os.File }

func (r *closeAtEOF) Read(buffer []byte) (int, error) {
	n, err := r.file.Read(buffer)
	if errors.Is(err, io.EOF) || errors.Is(err, os.ErrClosed) {
		_ = r.file.Close()
		return n, io.EOF
	}
	return n, err
}
