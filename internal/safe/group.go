package safe

import (
	"context"
	"errors"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
)

// Group is an errgroup.Group whose Wait panics if a goroutine did. The zero value is ready.
type Group struct {
	group    errgroup.Group
	cancel   context.CancelFunc
	failure  atomic.Pointer[error]
	panicked atomic.Pointer[PanicError]
}

// WithContext returns a group, and a context that ends at its first failure or when Wait returns.
func WithContext(ctx context.Context) (*Group, context.Context) {
	ctx, cancel := context.WithCancel(ctx)
	return &Group{cancel: cancel}, ctx
}

// SetLimit bounds how many goroutines run at once.
func (g *Group) SetLimit(limit int) { g.group.SetLimit(limit) }

// Go starts work, once the limit allows.
func (g *Group) Go(work func() error) {
	g.group.Go(func() error {
		err := Call(work)
		if err == nil {
			return nil
		}
		if panicked, ok := errors.AsType[*PanicError](err); ok {
			g.panicked.Store(panicked)
		}
		g.failure.CompareAndSwap(nil, &err)
		g.endContext()
		return nil
	})
}

// Wait returns the first error, when all work has ended.
func (g *Group) Wait() error {
	_ = g.group.Wait() // Errors are kept in failure, before the context's end can cause more.
	g.endContext()
	if panicked := g.panicked.Load(); panicked != nil {
		panic(panicked)
	}
	if failure := g.failure.Load(); failure != nil {
		return *failure
	}
	return nil
}

func (g *Group) endContext() {
	if g.cancel != nil {
		g.cancel()
	}
}

// WaitGroup is a Group for work that returns no error.
type WaitGroup struct {
	group Group
}

// Go starts work.
func (g *WaitGroup) Go(work func()) {
	g.group.Go(func() error {
		work()
		return nil
	})
}

// Wait returns when all work has ended.
func (g *WaitGroup) Wait() { _ = g.group.Wait() }
