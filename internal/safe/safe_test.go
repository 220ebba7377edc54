package safe

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"strings"
	"testing"
)

func captureLog(t *testing.T) *strings.Builder {
	var logged strings.Builder
	SetLogger(slog.New(slog.NewTextHandler(&logged, nil)))
	t.Cleanup(func() { SetLogger(nil) })
	return &logged
}

func TestAChildsPanicStopsItsSiblingsAndReachesTheCaller(t *testing.T) {
	logged := captureLog(t)
	err := <-Start(func() error {
		group, ctx := WithContext(context.Background())
		group.Go(func() error {
			<-ctx.Done()
			return ctx.Err()
		})
		group.Go(func() error {
			var inner WaitGroup
			inner.Go(func() { panic("a bug") })
			inner.Wait()
			return nil
		})
		_ = group.Wait()
		return nil
	})
	if panicked, ok := errors.AsType[*PanicError](err); !ok || panicked.Value != "a bug" {
		t.Errorf("got %v", err)
	}
	if strings.Count(logged.String(), "recovered from a panic") != 1 || !strings.Contains(logged.String(), "safe_test.go") {
		t.Errorf("the log has %s", logged)
	}
}

func TestAGroupReturnsTheErrorThatStoppedIt(t *testing.T) {
	group, ctx := WithContext(t.Context())
	group.Go(func() error {
		<-ctx.Done()
		return ctx.Err()
	})
	group.Go(func() error { return io.EOF })
	if err := group.Wait(); !errors.Is(err, io.EOF) {
		t.Errorf("got %v", err)
	}
}

func TestABackgroundPanicIsLogged(t *testing.T) {
	logged := captureLog(t)
	var background Background
	background.Go(func() { panic("a bug") })
	background.Wait()
	if !strings.Contains(logged.String(), "a bug") {
		t.Errorf("the log has %s", logged)
	}
}
