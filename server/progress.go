package server

import (
	"context"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"sextant/internal/progress"
	"sextant/internal/safe"
)

const (
	// progressPause keeps a chatty engine from flooding the client.
	progressPause = 100 * time.Millisecond
	// maxAnnouncements is how many may wait for a slow client. The result sums up those that are dropped.
	maxAnnouncements = 20_000
	// flushTimeout is how long the result waits for the announcements before it.
	flushTimeout = 500 * time.Millisecond
)

// A notifier sends one call's progress from a goroutine, so that a slow client never holds up the work.
type notifier struct {
	request *mcp.CallToolRequest
	wake    chan struct{}
	// sent is the progress: the amount of work is unknown, and the protocol only needs a rising number.
	sent float64

	mu        sync.Mutex // Guards the fields below.
	announced []string
	newest    string
}

// withProgress returns a context whose announcements and newest reports reach the
// client, if it asked for them. Nothing is sent once stop has returned.
func withProgress(ctx context.Context, request *mcp.CallToolRequest) (_ context.Context, stop func()) {
	if request.Params.GetProgressToken() == nil {
		return ctx, func() {}
	}
	n := &notifier{request: request, wake: make(chan struct{}, 1)}
	sending, giveUp := context.WithCancel(ctx)
	stopping, stopped := make(chan struct{}), make(chan struct{})
	safe.Go(func() {
		defer close(stopped)
		n.serve(sending, stopping)
	})
	ctx = progress.With(ctx, func(message string) { n.note(func() { n.newest = message }) })
	ctx = progress.WithEvents(ctx, func(message string) {
		n.note(func() {
			if len(n.announced) < maxAnnouncements {
				n.announced = append(n.announced, message)
			}
		})
	})
	return ctx, func() {
		defer giveUp()
		defer time.AfterFunc(flushTimeout, giveUp).Stop()
		close(stopping)
		<-stopped
	}
}

func (n *notifier) note(change func()) {
	n.mu.Lock()
	change()
	n.mu.Unlock()
	select {
	case n.wake <- struct{}{}:
	default:
	}
}

func (n *notifier) serve(ctx context.Context, stopping <-chan struct{}) {
	defer n.send(ctx, false)
	for {
		select {
		case <-n.wake:
		case <-stopping:
			return
		}
		n.send(ctx, true)
		select {
		case <-time.After(progressPause):
		case <-stopping:
			return
		}
	}
}

func (n *notifier) send(ctx context.Context, withReport bool) {
	n.mu.Lock()
	messages := n.announced
	if withReport && n.newest != "" {
		messages = append(messages, n.newest)
	}
	n.announced, n.newest = nil, ""
	n.mu.Unlock()
	for _, message := range messages {
		n.sent++
		if ctx.Err() == nil {
			// A client that has gone is no reason to fail the work.
			_ = n.request.Session.NotifyProgress(ctx, &mcp.ProgressNotificationParams{
				ProgressToken: n.request.Params.GetProgressToken(), Progress: n.sent, Message: message,
			})
		}
	}
}
