package lang

import "context"

// Debugger controls one debuggee, which waits until Begin. It is safe for concurrent use.
type Debugger interface {
	// SetBreakpoints replaces a file's breakpoints. It may be called at any time.
	SetBreakpoints(ctx context.Context, path string, breakpoints []Breakpoint) error
	// Bindings returns the status of a file's breakpoints, in order. It never blocks.
	Bindings(path string) []Binding
	Begin(ctx context.Context) error
	// Stops gives each stop, and is closed when the debuggee has ended.
	Stops() <-chan Stop
	Threads(ctx context.Context) ([]Thread, error)
	// Frames returns a stopped thread's stack, the innermost first, up to MaxFrames.
	Frames(ctx context.Context, thread int) ([]Frame, error)
	// Variables returns a frame's parameters and locals. A variable that is slow or fails to render reports
	// that in its value, and does not delay the rest.
	Variables(ctx context.Context, frame Frame) ([]Value, error)
	// Evaluate may call functions and assign. An error in the expression is an invalid argument.
	Evaluate(ctx context.Context, frame Frame, expression string) (Value, error)
	// Step returns once the thread runs.
	Step(ctx context.Context, thread int, step Step) error
}

// These bound what a debugger returns.
const (
	MaxFrames    = 200
	MaxVariables = 60
	MaxFields    = 30
	MaxElements  = 10
)

// Breakpoint is a line to stop at.
type Breakpoint struct {
	Line int
	// Condition is an expression of the language, or "".
	Condition string
}

// Binding is a breakpoint's status in a debugger.
type Binding struct {
	Verified bool
	// Line is where the debugger actually stops, if it reports that.
	Line int
	// Message may say why it is not verified.
	Message string
}

// Stop is a thread that has been suspended.
type Stop struct {
	Thread int
	// Reason is "breakpoint", "step", "exception" or "pause".
	Reason string
	// Message describes an exception.
	Message string
}

// Thread is a thread or a goroutine.
type Thread struct {
	ID   int    `json:"id"`
	Name string `json:"name"`
}

// Step is a way to resume a thread.
type Step string

// The steps.
const (
	StepOver   Step = "over"
	StepInto   Step = "into"
	StepReturn Step = "return"
	Resume     Step = "resume"
)

// Value is the value of a variable or an expression, with one level of children.
type Value struct {
	Name, Type, Text string
	Fields           []Value
	// Length is nil unless it is a collection, whose first items are the Elements.
	Length   *int
	Elements []Value
}
