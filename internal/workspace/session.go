package workspace

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"sync"

	"sextant/internal/lang"
	"sextant/internal/progress"
	"sextant/internal/safe"
)

// Session is an engine at one state of the disk.
type Session struct {
	// Language is the engine's language.
	Language *lang.Language
	engine   lang.Engine
	run      *run
	gate     *gate

	mu      sync.Mutex // Guards the fields below, and the flights' waiters and outlived.
	flights map[typedKey]*flight
	// kept are the latest answers of Recall, the oldest first.
	kept []keptAnswer
}

// Key tells one question from every other.
type Key struct {
	name, arguments string
}

// KeyOf returns the key of a question. The arguments are plain values, with no pointers or functions in them.
func KeyOf(name string, arguments ...any) Key { return Key{name, fmt.Sprintf("%#v", arguments)} }

// A typedKey keeps apart questions whose answers are of different types, whatever their keys.
type typedKey struct {
	Key
	answer reflect.Type
}

func typed[T any](key Key) typedKey { return typedKey{key, reflect.TypeFor[T]()} }

type keptAnswer struct {
	key   typedKey
	value any
}

// maxKept is enough for a few agents that each page through a list.
const maxKept = 16

// A flight is a question that an engine is working on, or has answered after its
// callers ran out of time.
type flight struct {
	activity *activity
	cancel   context.CancelFunc
	done     chan struct{}
	value    any
	err      error
	waiters  int
	// outlived is set once a caller has been told to come back for the answer.
	outlived bool
}

// maxOutlived bounds the answers that wait for a caller who may never return.
const maxOutlived = 32

func newSession(run *run, engine lang.Engine, gate *gate) *Session {
	return &Session{Language: run.slot.language, engine: engine, run: run, gate: gate, flights: map[typedKey]*flight{}}
}

// Ask puts a question to the engine.
//
// Callers with the same question share the work. When a caller runs out of time
// the work goes on, and asking again collects it; when the last caller cancels,
// the engine is told to stop.
func Ask[T any](ctx context.Context, s *Session, key Key, question func(context.Context, lang.Engine) (T, error)) (T, error) {
	return await(ctx, s, key, func(ctx context.Context, a *activity) (value T, err error) {
		err = s.gate.share(ctx, func(ctx context.Context) (err error) {
			value, err = supervise(ctx, s.run, a, func(ctx context.Context) (T, error) { return question(ctx, s.engine) })
			return err
		})
		return value, err
	})
}

func await[T any](ctx context.Context, s *Session, key Key, work func(context.Context, *activity) (T, error)) (T, error) {
	var zero T
	f := s.join(typed[T](key), func(ctx context.Context, a *activity) (any, error) {
		value, err := work(ctx, a)
		return &value, err
	})
	defer s.leave(ctx, typed[T](key), f)
	for {
		state, changed := s.run.slot.snapshot()
		if state.progress != "" {
			progress.Report(ctx, "%s: %s", s.Language.EngineName, state.progress)
		}
		select {
		case <-f.done:
			if f.value == nil {
				return zero, f.err // It panicked.
			}
			return *f.value.(*T), f.err
		case <-changed:
		case <-ctx.Done():
			return zero, s.run.slot.notReady(ctx, f.activity)
		}
	}
}

// Recall is Ask for a slow question whose answer is read page by page. The answer
// is kept for as long as the disk stays as it is.
func Recall[T any](ctx context.Context, s *Session, key Key, question func(context.Context, lang.Engine) (T, error)) (T, error) {
	s.mu.Lock()
	kept := slices.Clone(s.kept)
	s.mu.Unlock()
	if at := slices.IndexFunc(kept, func(answer keptAnswer) bool { return answer.key == typed[T](key) }); at >= 0 {
		return *kept[at].value.(*T), nil
	}
	value, err := Ask(ctx, s, key, question)
	if err == nil {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.kept = append(slices.Delete(s.kept, 0, max(len(s.kept)+1-maxKept, 0)), keptAnswer{typed[T](key), &value})
	}
	return value, err
}

func (s *Session) join(key typedKey, work func(context.Context, *activity) (any, error)) *flight {
	s.mu.Lock()
	defer s.mu.Unlock()
	f := s.flights[key]
	if f == nil {
		ctx, cancel := context.WithCancel(s.run.ctx)
		f = &flight{activity: newActivity(answering), cancel: cancel, done: make(chan struct{})}
		s.flights[key] = f
		done := s.run.slot.project.work()
		safe.Go(func() {
			defer close(f.done)
			defer done()
			defer cancel()
			defer s.land(f)
			f.err = safe.Call(func() (err error) {
				f.value, err = work(ctx, f.activity)
				return err
			})
		})
	}
	f.waiters++
	return f
}

func (s *Session) land(f *flight) {
	slot := s.run.slot
	if f.err == nil {
		slot.answered()
	} else if errors.Is(f.err, context.Canceled) && s.run.ctx.Err() != nil {
		<-s.run.done
		f.err = s.run.err
	}
	f.err = slot.engineFault(f.err)
	if state, _ := slot.snapshot(); state.progress+state.report != "" && state.name == Ready {
		slot.update(func(state *engineState) { state.progress, state.report = "", "" })
	}
}

func (s *Session) leave(ctx context.Context, key typedKey, f *flight) {
	s.mu.Lock()
	defer s.mu.Unlock()
	f.waiters--
	select {
	case <-f.done:
		f.outlived = f.outlived && ctx.Err() != nil
	default:
		f.outlived = f.outlived || errors.Is(ctx.Err(), context.DeadlineExceeded) && len(s.flights) <= maxOutlived
	}
	if f.waiters == 0 && !f.outlived {
		f.cancel()
		delete(s.flights, key)
	}
}

// abandon stops the work that nobody waits for, now that the disk has moved on.
func (s *Session) abandon() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for key, f := range s.flights {
		if f.outlived = false; f.waiters == 0 {
			f.cancel()
			delete(s.flights, key)
		}
	}
}

// ImportFailures lists the parts of the build that could not be loaded.
func (s *Session) ImportFailures() []lang.Gap { return s.engine.ImportFailures() }

// Charset returns the encoding that the project declares for a file, or "".
func (s *Session) Charset(path string) string {
	if encodings, declared := s.engine.(lang.Encodings); declared {
		return encodings.Charset(path)
	}
	return ""
}

// Problems asks for the project's problems, and keeps their count for the status.
func (s *Session) Problems(ctx context.Context, lint bool) (lang.Problems, error) {
	return Ask(ctx, s, KeyOf("problems", lint), func(ctx context.Context, engine lang.Engine) (lang.Problems, error) {
		problems, err := engine.Problems(ctx, lint)
		if err != nil {
			return problems, err
		}
		counts := map[lang.Severity]int{}
		for _, problem := range problems.List {
			counts[problem.Severity]++
		}
		s.run.slot.update(func(state *engineState) {
			if state.engine == engine {
				state.counted, state.errors, state.warnings = true, counts[lang.Error], counts[lang.Warning]
			}
		})
		return problems, nil
	})
}
