// Package progress carries "what is happening now" from slow work to whoever
// waits for it, through the context.
package progress

import (
	"context"
	"fmt"
)

type key struct{}

type eventKey struct{}

// With returns a context whose reports go to listen, which must be quick and
// safe for concurrent use.
func With(ctx context.Context, listen func(message string)) context.Context {
	return context.WithValue(ctx, key{}, listen)
}

// WithEvents is With for announcements.
func WithEvents(ctx context.Context, listen func(message string)) context.Context {
	return context.WithValue(ctx, eventKey{}, listen)
}

// Announce tells of something that has happened. Unlike a report, it is not outdated by the next.
func Announce(ctx context.Context, format string, args ...any) {
	if listen, ok := ctx.Value(eventKey{}).(func(string)); ok {
		listen(fmt.Sprintf(format, args...))
	} else {
		Report(ctx, format, args...)
	}
}

// Report tells the context's listener, if it has one, what is happening.
func Report(ctx context.Context, format string, args ...any) {
	if listen, ok := ctx.Value(key{}).(func(string)); ok {
		listen(fmt.Sprintf(format, args...))
	}
}

type stepKey struct{}

// WithSteps returns a context whose steps go to listen, which must be quick and safe for concurrent use.
func WithSteps(ctx context.Context, listen func(report string)) context.Context {
	return context.WithValue(ctx, stepKey{}, listen)
}

// Step tells whoever watches for a stall that the work has advanced: a request was answered, or a command printed something.
func Step(ctx context.Context) { Relay(ctx, "") }

// Relay passes on what a language server says about its own work. Only a report that is new counts as progress.
func Relay(ctx context.Context, report string) {
	if listen, ok := ctx.Value(stepKey{}).(func(string)); ok {
		listen(report)
	}
}
