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
	Action    string `json:"action" required:"true" enum:"set,remove,clear,list" doc:"remove takes an id or a location"`
	Path      string `json:"path" doc:"With line"`
	Symbol    string `json:"symbol" doc:"A function, or a type if line is set"`
	Line      int    `json:"line" range:"1,10000000" doc:"Line in the file"`
	Condition string `json:"condition" maxBytes:"none" doc:"Stop only when this expression is true"`
	ID        int    `json:"id" range:"1,1000000000" doc:"To remove"`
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
	ID        int    `json:"id"`
	Path      string `json:"path"`
	Line      int    `json:"line"`
	Text      string `json:"text"`
	Condition string `json:"condition,omitempty"`
	Verified  bool   `json:"verified"`
	Message   string `json:"message,omitempty"`
	HitCount  int    `json:"hitCount"`
}

var breakpoint = New(Spec{
	Name:        "breakpoint",
	Title:       "Breakpoint",
	Toolset:     "debug",
	Annotations: Annotations{Idempotent: true, OpenWorld: true}, // A condition is code.
	Description: "Sets, removes or lists breakpoints, for run_tests in debug mode. They persist across runs, follow edits, " +
		"and can change during a run.",
}, func(ctx context.Context, call *Call, args breakpointArguments) (breakpointResult, error) {
	target := code.Target{Symbol: args.Symbol, Path: args.Path, Line: args.Line}
	project, err := call.project(ctx, args.inProject, args.Path)
	if err != nil {
		return breakpointResult{}, err
	}
	result := breakpointResult{Root: project.Root}
	var points []debug.Breakpoint
	named := args.ID != 0 || target != (code.Target{})
	switch {
	case args.Action == "set":
		points, err = debug.Set(ctx, project, target, args.Condition)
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
			Verified: b.Verified, HitCount: b.Hits,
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
			WithHint("Set a breakpoint, and call run_tests with `mode` debug.")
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
	Description: "Gets the debuggee's threads, and the location, stack and variables of one thread and frame.",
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
	Description: "Evaluates an expression in a suspended frame. It may call methods and assign.",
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
	TimeoutSeconds int    `json:"timeoutSeconds" range:"1,86400" doc:"How long to wait for the next stop"`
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
	Description: "Steps or resumes the debuggee. Returns its next stop, or the test results if it exits.",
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
