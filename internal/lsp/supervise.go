package lsp

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"sextant/internal/text"

	"github.com/sourcegraph/jsonrpc2"
)

const (
	defaultHangTimeout = 20 * time.Second
	// checksPerTimeout is how often a silent server is looked at before it counts as hung.
	checksPerTimeout = 4
	// exitGrace lets a server that closed its output finish dying, so that the error can say how.
	exitGrace = time.Second
)

// supervise ends the client when the server dies, garbles its output or hangs.
//
// A server is hung when it owes a reply, and for the whole hang timeout neither sends anything, not even the refusal of
// an unknown request, nor uses the processor. One that is busy and gets nowhere is for the caller to stop, which hears
// of its progress through the context. No timer runs while no reply is owed.
func (c *Client) supervise() {
	hangTimeout := cmp.Or(c.options.HangTimeout, defaultHangTimeout)
	var (
		check    <-chan time.Time
		silences int
		received int64
		used     time.Duration
	)
	for {
		select {
		case <-c.conn.DisconnectNotify():
			c.disconnected()
			return
		case <-c.asked:
			if check == nil {
				check, silences = time.After(hangTimeout/checksPerTimeout), 0
			}
			continue
		case <-check:
		}
		if c.waiting.Load() == 0 {
			check = nil
			continue
		}
		check = time.After(hangTimeout / checksPerTimeout)
		nowReceived := c.stream.received.Load()
		nowUsed := c.process.CPUTime()
		// An idle runtime's housekeeping takes far less than this share of the time.
		working := (nowUsed - used).Abs() > hangTimeout/checksPerTimeout/100
		if nowReceived != received || working {
			silences = 0
		} else {
			silences++
		}
		if silences >= checksPerTimeout {
			c.end(fmt.Sprintf("hung (no activity for %s) and was killed", hangTimeout))
			return
		}
		received, used = nowReceived, nowUsed
		_, _ = c.conn.DispatchCall(context.Background(), "$/sextant/ping", Object{}, jsonrpc2.PickID(jsonrpc2.ID{Num: c.lastID.Add(1)}))
	}
}

func (c *Client) disconnected() {
	if broken := c.stream.broken.Load(); broken != nil {
		c.end(fmt.Sprintf("sent a malformed message (%v)", *broken))
		return
	}
	select {
	case <-c.process.Done():
		c.end(describeExit(c.process.Err()))
	case <-time.After(exitGrace):
		c.end("closed its output")
	}
}

// relayProgress passes on a progress notification: the protocol's, or that of jdtls.
func (c *Client) relayProgress(method string, params json.RawMessage) {
	relay := c.relay.Load()
	if relay == nil || method != "$/progress" && method != "language/progressReport" {
		return
	}
	var reported struct {
		Status string
		Value  struct {
			Title, Message string
			Percentage     float64
		}
	}
	if json.Unmarshal(params, &reported) != nil {
		return
	}
	report := strings.TrimSpace(reported.Status + reported.Value.Title + " " + reported.Value.Message)
	if reported.Value.Percentage > 0 {
		report = strings.TrimSpace(fmt.Sprintf("%s %.0f%%", report, reported.Value.Percentage))
	}
	if report != "" {
		(*relay)(text.Cut(report, 200))
	}
}
