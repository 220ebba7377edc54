package debug

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"sextant/internal/fault"
	"sextant/internal/lang"
	"sextant/internal/text"
	"sextant/internal/workspace"
)

// The exceptions that a breakpoint can name, besides a type.
const (
	Uncaught = "uncaught"
	All      = "all"
)

// maxLogged bounds each value in a log message, in characters.
const maxLogged = 1000

// SetException adds a breakpoint on exceptions, unless there is one like it.
func SetException(ctx context.Context, project *workspace.Project, exception string) (point Breakpoint, err error) {
	if exception != Uncaught && exception != All && !typeName.MatchString(exception) {
		return point, fault.New(fault.InvalidArgument, "`exception` is %q, which is not the name of a type", exception).
			WithHint("Pass uncaught, all, or a name such as ValueError or java.io.IOException.")
	}
	b := breakpointsOf(project)
	err = b.change(ctx, func() []string {
		at := slices.IndexFunc(b.exceptions, func(other *Breakpoint) bool { return other.Exception == exception })
		if at < 0 {
			b.lastID++
			at = len(b.exceptions)
			b.exceptions = append(b.exceptions, &Breakpoint{ID: b.lastID, Exception: exception})
		}
		point = *b.exceptions[at]
		return nil
	})
	return point, err
}

var typeName = regexp.MustCompile(`^[\pL\pN_$.*:]+$`)

// dotted writes the parts of a type's name in one way.
var dotted = strings.NewReplacer("$", ".", "::", ".")

// wantedExceptions says which stops the debuggers are to make. The caller holds mu.
func (b *breakpoints) wantedExceptions() (thrown, uncaught bool) {
	for _, point := range b.exceptions {
		thrown = thrown || point.Exception != Uncaught
		uncaught = uncaught || point.Exception == Uncaught
	}
	return thrown, uncaught
}

// noteExceptions records whether a debugger has taken the breakpoints on exceptions.
func (b *breakpoints) noteExceptions(refusal error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, point := range b.exceptions {
		point.Verified = refusal == nil
		point.Message = ""
		if refusal != nil {
			point.Message = fault.From(refusal).Message
		}
	}
}

// catches counts a hit of each breakpoint that an exception fits, and reports whether there is one. Only uncaught
// fits one that is thrown with none of the project's code on the stack.
func (b *breakpoints) catches(exception lang.Exception, frames []lang.Frame) (caught bool) {
	inProject := slices.ContainsFunc(frames, func(frame lang.Frame) bool { return !frame.Library })
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, point := range b.exceptions {
		isOfType := exception.MayBeAny || slices.ContainsFunc(exception.Types, func(name string) bool {
			return strings.HasSuffix("."+dotted.Replace(name), "."+dotted.Replace(point.Exception))
		})
		if point.Exception == Uncaught && exception.Uncaught ||
			point.Exception != Uncaught && inProject && (point.Exception == All || isOfType) {
			point.Hits++
			point.Verified = true
			caught = true
		}
	}
	return caught
}

// stays reports whether a stop is one to show. It describes an exception, and writes the message of a log point.
func (s *Session) stays(ctx context.Context, stop *lang.Stop, frames []lang.Frame) bool {
	points := breakpointsOf(s.project)
	catcher, canCatch := s.debugger.(lang.ExceptionDebugger)
	switch {
	case stop.Reason == "breakpoint":
		message := points.hit(s, frames[0])
		if message == "" {
			return true
		}
		fmt.Fprintln(s.console, s.filledIn(ctx, message, frames[0]))
		// The debugger has given up the step that was under way.
		if s.isStepping(stop.Thread) {
			stop.Reason = "step"
		}
		return stop.Reason == "step"
	case stop.Reason == "exception" && canCatch:
		exception, err := catcher.Exception(ctx, *stop, frames[0])
		if err != nil || len(exception.Types) == 0 {
			return true // Such as a crash, at which the debugger stops by itself.
		}
		stop.Message = strings.TrimSuffix(exception.Types[0]+": "+exception.Message, ": ")
		return points.catches(exception, frames) || s.isStepping(stop.Thread)
	}
	return true
}

var placeholder = regexp.MustCompile(`\{[^{}]+\}`)

// filledIn replaces each expression in braces by its value.
func (s *Session) filledIn(ctx context.Context, message string, frame lang.Frame) string {
	return placeholder.ReplaceAllStringFunc(message, func(braced string) string {
		value, err := s.debugger.Evaluate(ctx, frame, braced[1:len(braced)-1])
		if err != nil {
			return "<" + text.Cut(fault.From(err).Message, maxLogged) + ">"
		}
		return text.Cut(value.Text, maxLogged)
	})
}

func (s *Session) isStepping(thread int) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.stepping[thread]
}
