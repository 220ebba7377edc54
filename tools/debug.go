package tools

import (
	"cmp"
	"context"
	"time"

	"sextant/internal/code"
	"sextant/internal/debug"
	"sextant/internal/fault"
	"sextant/internal/lang"
	"sextant/internal/run"
	"sextant/internal/text"
	"sextant/internal/workspace"
)

// maxThreads bounds the threads that are listed.
const (
	maxThreads = 50
	// maxConditionBytes is how much is shown of a condition, and of a debugger's message that may quote it.
	maxConditionBytes = 2 << 10
)

type breakpointArguments struct {
	Action     string `json:"action" required:"true" enum:"set,remove,clear,list" doc:"remove takes an id or place"`
	Path       string `json:"path" doc:"With line"`
	Symbol     string `json:"symbol" doc:"A function, or a type if line is set"`
	Line       int    `json:"line" range:"1,10000000" doc:"With path"`
	Condition  string `json:"condition" maxBytes:"none" doc:"Stop only if true"`
	Exception  string `json:"exception" doc:"uncaught, all, or a type"`
	LogMessage string `json:"logMessage" doc:"Log this, with {expressions}"`
	ID         int    `json:"id" range:"1,1000000000" doc:"To remove"`
	inProject
}

type breakpointResult struct {
	Root string `json:"root"`
	// ID identifies the breakpoint that was set.
	ID          int             `json:"id,omitempty"`
	Removed     *int            `json:"removed,omitempty"`
	Breakpoints []breakpointRow `json:"breakpoints"`
}

type breakpointRow struct {
	ID         int    `json:"id"`
	Path       string `json:"path"`
	Line       int    `json:"line"`
	Text       string `json:"text"`
	Condition  string `json:"condition,omitempty"`
	Exception  string `json:"exception,omitempty"`
	LogMessage string `json:"logMessage,omitempty"`
	Verified   bool   `json:"verified"`
	Message    string `json:"message,omitempty"`
	HitCount   int    `json:"hitCount"`
}

var breakpoint = New(Spec{
	Name:        "breakpoint",
	Title:       "Breakpoint",
	Toolset:     "debug",
	Annotations: Annotations{Idempotent: true, OpenWorld: true}, // A condition is code.
	Description: "Sets, removes or lists breakpoints for debug mode. They outlast runs.",
}, func(ctx context.Context, call *Call, args breakpointArguments) (breakpointResult, error) {
	target := code.Target{Symbol: args.Symbol, Path: args.Path, Line: args.Line}
	project, err := call.project(ctx, args.inProject, args.Path)
	if err != nil {
		return breakpointResult{}, err
	}
	result := breakpointResult{Root: project.Root}
	var points []debug.Breakpoint
	named := args.ID != 0 || target != (code.Target{})
	isMixed := args.Exception != "" && (named || args.Condition != "" || args.LogMessage != "")
	for _, point := range debug.List(project) {
		if args.Action == "remove" && args.Exception != "" && point.Exception == args.Exception {
			args.ID = point.ID
			named = true
		}
	}
	switch {
	case isMixed:
		err = fault.New(fault.InvalidArgument, "`exception` cannot be combined with a place, an id, a condition or a message").
			WithHint("Set those as a breakpoint of their own.")
	case args.Action == "set" && args.Exception != "":
		points = make([]debug.Breakpoint, 1)
		points[0], err = debug.SetException(ctx, project, args.Exception)
		result.ID = points[0].ID
	case args.Action == "set":
		points, err = debug.Set(ctx, project, target, args.Condition, args.LogMessage)
		if len(points) > 0 {
			result.ID = points[0].ID
		}
	case args.Action == "remove" && !named:
		err = fault.New(fault.InvalidArgument, "no breakpoint was specified").
			WithHint("Pass its `id`, or use the action `clear` to remove all breakpoints.")
	case args.Action != "list":
		result.Removed = new(int)
		*result.Removed, err = debug.Remove(ctx, project, args.ID, target)
		fallthrough
	default:
		points = debug.List(project)
	}
	result.Breakpoints, _ = firstRows(points, len(points), func(b debug.Breakpoint) breakpointRow {
		return breakpointRow{
			ID: b.ID, Path: text.Relative(project.Root, b.Path), Line: b.Line, Text: b.Text,
			Condition: text.Clipped(b.Condition, maxConditionBytes), Message: text.Clipped(b.Message, maxConditionBytes),
			Exception: b.Exception, LogMessage: b.LogMessage, Verified: b.Verified, HitCount: b.Hits,
		}
	})
	return result, err
})

// The arguments that say where in a debuggee to look.
type (
	inThread struct {
		ThreadID int `json:"threadId" doc:"Default: the stopped one"`
		inProject
	}
	inFrame struct {
		FrameIndex int `json:"frameIndex" range:"0,199" doc:"0 is the innermost"`
		inThread
	}
)

// debuggee returns the project's run in debug mode that is in progress, a suspended one first, or nil.
func debuggee(project *workspace.Project) *run.Run {
	return cmp.Or(
		run.Latest(project, func(r *run.Run) bool { return r.Status() == run.Suspended }),
		run.Latest(project, func(r *run.Run) bool { return r.Mode == lang.DebugMode && !r.Ended() }))
}

func (c *Call) session(ctx context.Context, named inProject) (*run.Run, *debug.Session, error) {
	project, err := c.project(ctx, named)
	if err != nil {
		return nil, nil, err
	}
	r := debuggee(project)
	if r == nil {
		return nil, nil, fault.New(fault.NotFound, "nothing is being debugged in %s", project.Name()).
			WithHint("Set a breakpoint, and call run_tests or run_program with `mode` debug.")
	}
	session := r.Session()
	if session != nil {
		return r, session, nil
	}
	return nil, nil, fault.New(fault.NotReady, "the debuggee of run %s has not started yet", r.ID).
		WithHint("get_test_results waits for its first stop.")
}

type debugState struct {
	Root        string        `json:"root"`
	Active      bool          `json:"active"`
	Suspended   bool          `json:"suspended"`
	RunID       string        `json:"runId,omitempty"`
	Threads     []lang.Thread `json:"threads,omitempty"`
	ThreadCount int           `json:"threadCount,omitempty"`
	*stop
	completeness
}

var getDebugState = New(Spec{
	Name: "get_debug_state", Title: "Get debug state", Toolset: "debug", Annotations: reads,
	Description: "Gets the debuggee's threads, stack and variables.",
}, func(ctx context.Context, call *Call, args inFrame) (debugState, error) {
	project, err := call.project(ctx, args.inProject)
	if err != nil {
		return debugState{}, err
	}
	result := debugState{Root: project.Root, completeness: completeness{Complete: true}}
	r := debuggee(project)
	if r == nil {
		return result, nil
	}
	session := r.Session()
	result.Active = true
	result.RunID = r.ID
	if session == nil || !session.Suspended() {
		result.Hint = runHints[run.Running]
		return result, nil
	}
	threads, err := session.Threads(ctx)
	if err != nil {
		return result, err
	}
	state, err := session.State(ctx, args.ThreadID, args.FrameIndex)
	if err != nil {
		return result, err
	}
	result.Threads, result.ThreadCount = firstRows(threads, maxThreads, func(thread lang.Thread) lang.Thread { return thread })
	result.Suspended = true
	result.stop = stopOf(project.Root, &state)
	result.completeness = completenessOf(project.Root, code.Completeness{Gaps: append(state.Gaps, r.Outdated(ctx)...)})
	return result, nil
})

type evaluateArguments struct {
	Expression string `json:"expression" required:"true" maxBytes:"none" doc:"In the debuggee's language"`
	inFrame
}

var evaluateExpression = New(Spec{
	Name: "evaluate_expression", Title: "Evaluate expression", Toolset: "debug", Annotations: runsCode,
	Description: "Evaluates in a suspended frame. It may call and assign.",
}, func(ctx context.Context, call *Call, args evaluateArguments) (value, error) {
	_, session, err := call.session(ctx, args.inProject)
	if err != nil {
		return value{}, err
	}
	result, err := session.Evaluate(ctx, args.ThreadID, args.FrameIndex, args.Expression)
	return valueOf(result, maxEvaluated), err
})

type stepArguments struct {
	Action         string `json:"action" required:"true" enum:"over,into,return,resume" doc:"resume runs to the next breakpoint"`
	TimeoutSeconds int    `json:"timeoutSeconds" range:"1,86400" doc:"To wait for the next stop"`
	inThread
}

type stepResult struct {
	Root       string `json:"root"`
	RunID      string `json:"runId"`
	Status     string `json:"status"`
	Terminated bool   `json:"terminated"`
	*stop
	TestResults *runState `json:"testResults,omitempty"`
	completeness
}

var step = New(Spec{
	Name: "step", Title: "Step", Toolset: "debug", Annotations: runsCode,
	Description: "Steps or resumes the debuggee, to its next stop or its end.",
}, func(ctx context.Context, call *Call, args stepArguments) (stepResult, error) {
	r, session, err := call.session(ctx, args.inProject)
	if err != nil {
		return stepResult{}, err
	}
	whole, err := runResultOf(
		r.Step(ctx, session, args.ThreadID, lang.Step(args.Action), time.Duration(args.TimeoutSeconds)*time.Second),
	)
	result := stepResult{Root: whole.Root, RunID: whole.RunID, Status: whole.Status, stop: whole.stop, completeness: whole.completeness}
	result.Terminated = whole.Status != string(run.Running) && whole.Status != string(run.Suspended)
	if result.Terminated {
		result.TestResults = &whole.runState
	}
	return result, err
})
