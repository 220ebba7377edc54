// Package tools is the catalogue: arguments in, result values out. It knows
// nothing of MCP or the GUI.
//
// Other modules may rely on New, Spec, Annotations, Call.Project, Project with its
// result types, NewError and ErrorCode, and may hold a Tool. The rest is exported
// for Sextant's own packages, and may change. See docs/extending.md.
package tools

import (
	"cmp"
	"context"
	"encoding/json"
	"log/slog"
	"reflect"
	"runtime/debug"
	"slices"
	"strings"

	"sextant/internal/edit"
	"sextant/internal/fault"
	"sextant/internal/workspace"
)

// Annotations tell a client what calling a tool can do.
type Annotations struct {
	ReadOnly    bool
	Destructive bool
	Idempotent  bool
	// OpenWorld is set for a tool that runs code which may reach anything, such as the network.
	OpenWorld bool
}

// Spec describes a tool to agents and users.
type Spec struct {
	Name        string
	Title       string
	Description string
	Toolset     string
	// Profile is the one of Profiles that has the tool, by default the first.
	Profile     string
	Annotations Annotations
}

// The effects of a tool, from the mildest.
const (
	ReadOnly = "read-only"
	Writes   = "writes"
	RunsCode = "runs code"
)

// Effect says what calling the tool can do.
func (s Spec) Effect() string {
	switch {
	case s.Annotations.ReadOnly:
		return ReadOnly
	case slices.Contains([]string{"test", "debug", "editor-commands"}, s.Toolset):
		return RunsCode
	}
	return Writes
}

// Purpose is the first sentence of the description.
func (s Spec) Purpose() string {
	sentence, _, _ := strings.Cut(strings.ReplaceAll(s.Description, "`", ""), ". ")
	return strings.TrimSuffix(sentence, ".")
}

// Tool is a description with a handler. Make one with New.
type Tool struct {
	Spec
	parameters []parameter
	result     reflect.Type
	handle     func(ctx context.Context, call *Call, arguments json.RawMessage) (any, error)
}

// Env is what a call runs against.
type Env struct {
	Workspace *workspace.Workspace
	// Roots gives the client's folders, as file URIs or paths. It may be nil.
	Roots func(context.Context) []string
	// Format is one of Formats, by default JSON. An error is JSON whatever it is.
	Format string
	// Client identifies the MCP session. It is empty for a client that has none.
	Client string
	// Agent is the name by which the client introduces itself. The journal records it.
	Agent string
	// ReadOnly refuses every tool that writes or runs code.
	ReadOnly bool
	// Log gets the stack of a tool that panics. It may be nil.
	Log *slog.Logger
}

// Result is the text that answers a call.
type Result struct {
	Text    string
	IsError bool
	Outcome Outcome
}

// New makes a tool whose arguments are the fields of the struct A.
//
// A field is named by its json tag and described by its doc tag. The tags
// required:"true", enum:"a,b", default:"a" and range:"1,10" constrain it. With
// empty:"true", an empty string is a value, where otherwise it means none.
// Fields are strings, ints, bools, pointers to those, string slices, or embedded
// structs of the same. New panics on anything else, as that is a mistake in the program.
func New[A, R any](spec Spec, handler func(context.Context, *Call, A) (R, error)) Tool {
	parameters := parametersOf(reflect.TypeFor[A]())
	spec.Profile = cmp.Or(spec.Profile, Native)
	return Tool{
		Spec:       spec,
		parameters: parameters,
		result:     reflect.TypeFor[R](),
		handle: func(ctx context.Context, call *Call, raw json.RawMessage) (any, error) {
			var arguments A
			if err := decodeArguments(parameters, raw, &arguments); err != nil {
				return nil, err
			}
			if checked, hasRules := any(arguments).(interface{ check() error }); hasRules {
				if err := checked.check(); err != nil {
					return nil, err
				}
			}
			if paged, isPaged := any(&arguments).(interface{ pageFor(format string) }); isPaged {
				paged.pageFor(call.env.Format)
			}
			result, err := handler(ctx, call, arguments)
			if err == nil {
				applyDetail(call.env.Format, arguments, &result)
			}
			return result, err
		},
	}
}

// Run checks the arguments, calls the handler and renders its answer. A panic
// in the handler fails this call only.
func (t Tool) Run(ctx context.Context, env Env, arguments json.RawMessage) (result Result) {
	defer func() {
		if cause := recover(); cause != nil {
			cmp.Or(env.Log, slog.Default()).Error("tool panicked", "tool", t.Name, "cause", cause, "stack", string(debug.Stack()))
			result = Failure(fault.New(fault.Internal, "%s failed unexpectedly: %v", t.Name, cause).
				WithHint("This is a bug in the tool; Sextant's log has the details. Other calls are unaffected."))
		}
	}()
	if !t.Annotations.ReadOnly {
		if env.ReadOnly {
			return Failure(fault.New(fault.Unsupported, "%s is refused, because the user has made Sextant read-only", t.Name).
				WithHint("No files were changed. Ask the user before you change or run anything; Read-only is in Sextant's tray menu."))
		}
		ctx = edit.WithNote(ctx, edit.Note{Summary: t.summarize(arguments), Target: TargetOf(arguments), Client: env.Agent})
	}
	call := &Call{env: env}
	result = t.answer(ctx, call, arguments)
	if project := call.about.Load(); project != nil {
		result.Outcome.Root = project.Root
	}
	return result
}

func (t Tool) answer(ctx context.Context, call *Call, arguments json.RawMessage) Result {
	value, err := t.handle(ctx, call, arguments)
	if err != nil {
		return call.failure(ctx, err)
	}
	value = call.withNotices(ctx, value)
	known := map[string]string{"root": call.knownRoot(), "resolved": factsOf(arguments)["symbol"]}
	rendered, err := renderAs(call.env.Format, value, known)
	if err != nil {
		return Failure(err)
	}
	return Result{Text: rendered, Outcome: outcomeOf(value)}
}
