package app

import (
	"context"
	"encoding/json"
	"time"

	"sextant/app/control"
	"sextant/internal/fault"
	"sextant/server/token"
)

// Driver is what a command can ask of a controller, in this process or another.
// Folders must be absolute, as the other process has its own working folder.
type Driver interface {
	Status(ctx context.Context) (State, error)
	Token(ctx context.Context) (string, error)
	Regenerate(ctx context.Context, place token.Place) error
	AgentConfiguration(ctx context.Context, joining Joining) (string, error)
	ConnectAgent(ctx context.Context, joining Joining) (string, error)
	DisconnectAgent(ctx context.Context, joining Joining) (string, error)
	Trust(ctx context.Context, dir string) error
	Untrust(ctx context.Context, dir string) error
	Close()
}

// Connect returns the running instance's controller, or else one of our own.
func Connect(options Options) Driver {
	if _, running := control.Running(options.Folders.State); running {
		return Remote(options.Folders.State)
	}
	return Open(options)
}

// The operations of the control socket.
const (
	opStatus        = "status"
	opToken         = "token"
	opRegenerate    = "regenerate"
	opConfiguration = "agent-configuration"
	opConnect       = "connect"
	opDisconnect    = "disconnect"
	opTrust         = "trust"
	opUntrust       = "untrust"
	opRefresh       = "refresh"
	opDismissEdit   = "dismiss-edit"
	opRaise         = "raise"
	opRuns          = "runs"
	opStopRun       = "stop-run"
	opRepair        = "repair"
	opGuide         = "guide"
	opQuit          = "quit"
)

// answer is the instance's end of the control socket.
func (c *Controller) answer(ctx context.Context, operation, argument string) (any, error) {
	switch operation {
	case opStatus:
		return c.Status(ctx)
	case opToken:
		return c.Token(ctx)
	case opRegenerate:
		return nil, c.Regenerate(ctx, token.Place(argument))
	case opConfiguration:
		return aboutAgent(ctx, argument, c.AgentConfiguration)
	case opConnect:
		return aboutAgent(ctx, argument, c.ConnectAgent)
	case opDisconnect:
		return aboutAgent(ctx, argument, c.DisconnectAgent)
	case opTrust:
		return nil, c.Trust(ctx, argument)
	case opUntrust:
		return nil, c.Untrust(ctx, argument)
	case opDismissEdit:
		return nil, c.DismissEdit(ctx, argument)
	case opRefresh:
		c.RefreshEngines()
		c.retryMissing()
		return nil, nil
	case opRuns:
		return c.runs(), nil
	case opStopRun:
		return nil, c.StopRun(argument)
	case opRepair:
		return aboutAgent(ctx, argument, c.RepairAgent)
	case opGuide:
		var guidance Guidance
		if err := json.Unmarshal([]byte(argument), &guidance); err != nil {
			return nil, err
		}
		return nil, c.Guide(ctx, guidance)
	case opQuit:
		signal(c.quit)
		return nil, nil
	case opRaise:
		signal(c.raise)
		return nil, nil
	}
	return nil, fault.New(fault.Unsupported, "the running Sextant, version %s, does not know the request %q", Version, operation).
		WithHint("Restart it, so that it is the same version as this command.")
}

func aboutAgent(ctx context.Context, argument string, act func(context.Context, Joining) (string, error)) (string, error) {
	var joining Joining
	if err := json.Unmarshal([]byte(argument), &joining); err != nil {
		return "", err
	}
	return act(ctx, joining)
}

// Remote drives the instance whose state folder it names.
type Remote string

// remoteTimeout outlasts the instance's own waits, so that its reason comes through.
const remoteTimeout = 3 * keyringTimeout

func (r Remote) ask(ctx context.Context, operation, argument string, result any) error {
	ctx, cancel := context.WithTimeout(ctx, remoteTimeout)
	defer cancel()
	return control.Call(ctx, string(r), operation, argument, result)
}

// Status is [Controller.Status].
func (r Remote) Status(ctx context.Context) (state State, err error) {
	err = r.ask(ctx, opStatus, "", &state)
	return state, err
}

// Token is [Controller.Token].
func (r Remote) Token(ctx context.Context) (token string, err error) {
	err = r.ask(ctx, opToken, "", &token)
	return token, err
}

// Regenerate is [Controller.Regenerate].
func (r Remote) Regenerate(ctx context.Context, place token.Place) error {
	return r.ask(ctx, opRegenerate, string(place), nil)
}

func (r Remote) askAboutAgent(ctx context.Context, operation string, joining Joining) (said string, err error) {
	argument, _ := json.Marshal(joining) // It holds only strings and a flag.
	err = r.ask(ctx, operation, string(argument), &said)
	return said, err
}

// AgentConfiguration is [Controller.AgentConfiguration].
func (r Remote) AgentConfiguration(ctx context.Context, joining Joining) (string, error) {
	return r.askAboutAgent(ctx, opConfiguration, joining)
}

// ConnectAgent is [Controller.ConnectAgent].
func (r Remote) ConnectAgent(ctx context.Context, joining Joining) (string, error) {
	return r.askAboutAgent(ctx, opConnect, joining)
}

// DisconnectAgent is [Controller.DisconnectAgent].
func (r Remote) DisconnectAgent(ctx context.Context, joining Joining) (string, error) {
	return r.askAboutAgent(ctx, opDisconnect, joining)
}

// Trust is [Controller.Trust].
func (r Remote) Trust(ctx context.Context, dir string) error { return r.ask(ctx, opTrust, dir, nil) }

// Untrust is [Controller.Untrust].
func (r Remote) Untrust(ctx context.Context, dir string) error {
	return r.ask(ctx, opUntrust, dir, nil)
}

// Raise asks the tray app for its window.
func (r Remote) Raise(ctx context.Context) error { return r.ask(ctx, opRaise, "", nil) }

// Refresh tells the instance, if there is one, that an engine or the login item changed outside it. The next call would
// find out anyway, so it cannot fail.
func (r Remote) Refresh(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	_ = r.ask(ctx, opRefresh, "", nil)
}

// Close has nothing to release: each request has its own connection.
func (Remote) Close() {}
