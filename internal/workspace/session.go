package workspace

import (
	"context"
	"errors"
	"fmt"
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
	flights map[string]*flight
	// kept are the latest answers of Recall, the oldest first.
	kept []keptAnswer
}

type keptAnswer struct {
	key   string
	value any
}

// maxKept is enough for a few agents that each page through a list.
const maxKept = 16

// A flight is a question that an engine is working on, or has answered after its
// callers ran out of time.
type flight struct {
	cancel  context.CancelFunc
	done    chan struct{}
	value   any
	err     error
	waiters int
	// outlived is set once a caller has been told to come back for the answer.
	outlived bool
}

// maxOutlived bounds the answers that wait for a caller who may never return.
const maxOutlived = 32

func newSession(run *run, engine lang.Engine, gate *gate) *Session {
	return &Session{Language: run.slot.language, engine: engine, run: run, gate: gate, flights: map[string]*flight{}}
}

// Ask puts a question to the engine. The key must tell it from every other question.
//
// Callers with the same question share the work. When a caller runs out of time
// the work goes on, and asking again collects it; when the last caller cancels,
// the engine is told to stop.
func Ask[T any](ctx context.Context, s *Session, key string, question func(context.Context, lang.Engine) (T, error)) (T, error) {
	return await[T](ctx, s, key, func(ctx context.Context) (value any, err error) {
		err = s.gate.share(ctx, func(ctx context.Context) (err error) {
			value, err = question(ctx, s.engine)
			return err
		})
		return value, err
	})
}

func await[T any](ctx context.Context, s *Session, key string, work func(context.Context) (any, error)) (T, error) {
	f := s.join(key, work)
	defer s.leave(ctx, key, f)
	for {
		state, changed := s.run.slot.snapshot()
		if state.progress != "" {
			progress.Report(ctx, "%s: %s", s.Language.EngineName, state.progress)
		}
		select {
		case <-f.done:
			value, _ := f.value.(T)
			return value, f.err
		case <-changed:
		case <-ctx.Done():
			var zero T
			return zero, s.run.slot.notReady(ctx, "is still working on the answer")
		}
	}
}

// Recall is Ask for a slow question whose answer is read page by page. The answer
// is kept for as long as the disk stays as it is.
func Recall[T any](ctx context.Context, s *Session, key string, question func(context.Context, lang.Engine) (T, error)) (T, error) {
	s.mu.Lock()
	kept := slices.Clone(s.kept)
	s.mu.Unlock()
	if at := slices.IndexFunc(kept, func(answer keptAnswer) bool { return answer.key == key }); at >= 0 {
		value, _ := kept[at].value.(T)
		return value, nil
	}
	value, err := Ask(ctx, s, key, question)
	if err == nil {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.kept = append(slices.Delete(s.kept, 0, max(len(s.kept)+1-maxKept, 0)), keptAnswer{key, value})
	}
	return value, err
}

func (s *Session) join(key string, work func(context.Context) (any, error)) *flight {
	s.mu.Lock()
	defer s.mu.Unlock()
	f := s.flights[key]
	if f == nil {
		ctx, cancel := context.WithCancel(s.run.ctx)
		f = &flight{cancel: cancel, done: make(chan struct{})}
		s.flights[key] = f
		done := s.run.slot.project.work()
		safe.Go(func() {
			defer close(f.done)
			defer done()
			defer cancel()
			defer s.land(f)
			f.err = safe.Call(func() (err error) {
				f.value, err = work(ctx)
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
	if state, _ := slot.snapshot(); state.progress != "" && state.name == Ready {
		slot.update(func(state *engineState) { state.progress = "" })
	}
}

func (s *Session) leave(ctx context.Context, key string, f *flight) {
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
	return Ask(ctx, s, fmt.Sprint("problems ", lint), func(ctx context.Context, engine lang.Engine) (lang.Problems, error) {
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
