package generic

import (
	"context"
	"errors"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"sextant/internal/lang"
	"sextant/internal/lsp"
	"sextant/internal/proc"
	"sextant/internal/safe"
)

// A server with a RequestBudget may never finish some request. Time is counted on its processor clock, so that a
// busy machine causes no gap. That clock is shared by all requests, so only one that runs alone can be blamed.

const (
	overBudgetReason = "is skipped until it changes"
	// budgetInterval is how often the server's processor time is read.
	budgetInterval = 250 * time.Millisecond
	// sharedBudgetDivisor gives the part of the budget after which a request among others is repeated alone.
	sharedBudgetDivisor = 3
)

// errOverBudget is a refusal, so that a query goes on without the reply.
var errOverBudget = &lsp.ResponseError{Method: "the request", Message: "the server did not finish it"}

// overBudgetGap names the file in its reason, so that it is not summed up with others.
func (e *Engine) overBudgetGap(path string) lang.Gap {
	reason := e.server.Language.EngineName + " does not finish analysing " + filepath.Base(path) + ", which " + overBudgetReason
	return lang.Gap{Path: path, Reason: reason, Local: true}
}

// IsOverBudget tells the gap for a file that the server does not finish.
func IsOverBudget(gap lang.Gap) bool { return strings.HasSuffix(gap.Reason, overBudgetReason) }

func (f *file) isOverBudget(method string) bool {
	_, isOver := f.overBudget.Load(method)
	return isOver
}

// requestWithBudget needs the caller to keep the file open.
func (e *Engine) requestWithBudget(ctx context.Context, path, method string, params, result any) error {
	f := e.current.Load().Lookup(path)
	if f == nil {
		f = &file{} // A library's is not remembered.
	}
	holding := func(units int64, budget time.Duration) error {
		if err := e.requests.Acquire(ctx, units); err != nil {
			return err
		}
		defer e.requests.Release(units)
		if f.isOverBudget(method) {
			return errOverBudget
		}
		if units < allRequests {
			return e.requestWithin(ctx, budget, method, params, result)
		}
		if err := e.interrupt(ctx, path); err != nil {
			return err
		}
		err := e.requestWithin(ctx, budget, method, params, result)
		if errors.Is(err, errOverBudget) {
			f.overBudget.Store(method, true)
			return errors.Join(err, e.interrupt(ctx, path))
		}
		return err
	}
	err := holding(1, e.server.RequestBudget/sharedBudgetDivisor)
	if !errors.Is(err, errOverBudget) || f.isOverBudget(method) {
		return err
	}
	return holding(allRequests, e.server.RequestBudget)
}

// requestWithin is request, until the server has used a budget of processor time. Zero is no limit.
func (e *Engine) requestWithin(ctx context.Context, budget time.Duration, method string, params, result any) error {
	if budget == 0 {
		return e.request(ctx, method, params, result)
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	// Nearly every request ends before the clock is first read.
	watch := time.AfterFunc(budgetInterval, func() { safe.Do(func() { e.watchBudget(ctx, budget, cancel) }) })
	defer watch.Stop()
	err := e.request(ctx, method, params, result)
	if err != nil && errors.Is(context.Cause(ctx), errOverBudget) {
		return errOverBudget
	}
	return err
}

func (e *Engine) watchBudget(ctx context.Context, budget time.Duration, cancel context.CancelCauseFunc) {
	limit := e.clock.read(e.Process()) + budget
	for e.clock.read(e.Process()) < limit {
		select {
		case <-ctx.Done():
			return
		case <-time.After(budgetInterval):
		}
	}
	cancel(errOverBudget)
}

// A processorClock shares one reading among the requests of an interval, since each lists the machine's processes.
type processorClock struct {
	mu     sync.Mutex // Guards the fields.
	readAt time.Time
	used   time.Duration
}

func (c *processorClock) read(process *proc.Process) time.Duration {
	c.mu.Lock()
	defer c.mu.Unlock()
	if time.Since(c.readAt) >= budgetInterval {
		c.used = process.CPUTime()
		c.readAt = time.Now()
	}
	return c.used
}

// interrupt returns once the server has dropped its work. Cancelling a request only discards the reply.
func (e *Engine) interrupt(ctx context.Context, path string) error {
	_, release, err := e.KeepOpen(path, true)
	if err != nil {
		return err
	}
	defer release()
	_, err = lsp.DocumentSymbols.Try(ctx, lsp.CallerFunc(e.request), lsp.InFile(path))
	return err
}
