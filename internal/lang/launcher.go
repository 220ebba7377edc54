package lang

import "context"

// Launcher is how an engine plans runs of its project's programs.
//
// A program's Job calls Monitor.Launched once it is built, and returns the *proc.ExitError of one that fails.
type Launcher interface {
	// ProgramJob fails as not found if the language has no such program.
	ProgramJob(ctx context.Context, request ProgramRequest) (Job, error)
}

// ProgramRequest is a request to run a program.
type ProgramRequest struct {
	// Name is as the caller wrote it. Path is set if that is a file or a folder of the project.
	Name, Path string
	// Mode is RunMode or DebugMode.
	Mode Mode
	// Template has the program's own arguments.
	Template Template
}

// Attacher is an engine that can debug a process which it has not started. The process outlives the job.
type Attacher interface {
	// AttachJob takes an address on loopback, as host:port.
	AttachJob(ctx context.Context, address string) (Job, error)
}

// ExceptionDebugger is a Debugger that can stop where an exception is thrown. Such a Stop has the reason "exception".
type ExceptionDebugger interface {
	// BreakOnExceptions asks for stops at every throw, and at those that nothing catches. It may be called at any time.
	BreakOnExceptions(ctx context.Context, thrown, uncaught bool) error
	// Exception describes the exception of such a stop.
	Exception(ctx context.Context, stop Stop, innermost Frame) (Exception, error)
}

// Exception is one that has just been thrown.
type Exception struct {
	// Types are the names of its class and of that one's superclasses.
	Types    []string
	Message  string
	Uncaught bool
	// MayBeAny is set if the debugger cannot tell its type, so that every type fits.
	MayBeAny bool
}
