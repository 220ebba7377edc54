package lsp

import (
	"bufio"
	"io"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"sextant/internal/fault"
)

var megabyte = strings.Repeat("x", 1<<20)

// backlogged returns a stream with more in its queue than a stalled server may leave, and the server's end of it.
func backlogged(t *testing.T) (s *stream, server *bufio.Reader, reason *string) {
	t.Helper()
	input, output := io.Pipe()
	s = newStream(strings.NewReader(""), output)
	reason = new(string)
	s.onOverflow = func(given string) { *reason = given }
	t.Cleanup(func() {
		_ = s.Close()
		_ = input.Close()
	})
	for range stalledBacklog>>20 + 10 {
		if err := s.WriteObject(megabyte); err != nil {
			t.Fatal(err)
		}
	}
	return s, bufio.NewReader(input), reason
}

// The next two tests run on a simulated clock.

func TestASlowServerMayLeaveMuchUnread(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, server, reason := backlogged(t)
		for range 5 {
			time.Sleep(stallTime)
			if body, err := readFrame(server); err != nil || string(body) != `"`+megabyte+`"` {
				t.Fatalf("read %d bytes, %v", len(body), err)
			}
			synctest.Wait()
			if err := s.WriteObject("more"); err != nil || *reason != "" {
				t.Fatalf("got %v, and the reason %q", err, *reason)
			}
		}
	})
}

func TestAServerThatStopsReadingIsGivenUp(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, _, reason := backlogged(t)
		time.Sleep(stallTime + time.Second)
		if err := s.WriteObject("more"); err == nil || !strings.Contains(*reason, "74 MiB of its input unread") {
			t.Errorf("got %v, and the reason %q", err, *reason)
		}
	})
}

func TestAFullQueueEndsTheServerWithTheReason(t *testing.T) {
	client, _ := start(t, time.Hour)
	client.stream.mu.Lock()
	client.stream.backlog = maxBacklog + 1
	client.stream.mu.Unlock()
	err := client.Call(t.Context(), "echo", nil, nil)
	if !fault.Is(err, fault.EngineFailed) || !strings.Contains(err.Error(), "fake left 1024 MiB of its input unread") {
		t.Errorf("got %v", err)
	}
	if client.Err() == nil {
		t.Error("the server still runs")
	}
}
