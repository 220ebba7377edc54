package generic

import (
	"context"
	"errors"
	"slices"
	"testing"
	"time"

	"sextant/internal/lang"
	"sextant/internal/lsp"
	"sextant/internal/safe"
)

// wantWaitToEnd gives a deadline to work that has to wait, and wants the work to end by it.
func wantWaitToEnd(t *testing.T, work func(context.Context) error) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	err := receive(t, safe.Start(func() error { return work(ctx) }))
	if !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v; want a wait until the deadline", err)
	}
}

func TestAnOverlayIsSeenByNoOtherRequestAndBlocksNoneForGood(t *testing.T) {
	for name, overlay := range map[string]func(context.Context, *fixture) error{
		"probe": func(ctx context.Context, f *fixture) error {
			_, err := f.LibrarySymbols(ctx, lang.ParseName("library.Name"), false)
			return err
		},
		"overlay": func(ctx context.Context, f *fixture) error {
			_, err := lsp.Definition.Send(ctx, f.OnOverlay(f.path, "overlay"), lsp.PositionParams{})
			return err
		},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			asked := safe.Start(func() error { return overlay(ctx, f) })
			receive(t, f.stuck)

			f.check(receive(t, safe.Start(func() error { return f.edit("second") })))
			wantWaitToEnd(t, func(ctx context.Context) error { return f.OnFile(f.path).Call(ctx, "texts", nil, nil) })
			wantWaitToEnd(t, func(ctx context.Context) error { return f.Call(ctx, "texts", nil, nil) })
			wantWaitToEnd(t, func(ctx context.Context) error { return overlay(ctx, f) })

			var texts []string
			answered := safe.Start(func() error { return f.OnFile(f.path).Call(t.Context(), "texts", nil, &texts) })
			cancel()
			if err := receive(t, asked); !errors.Is(err, context.Canceled) {
				t.Errorf("the overlay's request gave %v", err)
			}
			f.check(receive(t, answered))
			if !slices.Equal(texts, []string{"second"}) {
				t.Errorf("the next request saw %q", texts)
			}
		})
	}
}

func TestAWaitForAnotherCallsBuildCheckEndsWithTheContext(t *testing.T) {
	f := newFixture(t)
	started := make(chan struct{})
	f.Setup.Check = func(ctx context.Context) ([]lang.Problem, error) {
		close(started)
		<-ctx.Done()
		return nil, ctx.Err()
	}
	problems := func(ctx context.Context) error {
		_, err := f.Problems(ctx, false)
		return err
	}
	safe.Go(func() { _ = problems(t.Context()) })
	receive(t, started)
	wantWaitToEnd(t, problems)
}
