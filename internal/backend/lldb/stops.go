package lldb

import (
	"context"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"sextant/internal/debug/adapter"
	"sextant/internal/lang"
)

// stopCommand does nothing. Its echo follows the events of one stop.
const stopCommand = "settings show target.input-path"

// breakpointHit matches the description of a stop. Its groups are the breakpoint's id, and that of one of its locations.
var breakpointHit = regexp.MustCompile(`^breakpoint (\d+)\.(\d+)`)

// A pass is one execution of a breakpoint's line by one thread. A line has several locations if it uses a macro, say.
type pass struct {
	stack     string
	locations map[string]bool
}

type passKey struct{ thread, breakpoint int }

// showPending passes the next stop on, and reports whether there is one. The caller holds mu.
func (d *debugger) showPending() bool {
	if len(d.pending) == 0 || d.ended {
		return false
	}
	select {
	case d.events <- d.pending[0]:
		d.pending = d.pending[1:]
	default: // One is waiting to be shown already.
	}
	return true
}

// forwardStops leaves out all but the first stop of each pass. It returns when the debuggee has ended, or ctx does.
func (d *debugger) forwardStops(ctx context.Context) {
	defer close(d.stops)
	passes := map[passKey]pass{}
	var shown passKey
	for event := range d.events {
		stop := adapter.StopOf(event)
		key := passKey{thread: event.ThreadId}
		match := breakpointHit.FindStringSubmatch(event.Description)
		if match != nil {
			key.breakpoint, _ = strconv.Atoi(match[1]) // They are digits.
		}
		d.mu.Lock()
		step, throwBreakpoint := d.lastStep, d.throwBreakpoint
		d.mu.Unlock()
		switch {
		case match == nil:
		case key.breakpoint == throwBreakpoint:
			stop = lang.Stop{Thread: event.ThreadId, Reason: "exception"}
		case d.continuesPass(ctx, passes, key, match[2]) && (step == lang.Resume || key == shown):
			if d.Step(ctx, event.ThreadId, step) == nil {
				continue
			}
		}
		shown = key
		select {
		case d.stops <- stop:
		case <-ctx.Done():
			return
		}
	}
}

// continuesPass records a hit, and reports whether it is at a further location of the line, in the same call.
func (d *debugger) continuesPass(ctx context.Context, passes map[passKey]pass, key passKey, location string) bool {
	// The names keep their hashes, which tell the instances of a generic function apart.
	frames, err := d.Debugger.Frames(ctx, key.thread)
	var stack strings.Builder
	for _, frame := range frames {
		fmt.Fprintln(&stack, frame.Function, frame.Line)
	}
	current := passes[key]
	continues := err == nil && current.locations != nil && current.stack == stack.String() && !current.locations[location]
	if !continues {
		current = pass{stack: stack.String(), locations: map[string]bool{}}
		passes[key] = current
	}
	current.locations[location] = true
	return continues
}

// Stops implements lang.Debugger.
func (d *debugger) Stops() <-chan lang.Stop { return d.stops }

// Step implements lang.Debugger. The debuggee resumes only after each of its stopped threads has been shown.
func (d *debugger) Step(ctx context.Context, thread int, step lang.Step) error {
	d.mu.Lock()
	d.lastStep = step
	shown := step == lang.Resume && d.showPending()
	if !shown {
		d.pending = nil
	}
	d.mu.Unlock()
	if shown {
		return nil
	}
	return d.Debugger.Step(ctx, thread, step)
}
