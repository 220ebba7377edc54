package server

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"sextant/internal/fault"
	"sextant/internal/progress"
	"sextant/tools"
)

func TestProgressReachesTheClient(t *testing.T) {
	inBothGenerations(t, func(t *testing.T, revision string) {
		heard := make(chan *mcp.ProgressNotificationParams, 2)
		slow := reader("slow", func(ctx context.Context) (string, error) {
			progress.Report(ctx, "importing")
			first := <-heard
			progress.Report(ctx, "indexing")
			second := <-heard
			if first.ProgressToken != "mine" || second.Progress <= first.Progress {
				t.Errorf("notifications: %+v, then %+v", first, second)
			}
			return first.Message + " " + second.Message, nil
		})
		session := connect(t, serve(t, slow), revision, newClient(&mcp.ClientOptions{
			ProgressNotificationHandler: func(_ context.Context, request *mcp.ProgressNotificationClientRequest) { heard <- request.Params },
		}))
		params := &mcp.CallToolParams{Name: "slow"}
		params.SetProgressToken("mine")
		if got := call(t, session, params); got.Text != `"importing indexing"` {
			t.Errorf("got %+v", got)
		}
	})
}

func TestCancellationReachesTheHandler(t *testing.T) {
	inBothGenerations(t, func(t *testing.T, revision string) {
		wait, started, ended := waiter()
		session := connect(t, serve(t, wait), revision, newClient(nil))
		ctx, cancel := context.WithCancel(t.Context())
		var caller sync.WaitGroup
		defer caller.Wait()
		caller.Go(func() { _, _ = session.CallTool(ctx, &mcp.CallToolParams{Name: "wait"}) })
		receive(t, started)
		cancel()
		if err := receive(t, ended); !errors.Is(err, context.Canceled) {
			t.Errorf("the handler's context ended with %v", err)
		}
	})
}

func TestTheTimeoutIsASetting(t *testing.T) {
	release := make(chan struct{})
	defer close(release)
	deaf := reader("deaf", func(context.Context) (string, error) {
		<-release
		return "too late", nil
	})
	l := serveWith(t, Options{}, Config{Tools: []tools.Tool{deaf}, CallTimeout: 50 * time.Millisecond})
	session := connect(t, l, sessionRevision, newClient(nil))
	wantFault(t, call(t, session, &mcp.CallToolParams{Name: "deaf"}), fault.Timeout, "did not answer within 50ms")
}

// The tests below run on a simulated clock.

func TestWhoAnswersALateCall(t *testing.T) {
	writer := tools.Tool{Spec: tools.Spec{Name: "write"}}
	sleeps := func(context.Context) tools.Result {
		time.Sleep(time.Minute)
		return tools.Result{Text: "applied"}
	}
	heeds := func(ctx context.Context) tools.Result {
		<-ctx.Done()
		return tools.Result{Text: "still indexing"}
	}
	for name, c := range map[string]struct {
		tool    tools.Tool
		handler func(context.Context) tools.Result
		want    string
		after   time.Duration
	}{
		"a handler that heeds its deadline": {echo, heeds, "still indexing", 29 * time.Second},
		"the server, for a reader":          {echo, sleeps, `"timeout"`, 30 * time.Second},
		"a writer, however long it takes":   {writer, sleeps, "applied", time.Minute},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				start := time.Now()
				got := New(Options{}).run(t.Context(), c.tool, defaultCallTimeout, c.handler)
				if !strings.Contains(got.Text, c.want) || time.Since(start) != c.after {
					t.Errorf("got %+v after %v", got, time.Since(start))
				}
				time.Sleep(time.Minute)
			})
		})
	}
}

func TestCallsOverTheLimitWaitAndThenAreBusy(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var activity []int
		s := New(Options{OnActivity: func(calls int) { activity = append(activity, calls) }})
		release, results := make(chan struct{}), make(chan tools.Result, maxCalls+2)
		start := func() {
			go func() {
				results <- s.run(t.Context(), echo, defaultCallTimeout, func(context.Context) tools.Result {
					<-release
					return tools.Result{Text: "done"}
				})
			}()
			synctest.Wait()
		}
		for range maxCalls + 1 {
			start()
		}
		wantFault(t, <-results, fault.Busy, "64 calls")

		start()
		close(release)
		for range maxCalls + 1 {
			if got := <-results; got.Text != "done" {
				t.Errorf("got %+v", got)
			}
		}
		if slices.Max(activity) != 64 || activity[0] != 1 || activity[len(activity)-1] != 0 {
			t.Errorf("activity = %v", activity)
		}
	})
}
