package testrun

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net"
	"sync"

	"sextant/internal/fault"
	"sextant/internal/lang"
	"sextant/internal/lsp"
	"sextant/internal/safe"
)

// withDebugger has each JVM connect to us, so that none listens, and debugs one after another.
func (r *testRun) withDebugger(ctx context.Context, tests func(context.Context, *jvmAgents) error) error {
	listener, err := net.Listen("tcp4", "127.0.0.1:0")
	if err != nil {
		return err
	}
	running, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	var sessions safe.Background
	sessions.Go(func() {
		for {
			debuggee, err := listener.Accept()
			if err != nil {
				return
			}
			if err := r.debug(running, debuggee, func() {}); err != nil && running.Err() == nil {
				stop(fault.New(fault.EngineFailed, "the Java debugger failed: %v", err).WithHint("Run the tests again."))
			}
		}
	})
	agent := "-agentlib:jdwp=transport=dt_socket,server=n,suspend=y,address=" + listener.Addr().String()
	err = tests(running, &jvmAgents{arguments: []string{agent}})
	if failure, ok := errors.AsType[*fault.Error](context.Cause(running)); ok {
		err = failure
	}
	_ = listener.Close()
	stop(nil)
	sessions.Wait()
	return err
}

// debug proxies a JVM to the server's debugger, which can only connect to a port. It calls onBegun once that has.
func (r *testRun) debug(ctx context.Context, debuggee net.Conn, onBegun func()) error {
	defer debuggee.Close() //nolint:errcheck // The session is over.
	proxy, err := net.Listen("tcp4", "127.0.0.1:0")
	if err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(ctx)
	var background safe.Background
	background.Go(func() {
		server, err := proxy.Accept()
		_ = proxy.Close()
		if err != nil {
			return
		}
		for _, pair := range [][2]net.Conn{{server, debuggee}, {debuggee, server}} {
			background.Go(func() {
				_, _ = io.Copy(pair[0], pair[1])
				_ = server.Close()
				_ = debuggee.Close()
			})
		}
	})
	address, _ := proxy.Addr().(*net.TCPAddr)
	d := &debugger{run: r, port: address.Port, stops: make(chan lang.Stop), session: ctx, background: &background, onBegun: onBegun}
	err = r.monitor.Debug(ctx, d)
	_ = proxy.Close()
	_ = debuggee.Close()
	cancel()
	background.Wait()
	r.Engine.EndExpressions(d.port)
	var closed bool
	_ = d.ask(context.WithoutCancel(ctx), "close", lsp.Object{}, &closed) // The server may have ended.
	return err
}

// A debugger speaks to Debuggee.java.
type debugger struct {
	run        *testRun
	port       int
	stops      chan lang.Stop
	session    context.Context
	background *safe.Background
	onBegun    func()

	mu sync.Mutex // Guards installed.
	// installed says of each file's breakpoints whether the JVM has their lines.
	installed map[string][]bool
}

type debugEvent struct {
	Stop      *lang.Stop
	Ended     bool
	Installed map[string][]bool
}

func (d *debugger) ask(ctx context.Context, action string, request lsp.Object, result any) error {
	request["port"], request["action"] = d.port, action
	return d.run.Engine.Debug(ctx, request, result)
}

func (d *debugger) askForEvent(ctx context.Context, action string, request lsp.Object) (event debugEvent, err error) {
	err = d.ask(ctx, action, request, &event)
	if err == nil {
		d.mu.Lock()
		defer d.mu.Unlock()
		d.installed = event.Installed
	}
	return event, err
}

func (d *debugger) SetBreakpoints(ctx context.Context, path string, breakpoints []lang.Breakpoint) error {
	lines := []lsp.Object{}
	for _, b := range breakpoints {
		class, err := d.run.Engine.ClassAt(ctx, path, b.Line)
		if err != nil {
			return err
		}
		if b.Condition != "" {
			if err := d.run.Engine.PrepareExpressions(ctx, d.port); err != nil {
				return err
			}
		}
		lines = append(lines, lsp.Object{"type": cmp.Or(class, "none"), "line": b.Line, "condition": b.Condition})
	}
	_, err := d.askForEvent(ctx, "breakpoints", lsp.Object{"file": path, "lines": lines})
	return err
}

func (d *debugger) Bindings(path string) (bindings []lang.Binding) {
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, installed := range d.installed[path] {
		bindings = append(bindings, lang.Binding{
			Verified: installed,
			Message:  "its class was not loaded, or the line has no code",
		})
	}
	return bindings
}

func (d *debugger) Begin(ctx context.Context) error {
	if err := d.ask(ctx, "begin", lsp.Object{}, new(bool)); err != nil {
		return err
	}
	d.onBegun()
	d.background.Go(func() {
		defer close(d.stops)
		for {
			event, err := d.askForEvent(d.session, "wait", lsp.Object{})
			if err != nil || event.Ended {
				return
			}
			if event.Stop != nil {
				select {
				case d.stops <- *event.Stop:
				case <-d.session.Done():
				}
			}
		}
	})
	return nil
}

// BreakOnExceptions implements lang.ExceptionDebugger.
func (d *debugger) BreakOnExceptions(ctx context.Context, thrown, uncaught bool) error {
	return d.ask(ctx, "exceptions", lsp.Object{"thrown": thrown, "uncaught": uncaught}, new(bool))
}

// Exception implements lang.ExceptionDebugger.
func (d *debugger) Exception(ctx context.Context, stop lang.Stop, _ lang.Frame) (exception lang.Exception, err error) {
	err = d.ask(ctx, "exception", lsp.Object{"thread": stop.Thread}, &exception)
	return exception, err
}

func (d *debugger) Stops() <-chan lang.Stop { return d.stops }

func (d *debugger) Threads(ctx context.Context) (threads []lang.Thread, err error) {
	err = d.ask(ctx, "threads", lsp.Object{}, &threads)
	return threads, err
}

// Frames gives each a handle that holds its thread and its index.
func (d *debugger) Frames(ctx context.Context, thread int) (frames []lang.Frame, err error) {
	var stack []struct {
		Function, Source string
		Line             int
	}
	err = d.ask(ctx, "frames", lsp.Object{"thread": thread}, &stack)
	for i, raw := range stack[:min(len(stack), lang.MaxFrames)] {
		frame := d.run.frame(raw.Function, raw.Source, raw.Line, nil)
		frame.Handle = thread*lang.MaxFrames + i
		frames = append(frames, frame)
	}
	return frames, err
}

func inFrame(frame lang.Frame, expression string) lsp.Object {
	return lsp.Object{"thread": frame.Handle / lang.MaxFrames, "frame": frame.Handle % lang.MaxFrames, "expression": expression}
}

func (d *debugger) Variables(ctx context.Context, frame lang.Frame) (values []lang.Value, err error) {
	err = d.ask(ctx, "variables", inFrame(frame, ""), &values)
	return values, err
}

func (d *debugger) Evaluate(ctx context.Context, frame lang.Frame, expression string) (value lang.Value, err error) {
	if err := d.run.Engine.PrepareExpressions(ctx, d.port); err != nil {
		return value, err
	}
	err = d.ask(ctx, "evaluate", inFrame(frame, expression), &value)
	return value, err
}

func (d *debugger) Step(ctx context.Context, thread int, step lang.Step) error {
	return d.ask(ctx, string(step), lsp.Object{"thread": thread}, new(bool))
}
