// Package safe starts every goroutine of Sextant, so that a panic fails one call and not the server.
//
// Use a [Group] or a [WaitGroup] for work that the caller waits for. They raise a child's
// panic again in Wait, where it cannot be mistaken for a result. Use [Go] or [Background]
// for work that outlives its caller. They log the panic.
package safe

import (
	"cmp"
	"fmt"
	"log/slog"
	"runtime/debug"
	"sync"
	"sync/atomic"
)

var logger atomic.Pointer[slog.Logger]

// SetLogger says where the stacks of panics go.
func SetLogger(log *slog.Logger) { logger.Store(log) }

// PanicError is a recovered panic. Its stack has been logged.
type PanicError struct {
	Value any
}

func (e *PanicError) Error() string { return fmt.Sprintf("internal error: %v", e.Value) }

// Call runs work, and returns its error or a *PanicError.
func Call(work func() error) (err error) {
	defer func() {
		switch value := recover().(type) {
		case nil:
		case *PanicError:
			err = value
		default:
			cmp.Or(logger.Load(), slog.Default()).Error("recovered from a panic", "cause", value, "stack", string(debug.Stack()))
			err = &PanicError{value}
		}
	}()
	return work()
}

// Do runs work, and logs its panic. It is for callbacks that run on a timer's or a library's goroutine.
func Do(work func()) {
	_ = Call(func() error {
		work()
		return nil
	})
}

// Go runs work in a goroutine, and logs its panic. Whatever others wait for must be released in a defer.
func Go(work func()) { go Do(work) }

// Start runs work in a goroutine. The channel gets what Call would return.
func Start(work func() error) <-chan error {
	result := make(chan error, 1)
	go func() { result <- Call(work) }()
	return result
}

// Background is a sync.WaitGroup that starts its goroutines as Go does.
type Background struct {
	group sync.WaitGroup
}

// Go starts work.
func (b *Background) Go(work func()) { b.group.Go(func() { Do(work) }) }

// Wait returns when all work has ended.
func (b *Background) Wait() { b.group.Wait() }
