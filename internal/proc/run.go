package proc

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"sextant/internal/progress"
	"sextant/internal/safe"
)

// ExitError is the failure of a program that ran to its end.
type ExitError struct {
	// Program is the executable's file name.
	Program string
	// Code is the exit status, or -1 after a signal.
	Code int
	// Tail is the last lines of its error output.
	Tail string

	cause error
}

// Exited is the failure of a program that something else has started, such as a debugger. signal names the one
// that ended it, or is "".
func Exited(path string, code int, signal string) *ExitError {
	if signal != "" {
		return &ExitError{Program: filepath.Base(path), Code: -1, cause: errors.New("signal: " + signal)}
	}
	return &ExitError{Program: filepath.Base(path), Code: code, cause: fmt.Errorf("exit status %d", code)}
}

func (e *ExitError) Error() string {
	if e.Tail == "" {
		return fmt.Sprintf("%s failed (%v)", e.Program, e.cause)
	}
	return fmt.Sprintf("%s failed (%v): %s", e.Program, e.cause, e.Tail)
}

func (e *ExitError) Unwrap() error { return e.cause }

// Output runs the program to its end, with no input, and returns its stdout,
// also when it fails. A failure is an *ExitError. When ctx ends first, the tree
// is killed and the error wraps the context's.
func Output(ctx context.Context, spec Spec) ([]byte, error) {
	return Filter(ctx, spec, "")
}

// Filter is Output for a program that reads input.
func Filter(ctx context.Context, spec Spec, input string) ([]byte, error) {
	var stdout bytes.Buffer
	err := run(ctx, spec, strings.NewReader(input), &stdout, io.Discard)
	return stdout.Bytes(), err
}

// Lines is Output for a program whose progress matters. It passes each
// non-blank line of stdout and stderr to onLine, one call at a time, and the
// tail in its error covers both streams.
func Lines(ctx context.Context, spec Spec, onLine func(line string)) error {
	var (
		mu   sync.Mutex // keeps the two streams from calling onLine at once
		both tail
	)
	emit := func(line string) {
		mu.Lock()
		defer mu.Unlock()
		_, _ = both.Write([]byte(line + "\n"))
		onLine(line)
	}
	stdout := &lineWriter{emit: emit}
	stderr := &lineWriter{emit: emit}
	err := Stream(ctx, spec, stdout, stderr)
	stdout.flush()
	stderr.flush()
	if exit, ok := errors.AsType[*ExitError](err); ok {
		exit.Tail = both.String()
	}
	return err
}

// Stream is Output for a program whose output is not to be held. Each writer gets one call at a time.
func Stream(ctx context.Context, spec Spec, stdout, stderr io.Writer) error {
	return run(ctx, spec, strings.NewReader(""), stdout, stderr)
}

// Pipe is Stream for a program that reads input. Its caller ends that, at the latest after Pipe returns.
func Pipe(ctx context.Context, spec Spec, input io.Reader, stdout, stderr io.Writer) error {
	return run(ctx, spec, input, stdout, stderr)
}

// EachLine returns a writer that passes on each line that is not blank, and the function that passes on the rest.
func EachLine(onLine func(line string)) (writer io.Writer, flush func()) {
	lines := &lineWriter{emit: onLine}
	return lines, lines.flush
}

func run(ctx context.Context, spec Spec, input io.Reader, stdout, stderr io.Writer) error {
	name := filepath.Base(spec.Path)
	if err := ctx.Err(); err != nil {
		return fmt.Errorf("%s was not started: %w", name, err)
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	stdout = &guardedWriter{ctx: ctx, writer: stdout, fail: cancel}
	p, err := StartCopying(spec, &guardedWriter{ctx: ctx, writer: stderr, fail: cancel})
	if err != nil {
		return err
	}
	safe.Go(func() {
		_, _ = io.Copy(p.Stdin, input) // A program that stops reading says why itself.
		_ = p.Stdin.Close()
	})
	drained := make(chan struct{})
	safe.Go(func() {
		defer close(drained)
		_, _ = io.Copy(stdout, p.Stdout)
	})
	stop := context.AfterFunc(ctx, p.Kill)
	p.awaitReporting(ctx)
	killed := !stop()
	finishReading(p.stdout, drained)

	if panicked, ok := errors.AsType[*safe.PanicError](context.Cause(ctx)); ok {
		return panicked
	}
	switch {
	case p.Err() == nil:
		return nil
	case killed:
		return fmt.Errorf("%s was stopped: %w", name, ctx.Err())
	}
	failure := &ExitError{Program: name, Code: -1, Tail: p.StderrTail(), cause: p.Err()}
	if exit, ok := errors.AsType[*exec.ExitError](p.Err()); ok {
		failure.Code = exit.ExitCode()
	}
	return failure
}

// A build may compile for minutes and print nothing, so for a time its use of the processor counts as progress.
const (
	busyInterval  = 5 * time.Second
	maxSilentWork = 10 * time.Minute
)

// awaitReporting waits for the process to end, and reports steps while it works.
func (p *Process) awaitReporting(ctx context.Context) {
	defer progress.Step(ctx)
	var used time.Duration
	for range maxSilentWork / busyInterval {
		select {
		case <-p.Done():
			return
		case <-time.After(busyInterval):
		}
		now := p.CPUTime()
		if (now - used).Abs() > busyInterval/20 {
			progress.Step(ctx)
		}
		used = now
	}
	<-p.Done()
}

// A guardedWriter counts a program's output as progress. It reports the panic of a writer that parses it, and discards the rest.
type guardedWriter struct {
	ctx    context.Context
	writer io.Writer
	fail   func(error)
}

func (w *guardedWriter) Write(data []byte) (written int, err error) {
	progress.Step(w.ctx)
	panicked := safe.Call(func() error {
		written, err = w.writer.Write(data)
		return nil
	})
	if panicked != nil {
		w.writer = io.Discard
		w.fail(panicked)
		return len(data), nil
	}
	return written, err
}

// maxLine is where an endless line is broken, so that memory stays flat.
const maxLine = 64 << 10

// lineWriter cuts a stream into lines. A lone carriage return ends a line too,
// since that is how progress bars redraw.
type lineWriter struct {
	emit    func(line string)
	pending []byte
}

func (w *lineWriter) Write(data []byte) (int, error) {
	for rest := data; len(rest) > 0; {
		part := rest[:min(len(rest), maxLine-len(w.pending))]
		for _, terminator := range []byte("\n\r") {
			if end := bytes.IndexByte(part, terminator); end >= 0 {
				part = part[:end]
			}
		}
		w.pending = append(w.pending, part...)
		rest = rest[len(part):]
		if len(w.pending) == maxLine {
			w.flush()
		} else if len(rest) > 0 {
			w.flush()
			rest = rest[1:]
		}
	}
	return len(data), nil
}

func (w *lineWriter) flush() {
	if line := string(w.pending); strings.TrimSpace(line) != "" {
		w.emit(line)
	}
	w.pending = w.pending[:0]
}
