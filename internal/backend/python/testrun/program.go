package testrun

import (
	"cmp"
	"context"
	"errors"

	"sextant/internal/dap"
	"sextant/internal/debug/adapter"
	"sextant/internal/lang"
	"sextant/internal/proc"
)

// ProgramJob plans a run of a script, or else of a module.
func (project Project) ProgramJob(script, module string, request lang.ProgramRequest) (lang.Job, error) {
	p := plan{Mode: request.Mode, Root: project.Root, Framework: "program", Script: script, Module: module}
	p.Args = append([]string{}, request.Template.Args...)
	return func(ctx context.Context, monitor lang.Monitor) (err error) {
		if p.Tool, err = project.toolFor(ctx, p.Mode); err != nil {
			return err
		}
		j := &job{Project: project, monitor: monitor, template: request.Template}
		start := func(ctx context.Context, p plan) error {
			spec, err := j.command(ctx, cmp.Or(j.template.Dir, project.Root), p)
			if err != nil {
				return err
			}
			monitor.Launched()
			return proc.Stream(ctx, spec, monitor.Stdout(), monitor.Stderr())
		}
		if p.Mode == lang.DebugMode {
			return j.debug(ctx, p, start)
		}
		return start(ctx, p)
	}, project.requirePython()
}

// AttachJob plans a session with the adapter of a process that was started with debugpy --listen.
func AttachJob(address string) lang.Job {
	return func(ctx context.Context, monitor lang.Monitor) error {
		connection, err := adapter.Dial(ctx, address)
		if err != nil {
			return err
		}
		hidden := map[string]string{"all": "hide", "protected": "inline"}
		arguments := map[string]any{"justMyCode": false, "subProcess": false, "variablePresentation": hidden}
		greeting, cancel := context.WithTimeout(ctx, adapter.GreetingTimeout)
		defer cancel()
		stopWaiting := context.AfterFunc(greeting, func() { _ = connection.Close() })
		session, err := adapter.Connect(ctx, connection, adapter.Options{Name: "debugpy", Request: "attach", Arguments: arguments})
		if !stopWaiting() || err != nil {
			return adapter.NotADebuggee(address, "debugpy", cmp.Or(err, greeting.Err()))
		}
		defer session.Close()
		defer func() {
			// It would stay suspended for a client that merely goes away.
			parting, cancel := context.WithTimeout(context.WithoutCancel(ctx), adapter.GreetingTimeout)
			defer cancel()
			_ = session.Call(parting, "disconnect", map[string]bool{"terminateDebuggee": false}, nil) // It may have ended.
		}()
		if err := monitor.Debug(ctx, attached{debugpy{session}, monitor}); !errors.Is(err, dap.ErrClosed) {
			return err
		}
		return nil
	}
}

// attached is a debuggee without our helpers, so debugpy shows its values.
type attached struct {
	debugpy
	monitor lang.Monitor
}

func (a attached) Begin(ctx context.Context) error {
	defer a.monitor.Launched()
	return a.debugpy.Begin(ctx)
}

func (a attached) Variables(ctx context.Context, frame lang.Frame) ([]lang.Value, error) {
	return a.Debugger.Variables(ctx, frame)
}

func (a attached) Evaluate(ctx context.Context, frame lang.Frame, expression string) (lang.Value, error) {
	return a.Debugger.Evaluate(ctx, frame, expression)
}
