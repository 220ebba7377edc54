package proc

import (
	"strings"
	"sync"
)

// A tail ends up in error messages, so it is kept short.
const (
	tailBytes = 4 << 10
	tailLines = 20
)

// tail is a writer that remembers only the end of what it is given.
type tail struct {
	mu   sync.Mutex // guards data
	data []byte
}

func (t *tail) Write(data []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.data = append(t.data, data[max(0, len(data)-tailBytes):]...)
	if excess := len(t.data) - tailBytes; excess > 0 {
		t.data = t.data[:copy(t.data, t.data[excess:])]
	}
	return len(data), nil
}

func (t *tail) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	// The cut at the front may have split a character.
	text := strings.ToValidUTF8(strings.ReplaceAll(string(t.data), "\r\n", "\n"), "")
	lines := strings.Split(strings.TrimSpace(text), "\n")
	return strings.Join(lines[max(0, len(lines)-tailLines):], "\n")
}
