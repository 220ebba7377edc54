package lldb

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"sextant/internal/debug/adapter"
	"sextant/internal/fault"
	"sextant/internal/lang"
	"sextant/internal/proc"
	"sextant/internal/safe"
)

// A Launch is one program to debug.
type Launch struct {
	// Adapter starts lldb-dap, itself or through another program. The debuggee inherits its environment and folder.
	Adapter proc.Spec
	Program string
	Args    []string
	// Stdout and Stderr get the debuggee's streams. They are written to concurrently.
	Stdout, Stderr io.Writer
	Dialect        Dialect
}

// A Dialect adapts LLDB to a language. The zero value is for C and C++.
type Dialect struct {
	// Commands run before the launch.
	Commands []string
	// PanicFunction is where each panic passes. Without one, exceptions are those of C++.
	PanicFunction string
	// PointersAreReferences shows a pointer as what it points to.
	PointersAreReferences bool
	// ExpressionHint follows the error of an expression.
	ExpressionHint string
}

// Quote makes text one argument of an LLDB command.
func Quote(text string) string {
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "`", "\\`").Replace(text) + `"`
}

// Run debugs the program to its end. It returns a *proc.ExitError if that fails.
func (l Launch) Run(ctx context.Context, monitor lang.Monitor) error {
	pipes, err := os.MkdirTemp(monitor.Scratch(), "lldb")
	if err != nil {
		return err
	}
	for name, to := range map[string]io.Writer{"output": l.Stdout, "error": l.Stderr} {
		finish, err := relay(filepath.Join(pipes, name), to)
		if err != nil {
			return err
		}
		defer finish()
	}
	// With no server to ask, LLDB downloads no symbols.
	l.Adapter.Env = append(slices.Clip(l.Adapter.Env), "DEBUGINFOD_URLS=")
	process, err := proc.Start(l.Adapter)
	if err != nil {
		return err
	}
	defer process.Kill()

	d := newDebugger(l.Dialect, monitor.Stderr())
	d.Debugger, err = adapter.Connect(ctx, connection{process.Stdout, process.Stdin, process}, adapter.Options{
		Name: "lldb-dap", Request: "launch", Arguments: l.arguments(pipes),
		OnEvent: d.notified, Expand: expand, EvaluateContext: "watch",
	})
	if err == nil {
		defer d.Close()
		session, end := context.WithCancel(ctx)
		defer end()
		safe.Go(func() { d.forwardStops(session) })
		err = monitor.Debug(ctx, d)
	}
	status, exited := d.exitStatus()
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case err != nil || !exited:
		process.Kill()
		return l.failure(err, process.StderrTail())
	case status.code != 0:
		return proc.Exited(l.Program, status.code, status.signal)
	}
	return nil
}

func (l Launch) arguments(pipes string) map[string]any {
	commands := slices.Concat([]string{
		"settings set symbols.enable-external-lookup false",
		"settings set target.preload-symbols false",
		"settings set target.experimental.use-DIL false",
		"settings set target.input-path " + os.DevNull,
		"settings set target.output-path " + filepath.Join(pipes, "output"),
		"settings set target.error-path " + filepath.Join(pipes, "error"),
		"lldb-dap repl-mode variable",
	}, l.Dialect.Commands)
	for i := range commands {
		commands[i] = "?" + commands[i] // It is echoed only if it fails.
	}
	return map[string]any{
		"program": l.Program, "args": append([]string{}, l.Args...), "disableASLR": false, "enableAutoVariableSummaries": true,
		"preRunCommands": commands, "stopCommands": []string{stopCommand},
	}
}

func (l Launch) failure(cause error, output string) error {
	if cause == nil {
		cause = errors.New("the debugger has exited before it")
	}
	detail := strings.TrimSpace(cause.Error() + "\n" + output)
	return fault.New(fault.EngineFailed, "lldb-dap cannot debug %s: %s", filepath.Base(l.Program), detail).
		WithHint("The system must allow LLDB to trace its child process. Run `sextant doctor` to check the installation.")
}

// A connection is the adapter's standard streams. Closing it ends the adapter and the debuggee.
type connection struct {
	io.Reader
	io.Writer
	process *proc.Process
}

func (c connection) Close() error {
	c.process.Kill()
	return nil
}
