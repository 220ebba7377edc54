package lldb

import (
	"context"
	"encoding/json"
	"io"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"syscall"

	protocol "github.com/google/go-dap"

	"sextant/internal/debug/adapter"
	"sextant/internal/lang"
	"sextant/internal/text"
)

// A debugger is a session with lldb-dap.
type debugger struct {
	*adapter.Debugger
	dialect Dialect
	// console gets LLDB's own errors.
	console io.Writer
	// events go to forwardStops, which sends stops.
	events chan protocol.StoppedEventBody
	stops  chan lang.Stop

	mu sync.Mutex // Guards the fields below.
	// pending are the threads that stopped at the same moment as the one that is shown.
	pending  []protocol.StoppedEventBody
	lastStep lang.Step
	// breakpoints are the latest of each file.
	breakpoints map[string][]lang.Breakpoint
	// throwBreakpoint is the id of the breakpoint on exceptions, or 0.
	throwBreakpoint int
	// lastStop describes the latest stop.
	lastStop string
	status   *exitStatus
	ended    bool
}

type exitStatus struct {
	code int
	// signal names the one that has ended the debuggee, or is "".
	signal string
}

func newDebugger(dialect Dialect, console io.Writer) *debugger {
	return &debugger{
		dialect: dialect, console: console, lastStep: lang.Resume, breakpoints: map[string][]lang.Breakpoint{},
		events: make(chan protocol.StoppedEventBody, 1), stops: make(chan lang.Stop),
	}
}

var (
	complaint    = regexp.MustCompile(`(?i)\berror\b`)
	fatalSignals = map[syscall.Signal]string{
		syscall.SIGABRT: "SIGABRT", syscall.SIGBUS: "SIGBUS", syscall.SIGFPE: "SIGFPE", syscall.SIGILL: "SIGILL",
		syscall.SIGPIPE: "SIGPIPE", syscall.SIGSEGV: "SIGSEGV", syscall.SIGTERM: "SIGTERM",
	}
)

func (d *debugger) notified(name string, raw json.RawMessage) {
	var body struct {
		protocol.StoppedEventBody
		Output   string
		ExitCode int
	}
	_ = json.Unmarshal(raw, &body) // Some events have no body.
	d.mu.Lock()
	defer d.mu.Unlock()
	switch {
	case d.ended:
	case name == "stopped":
		d.lastStop = body.Description
		d.pending = append(d.pending, body.StoppedEventBody)
	case name == "output" && strings.Contains(body.Output, stopCommand):
		d.showPending()
	case name == "output" && complaint.MatchString(body.Output) && !strings.Contains(body.Output, "DW_"):
		// LLDB also complains of the DWARF that compilers write, about which a user can do nothing.
		_, _ = io.WriteString(d.console, body.Output)
	case name == "exited":
		d.status = &exitStatus{code: body.ExitCode}
		if signal := fatalSignals[syscall.Signal(body.ExitCode)]; strings.Contains(d.lastStop, signal) {
			d.status.signal = signal
		}
	case name == "terminated":
		d.ended = true
		close(d.events)
	}
}

func (d *debugger) exitStatus() (status exitStatus, exited bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.status == nil {
		return status, false
	}
	return *d.status, true
}

// symbolHash ends the name of a Rust function.
var symbolHash = regexp.MustCompile(`::h[0-9a-f]{16}$`)

// Frames implements lang.Debugger. For code without a source, LLDB gives a place in its disassembly.
func (d *debugger) Frames(ctx context.Context, thread int) ([]lang.Frame, error) {
	frames, err := d.Debugger.Frames(ctx, thread)
	for i, frame := range frames {
		frames[i].Function = symbolHash.ReplaceAllString(frame.Function, "")
		if module, _, found := strings.Cut(frame.Path, "`"); found && !text.Exists(frame.Path) {
			frames[i].Path = filepath.Base(module)
			frames[i].Line = 0
			frames[i].Library = true
		}
	}
	return frames, err
}

// SetBreakpoints implements lang.Debugger. It replaces a breakpoint whose condition has changed.
func (d *debugger) SetBreakpoints(ctx context.Context, path string, breakpoints []lang.Breakpoint) error {
	d.mu.Lock()
	earlier := d.breakpoints[path]
	d.breakpoints[path] = breakpoints
	d.mu.Unlock()
	kept := slices.DeleteFunc(slices.Clone(earlier), func(b lang.Breakpoint) bool { return !slices.Contains(breakpoints, b) })
	if len(kept) < len(earlier) && len(kept) < len(breakpoints) {
		if err := d.Debugger.SetBreakpoints(ctx, path, kept); err != nil {
			return err
		}
	}
	return d.Debugger.SetBreakpoints(ctx, path, breakpoints)
}

// Bindings implements lang.Debugger. LLDB gives no reason for a breakpoint that it cannot place.
func (d *debugger) Bindings(path string) []lang.Binding {
	bindings := d.Debugger.Bindings(path)
	for i, binding := range bindings {
		if !binding.Verified && binding.Message == "" {
			bindings[i].Message = "the program has no code for this line: it is unused, optimized away or built without debug information"
		}
	}
	return bindings
}
