package workspace

import (
	"context"
	"slices"
	"sync"
	"time"
)

// MaxEvents is how many events the lifecycle log keeps in memory.
const MaxEvents = 500

// Trigger is what caused an event.
type Trigger string

// The triggers.
const (
	ByCall         Trigger = "call"
	ByConnection   Trigger = "connection"
	ByAgent        Trigger = "manage_project"
	ByUser         Trigger = "user"
	BySettings     Trigger = "settings"
	ByIdleTime     Trigger = "idle"
	ByMemoryBudget Trigger = "memory"
	ByServerOff    Trigger = "server_off"
	ByEngine       Trigger = "engine"
	ByFolderGone   Trigger = "folder_gone"
)

// Event is an entry of the lifecycle log.
type Event struct {
	// Number counts from 1.
	Number int
	Time   time.Time
	Root   string
	// Kind is the state that the project entered, or what else happened to it.
	Kind    string
	Trigger Trigger
	Detail  string
}

type eventLog struct {
	mu     sync.Mutex // Guards the fields below. No other lock is taken under it.
	events []Event
	count  int
}

// Events returns the lifecycle log, the latest first.
func (w *Workspace) Events() []Event {
	w.log.mu.Lock()
	defer w.log.mu.Unlock()
	events := slices.Clone(w.log.events)
	slices.Reverse(events)
	return events
}

func (w *Workspace) record(root, kind string, trigger Trigger, detail string) {
	l := &w.log
	l.mu.Lock()
	l.count++
	l.events = append(l.events[max(len(l.events)+1-MaxEvents, 0):], Event{l.count, time.Now(), root, kind, trigger, detail})
	l.mu.Unlock()
	w.options.Log.Info("lifecycle", "project", root, "event", kind, "trigger", trigger, "detail", detail)
}

func (p *Project) record(kind string, trigger Trigger, detail string) {
	p.workspace.record(p.Root, kind, trigger, detail)
}

type triggerKey struct{}

// withTrigger names the cause of any waking that is done with the context.
func withTrigger(ctx context.Context, trigger Trigger) context.Context {
	return context.WithValue(ctx, triggerKey{}, trigger)
}

func triggerOf(ctx context.Context) Trigger {
	if trigger, named := ctx.Value(triggerKey{}).(Trigger); named {
		return trigger
	}
	return ByCall
}
