package engines

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"sextant/internal/fault"
	"sextant/internal/progress"
	"sextant/internal/safe"
)

// install is one install in progress, shared by all who ask for it.
type install struct {
	cancel context.CancelFunc
	done   chan struct{}
	found  Found // set before done is closed
	err    error // likewise

	// Manager.mu guards these.
	progress  string
	listeners map[*listener]bool
}

// listener is a caller who waits for an install.
type listener struct {
	report func(message string)
	step   func()
}

// Install puts the pinned version of the program in Sextant's own folder,
// unless it is there already, and returns that copy. For a PreferExisting
// program any usable copy will do, as it will where no recipe can be followed.
//
// Callers share one install, which is cancelled when the last of them leaves.
func (m *Manager) Install(ctx context.Context, p Program) (Found, error) {
	p = p.resolved(ctx, m)
	if p.PreferExisting {
		if found, err := m.Find(ctx, p); err == nil {
			return found, nil
		}
	}
	if found, ok := m.installed(ctx, p); ok {
		return found, nil
	}
	if m.newJob(ctx, p).obstacle(ctx) != nil {
		return m.Find(ctx, p)
	}
	me := &listener{
		report: func(message string) { progress.Report(ctx, "%s", message) },
		step:   func() { progress.Step(ctx) },
	}
	for ctx.Err() == nil {
		running := m.join(p, me)
		select {
		case <-running.done:
			// If the others cancelled it just before we joined, we start again.
			if !errors.Is(running.err, context.Canceled) {
				return running.found, running.err
			}
		case <-ctx.Done():
			m.leave(running, me)
		}
	}
	return Found{}, fmt.Errorf("installing %s: %w", p.Title, ctx.Err())
}

func (m *Manager) join(p Program, me *listener) *install {
	m.mu.Lock()
	running := m.installs[p.key()]
	if running == nil {
		ctx, cancel := context.WithCancel(context.Background())
		running = &install{cancel: cancel, done: make(chan struct{}), listeners: map[*listener]bool{}}
		m.installs[p.key()] = running
		safe.Go(func() { m.carryOut(ctx, p, running) })
	}
	running.listeners[me] = true
	sofar := running.progress
	m.mu.Unlock()
	if sofar != "" {
		me.report(sofar)
	}
	return running
}

// leave makes the last listener wait for the clean-up, since its process may be
// about to exit.
func (m *Manager) leave(running *install, me *listener) {
	m.mu.Lock()
	delete(running.listeners, me)
	last := len(running.listeners) == 0
	if last {
		running.cancel()
	}
	m.mu.Unlock()
	if last {
		<-running.done
	}
}

func (m *Manager) carryOut(ctx context.Context, p Program, running *install) {
	defer close(running.done)
	defer running.cancel()
	ctx = progress.With(ctx, func(message string) { m.publish(running, message) })
	ctx = progress.WithSteps(ctx, func(string) {
		for _, l := range m.listenersOf(running) {
			l.step()
		}
	})
	running.err = safe.Call(func() (err error) {
		running.found, err = m.installLocked(ctx, p)
		return err
	})

	var failure error
	switch {
	case running.err == nil:
	case ctx.Err() != nil:
		running.err = ctx.Err()
		m.announce("Cancelled the install of %s.", p.Title)
	default:
		failure = fault.New(fault.EngineMissing, "%s %s could not be installed: %v", p.Title, p.Version, running.err).
			WithHint("Fix that and run `%s`. Otherwise: %s", p.installCommand(), p.manualInstall())
		running.err = failure
		m.options.Log.Error("an install failed", "program", p.Name, "error", failure)
		m.announce("Could not install %s %s.", p.Title, p.Version)
	}
	m.mu.Lock()
	delete(m.installs, p.key())
	m.failures[p.key()] = failure
	m.mu.Unlock()
	m.options.OnChange()
}

func (m *Manager) publish(running *install, message string) {
	m.mu.Lock()
	running.progress = message
	m.mu.Unlock()
	for _, l := range m.listenersOf(running) {
		l.report(message)
	}
	m.options.OnChange()
}

func (m *Manager) listenersOf(running *install) []*listener {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Collect(maps.Keys(running.listeners))
}

func (m *Manager) announce(format string, args ...any) {
	message := fmt.Sprintf(format, args...)
	m.options.Log.Info(message)
	m.options.OnInstall(message)
}
