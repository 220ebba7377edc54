package testrun

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"sextant/internal/debug/adapter"
	"sextant/internal/fault"
	"sextant/internal/lang"
	"sextant/internal/proc"
	"sextant/internal/safe"
)

// debug runs each package's tests under a Delve of its own, once all of them have compiled.
func (r *testRun) debug(ctx context.Context, i Invocation, prefix string) error {
	dlv, err := r.project.Engines.Ensure(ctx, r.project.Delve)
	if err != nil {
		return err
	}
	binary := func(n int) string { return fmt.Sprint(prefix, "-", n, ".exe") }
	for n, dir := range i.Dirs {
		flags := append([]string{"test", "-c", "-o", binary(n)}, debugFlags(i.Build)...)
		built, err := compile(ctx, r.monitor, i.Build, r.command(i.Build, flags, dir))
		if !built {
			r.buildFailed = err == nil
			return err
		}
	}
	for n, dir := range i.Dirs {
		args := []string{"-test.v=test2json", "-test.paniconexit0"}
		if i.Pattern != "" {
			args = append(args, "-test.run="+i.Pattern)
		}
		spec := r.command(i.Build, nil)
		spec.Path = dlv.Path
		spec.Dir = cmp.Or(r.Template.Dir, dir)
		spec.Args = slices.Concat([]string{binary(n), "--"}, args, r.Template.Args)
		if err := r.debugPackage(ctx, i.Build, dir, spec); err != nil {
			return err
		}
	}
	return nil
}

// debugFlags turn optimizations off only for the project: the libraries would take a minute, and stay in the cache as they are.
func debugFlags(b Build) (flags []string) {
	for pattern := range strings.SplitSeq(b.ImportPatterns, ",") {
		flags = append(flags, "-gcflags="+pattern+"=-N -l")
	}
	return append(flags, "-trimpath=false")
}

// debugPackage has test2json read what the debuggee prints, which shares Delve's streams.
func (r *testRun) debugPackage(ctx context.Context, b Build, dir string, spec proc.Spec) error {
	importPath := r.project.ImportPath(dir)
	events := &testEvents{run: r, log: &buildLog{}, onBuildFailure: func() {}}
	reader, writer := io.Pipe()
	converted := safe.Start(func() error {
		defer reader.Close() //nolint:errcheck // So that Delve's output is not held up if this fails.
		lines, flush := proc.EachLine(events.parseLine)
		defer flush()
		return proc.Pipe(ctx, b.Command("tool", "test2json", "-p", importPath), reader, lines, r.monitor.Stderr())
	})
	err := r.runDelve(ctx, spec, writer, writer)
	if _, failed := errors.AsType[*proc.ExitError](err); failed {
		err = nil // The events say why.
	}
	_ = writer.Close()
	err = cmp.Or(err, <-converted)
	if err == nil && !events.ended {
		events.endPackage(importPath, true)
	}
	return err
}

// runDelve takes a spec whose arguments are the debuggee's command line. It returns a *proc.ExitError if that fails.
func (r *testRun) runDelve(ctx context.Context, spec proc.Spec, stdout, stderr io.Writer) error {
	// Only the user can reach the socket. Its path must be short.
	socket := filepath.Join(r.monitor.Scratch(), "dlv")
	_ = os.Remove(socket) // The last package's may be left.
	flags := []string{"exec", "--headless", "--accept-multiclient", "--check-go-version=false", "--listen=unix:" + socket}
	spec.Args = append(flags, spec.Args...)
	running, stop := context.WithCancel(ctx)
	listening, ended := make(chan struct{}), make(chan struct{})
	var exit error
	safe.Go(func() {
		defer close(ended)
		exit = proc.Stream(running, spec, &firstLineSkipper{stdout, listening}, stderr)
	})
	defer func() {
		stop()
		<-ended
	}()
	select {
	case <-listening:
	case <-ended:
	}
	connection, err := net.Dial("unix", socket)
	var session *adapter.Debugger
	if err == nil {
		attach := map[string]any{"mode": "remote", "hideSystemGoroutines": true, "stackTraceDepth": lang.MaxFrames}
		options := adapter.Options{Name: "go", Request: "attach", Arguments: attach, Expand: expand}
		session, err = adapter.Connect(ctx, connection, options)
	}
	if err != nil {
		stop()
		<-ended
		if exit == nil || errors.Is(exit, context.Canceled) {
			exit = err
		}
		return fault.New(fault.EngineFailed, "Delve cannot debug it: %v", exit).
			WithHint("The system must allow Delve to trace its child process. Run `sextant doctor` to check the installation.")
	}
	defer session.Close()
	debuggee := &delve{Debugger: session, socket: socket}
	if err := r.monitor.Debug(ctx, debuggee); err != nil {
		return err
	}
	return debuggee.exit(ctx)
}

var exitStatus = regexp.MustCompile(`has exited with status (-?\d+)`)

// exit returns a *proc.ExitError if the debuggee has failed. Delve tells its status only in the words of an error.
func (d *delve) exit(ctx context.Context) error {
	client, release, err := d.dial(ctx)
	if err != nil {
		return err
	}
	defer release()
	err = client.Call("RPCServer.State", struct{ NonBlocking bool }{true}, new(any))
	status := exitStatus.FindStringSubmatch(fmt.Sprint(err))
	if status == nil {
		return cmp.Or(ctx.Err(), err, errors.New("the debugger has left it before its end"))
	}
	if code, _ := strconv.Atoi(status[1]); code != 0 { // The pattern has only digits.
		return &proc.ExitError{Code: code}
	}
	return nil
}

// firstLineSkipper drops the line with which Delve says that it listens, and closes a channel in its place.
type firstLineSkipper struct {
	rest io.Writer
	seen chan struct{}
}

func (w *firstLineSkipper) Write(data []byte) (int, error) {
	rest := data
	if w.seen != nil {
		var whole bool
		_, rest, whole = bytes.Cut(data, []byte("\n"))
		if whole {
			close(w.seen)
			w.seen = nil
		}
	}
	_, err := w.rest.Write(rest)
	return len(data), err
}
