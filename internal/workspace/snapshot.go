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

// Snapshot is an engine at one state of the disk.
type Snapshot struct {
	// Language is the engine's language.
	Language *lang.Language
	engine   lang.Engine
	worker   *engineWorker
	lock     *overlayLock
	// live is set, and worker and lock are not, if engine is a saved index. It waits for the real one.
	live func(context.Context) (*Snapshot, error)

	mu      sync.Mutex // Guards the fields below, and the flights' waiters and detached.
	flights map[typedKey]*flight
	// cache holds the latest answers of CachedQuery, the oldest first.
	cache []cacheEntry
}

// Key identifies a query.
type Key struct {
	name, arguments string
}

// KeyOf returns the key of a query. The arguments are plain values, with no pointers or functions in them.
func KeyOf(name string, arguments ...any) Key { return Key{name, fmt.Sprintf("%#v", arguments)} }

// A typedKey keeps apart queries whose answers are of different types, whatever their keys.
type typedKey struct {
	Key
	answer reflect.Type
}

func typed[T any](key Key) typedKey { return typedKey{key, reflect.TypeFor[T]()} }

type cacheEntry struct {
	key   typedKey
	value any
}

// maxCached is enough for a few agents that each page through a list.
const maxCached = 16

// A flight is a query that an engine is working on, or has answered after its callers ran out of time.
type flight struct {
	activity *activity
	cancel   context.CancelFunc
	done     chan struct{}
	value    any
	err      error
	waiters  int
	// detached is set once a caller has been told to come back for the answer.
	detached bool
}

// maxDetached bounds the answers that wait for a caller who may never return.
const maxDetached = 32

func newSnapshot(worker *engineWorker, engine lang.Engine, lock *overlayLock) *Snapshot {
	return &Snapshot{Language: worker.supervisor.language, engine: engine, worker: worker, lock: lock, flights: map[typedKey]*flight{}}
}

// Query runs a query on the engine.
//
// Callers with the same key share the work. When a caller times out the work continues, and repeating the query
// collects its result; when the last caller cancels, the engine is told to stop.
func Query[T any](ctx context.Context, s *Snapshot, key Key, question func(context.Context, lang.Engine) (T, error)) (T, error) {
	if s.live != nil {
		return querySaved(ctx, s, key, question)
	}
	return await(ctx, s, key, func(ctx context.Context, a *activity) (value T, err error) {
		err = s.lock.withRead(ctx, func(ctx context.Context) (err error) {
			value, err = watchProgress(ctx, s.worker, a, func(ctx context.Context) (T, error) { return question(ctx, s.engine) })
			return err
		})
		return value, err
	})
}

func await[T any](ctx context.Context, s *Snapshot, key Key, work func(context.Context, *activity) (T, error)) (T, error) {
	var zero T
	f := s.join(typed[T](key), func(ctx context.Context, a *activity) (any, error) {
		value, err := work(ctx, a)
		return &value, err
	})
	defer s.leave(ctx, typed[T](key), f)
	for {
		state, changed := s.worker.supervisor.currentState()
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
			return zero, s.worker.supervisor.notReady(ctx, f.activity)
		}
	}
}

// CachedQuery is Query for a slow query whose answer is read page by page. The answer is kept for as long as the disk
// stays as it is.
func CachedQuery[T any](
	ctx context.Context,
	s *Snapshot,
	key Key,
	question func(context.Context, lang.Engine) (T, error),
) (T, error) {
	s.mu.Lock()
	kept := slices.Clone(s.cache)
	s.mu.Unlock()
	if at := slices.IndexFunc(kept, func(answer cacheEntry) bool { return answer.key == typed[T](key) }); at >= 0 {
		return *kept[at].value.(*T), nil
	}
	value, err := Query(ctx, s, key, question)
	if err == nil {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.cache = append(slices.Delete(s.cache, 0, max(len(s.cache)+1-maxCached, 0)), cacheEntry{typed[T](key), &value})
	}
	return value, err
}

func (s *Snapshot) join(key typedKey, work func(context.Context, *activity) (any, error)) *flight {
	s.mu.Lock()
	defer s.mu.Unlock()
	f := s.flights[key]
	if f == nil {
		ctx, cancel := context.WithCancel(s.worker.ctx)
		f = &flight{activity: newActivity(answering), cancel: cancel, done: make(chan struct{})}
		s.flights[key] = f
		done := s.worker.supervisor.project.beginWork()
		safe.Go(func() {
			defer close(f.done)
			defer done()
			defer cancel()
			defer s.finish(f)
			f.err = safe.Call(func() (err error) {
				f.value, err = work(ctx, f.activity)
				return err
			})
		})
	}
	f.waiters++
	return f
}

func (s *Snapshot) finish(f *flight) {
	supervisor := s.worker.supervisor
	if f.err == nil {
		supervisor.answered()
	} else if errors.Is(f.err, context.Canceled) && s.worker.ctx.Err() != nil {
		<-s.worker.done
		f.err = s.worker.err
	}
	f.err = supervisor.engineFault(f.err)
	if state, _ := supervisor.currentState(); state.progress+state.report != "" && state.name == Ready {
		supervisor.update(func(state *engineState) { state.progress, state.report = "", "" })
	}
}

func (s *Snapshot) leave(ctx context.Context, key typedKey, f *flight) {
	s.mu.Lock()
	defer s.mu.Unlock()
	f.waiters--
	select {
	case <-f.done:
		f.detached = f.detached && ctx.Err() != nil
	default:
		f.detached = f.detached || errors.Is(ctx.Err(), context.DeadlineExceeded) && len(s.flights) <= maxDetached
	}
	if f.waiters == 0 && !f.detached {
		f.cancel()
		delete(s.flights, key)
	}
}

// abandon stops the work that nobody waits for, now that the disk has changed.
func (s *Snapshot) abandon() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for key, f := range s.flights {
		f.detached = false
		if f.waiters == 0 {
			f.cancel()
			delete(s.flights, key)
		}
	}
}

// LoadGaps lists the parts of the build that could not be loaded.
func (s *Snapshot) LoadGaps() []lang.Gap { return s.engine.LoadGaps() }

// Charset returns the encoding that the project declares for a file, or "".
func (s *Snapshot) Charset(path string) string {
	if encodings, declared := s.engine.(lang.Encodings); declared {
		return encodings.Charset(path)
	}
	return ""
}

// Problems asks for the project's problems, and keeps their count for the status.
func (s *Snapshot) Problems(ctx context.Context, lint bool) (lang.Problems, error) {
	return Query(ctx, s, KeyOf("problems", lint), func(ctx context.Context, engine lang.Engine) (lang.Problems, error) {
		problems, err := engine.Problems(ctx, lint)
		if err != nil {
			return problems, err
		}
		counts := map[lang.Severity]int{}
		for _, problem := range problems.List {
			counts[problem.Severity]++
		}
		s.worker.supervisor.update(func(state *engineState) {
			if state.engine == engine {
				state.counted = true
				state.errors = counts[lang.Error]
				state.warnings = counts[lang.Warning]
			}
		})
		return problems, nil
	})
}
