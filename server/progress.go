package server

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"sextant/internal/progress"
)

// progressPause keeps a chatty engine from flooding the client.
const progressPause = 100 * time.Millisecond

// withProgress returns a context whose reports reach the client, if it asked for
// them. A goroutine sends the newest, so that a slow client never holds up the
// work. Nothing is sent once stop has returned.
func withProgress(ctx context.Context, request *mcp.CallToolRequest) (_ context.Context, stop func()) {
	token := request.Params.GetProgressToken()
	if token == nil {
		return ctx, func() {}
	}
	var newest atomic.Pointer[string]
	reported, stopping, stopped := make(chan struct{}, 1), make(chan struct{}), make(chan struct{})
	go func() {
		defer close(stopped)
		// The amount of work is unknown, and the protocol only needs a rising number.
		for sent := 0.0; ; {
			select {
			case <-reported:
			case <-stopping:
				return
			}
			if message := newest.Swap(nil); message != nil {
				sent++
				// A client that has gone is no reason to fail the work.
				_ = request.Session.NotifyProgress(ctx, &mcp.ProgressNotificationParams{ProgressToken: token, Progress: sent, Message: *message})
			}
			select {
			case <-time.After(progressPause):
			case <-stopping:
				return
			}
		}
	}()
	listen := func(message string) {
		newest.Store(&message)
		select {
		case reported <- struct{}{}:
		default:
		}
	}
	return progress.With(ctx, listen), func() {
		close(stopping)
		<-stopped
	}
}
