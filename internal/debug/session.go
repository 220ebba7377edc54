package debug

import (
	"context"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"sync"

	"sextant/internal/fault"
	"sextant/internal/lang"
	"sextant/internal/text"
	"sextant/internal/workspace"
)

// Session is one debuggee. It is safe for concurrent use.
type Session struct {
	project  *workspace.Project
	language *lang.Language
	debugger lang.Debugger
	// console gets the messages of log points.
	console  io.Writer
	onChange func()
	// callLock lets only one call at a time inspect or step the debuggee.
	callLock chan struct{}
	// catching is what the debugger was last told of exceptions. The breakpoints' changing guards it.
	catching [2]bool

	mu sync.Mutex // Guards the fields below.
	// stops are the suspended threads. The first is the one to show.
	stops []lang.Stop
	// places has the innermost frame of each thread's last stop.
	places map[int]lang.Frame
	// stepping marks the threads that were last told to take a step.
	stepping map[int]bool
}

// NewSession returns a session that calls onChange when the debuggee stops, resumes or is used.
func NewSession(
	project *workspace.Project, language *lang.Language, debugger lang.Debugger, console io.Writer, onChange func(),
) *Session {
	return &Session{
		project: project, language: language, debugger: debugger, console: console, onChange: onChange,
		callLock: make(chan struct{}, 1), places: map[int]lang.Frame{}, stepping: map[int]bool{},
	}
}

// Serve lets the debuggee run, and returns when it has ended or ctx does.
func (s *Session) Serve(ctx context.Context) error {
	points := breakpointsOf(s.project)
	defer points.detach(s)
	if err := points.attach(ctx, s); err != nil {
		return err
	}
	if err := s.debugger.Begin(ctx); err != nil {
		return err
	}
	for {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case stop, alive := <-s.debugger.Stops():
			if !alive {
				return nil
			}
			var place lang.Frame
			if frames, _ := s.frames(ctx, stop.Thread); len(frames) > 0 {
				place = frames[0]
				if !s.stays(ctx, &stop, frames) && s.debugger.Step(ctx, stop.Thread, lang.Resume) == nil {
					continue
				}
			}
			s.update(func() {
				s.stops = append(s.without(stop.Thread), stop)
				s.places[stop.Thread] = place
			})
		}
	}
}

func (s *Session) update(change func()) {
	s.mu.Lock()
	change()
	s.mu.Unlock()
	s.onChange()
}

func (s *Session) without(thread int) []lang.Stop {
	return slices.DeleteFunc(slices.Clone(s.stops), func(stop lang.Stop) bool { return stop.Thread == thread })
}

// Suspended reports whether any thread is suspended.
func (s *Session) Suspended() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.stops) > 0
}

// Place returns where the thread to show is suspended, without asking the debugger. It is zero if none is.
func (s *Session) Place() lang.Frame {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.stops) == 0 {
		return lang.Frame{}
	}
	return s.places[s.stops[0].Thread]
}

// at acquires callLock, and returns the stop for a thread. Thread 0 means the one that stopped.
func (s *Session) at(ctx context.Context, thread int) (stop lang.Stop, done func(), err error) {
	select {
	case s.callLock <- struct{}{}:
	case <-ctx.Done():
		return stop, nil, fault.New(fault.Busy, "another call is still using the debuggee").WithHint("Call again.")
	}
	done = func() {
		<-s.callLock
		s.onChange()
	}
	s.mu.Lock()
	stops := s.stops
	s.mu.Unlock()
	if len(stops) == 0 {
		done()
		return stop, nil, fault.New(fault.Conflict, "the debuggee is running").
			WithHint("Set a breakpoint in code that it will reach, then call get_test_results with `wait` for the next stop.")
	}
	at := slices.IndexFunc(stops, func(stop lang.Stop) bool { return thread == 0 || stop.Thread == thread })
	if at >= 0 {
		return stops[at], done, nil
	}
	return lang.Stop{Thread: thread, Reason: "pause"}, done, nil
}

func (s *Session) frames(ctx context.Context, thread int) ([]lang.Frame, error) {
	frames, err := s.debugger.Frames(ctx, thread)
	for i, frame := range frames {
		if filepath.IsAbs(frame.Path) {
			frames[i].Path = text.Canonical(frame.Path)
		}
		frames[i].Library = frame.Library || !s.project.Contains(frames[i].Path)
	}
	return frames, err
}

func (s *Session) framesTo(ctx context.Context, thread, index int) ([]lang.Frame, error) {
	frames, err := s.frames(ctx, thread)
	if err == nil && index >= len(frames) {
		err = fault.New(fault.InvalidArgument, "the thread has %d frames, so there is no frame %d", len(frames), index).
			WithHint("`frameIndex` counts from 0, the innermost.")
	}
	return frames, err
}

// Evaluate computes an expression in a frame.
func (s *Session) Evaluate(ctx context.Context, thread, index int, expression string) (lang.Value, error) {
	stop, done, err := s.at(ctx, thread)
	if err != nil {
		return lang.Value{}, err
	}
	defer done()
	frames, err := s.framesTo(ctx, stop.Thread, index)
	if err != nil {
		return lang.Value{}, err
	}
	value, err := s.debugger.Evaluate(ctx, frames[index], expression)
	if err != nil && ctx.Err() != nil {
		err = fault.New(fault.Timeout, "evaluating the expression timed out, and it may still be running").
			WithHint("If the debuggee stays stuck, terminate it.")
	}
	return value, err
}

// Step resumes a thread, and returns without waiting for the next stop.
func (s *Session) Step(ctx context.Context, thread int, step lang.Step) error {
	stop, done, err := s.at(ctx, thread)
	if err != nil {
		return err
	}
	defer done()
	// The next stop event can arrive before the response.
	var before []lang.Stop
	s.update(func() {
		before = s.stops
		s.stepping[stop.Thread] = step != lang.Resume
		s.stops = s.without(stop.Thread)
		if len(before) == len(s.stops) {
			s.stops = s.stops[1:] // A thread with no stop of its own was suspended along with the first.
		}
	})
	if err = s.debugger.Step(ctx, stop.Thread, step); err != nil && ctx.Err() == nil {
		s.update(func() { s.stops = before })
		return fmt.Errorf("stepping: %w", err)
	}
	return nil
}

// Threads lists the debuggee's threads.
func (s *Session) Threads(ctx context.Context) ([]lang.Thread, error) { return s.debugger.Threads(ctx) }
