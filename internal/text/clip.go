package text

import (
	"fmt"
	"strings"
	"sync"
)

// Clip is a writer that keeps the head and the tail of what it is given. It is safe for concurrent use.
type Clip struct {
	half int

	mu         sync.Mutex // Guards the fields below.
	head, tail []byte
	// start is where the tail begins, once it is full and has become a ring.
	start   int
	dropped int64
}

// NewClip returns a Clip that keeps at most limit bytes.
func NewClip(limit int) *Clip { return &Clip{half: limit / 2} }

func (c *Clip) Write(data []byte) (int, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	written := len(data)
	for _, part := range []*[]byte{&c.head, &c.tail} {
		room := min(c.half-len(*part), len(data))
		*part, data = append(*part, data[:room]...), data[room:]
	}
	c.dropped += int64(len(data))
	for data = data[max(len(data)-c.half, 0):]; len(data) > 0; {
		copied := copy(c.tail[c.start:], data)
		data, c.start = data[copied:], (c.start+copied)%c.half
	}
	return written, nil
}

// String returns valid UTF-8, with a line that says what is left out.
func (c *Clip) String() string {
	c.mu.Lock()
	defer c.mu.Unlock()
	tail := string(c.tail[c.start:]) + string(c.tail[:c.start])
	if c.dropped == 0 {
		return repair([]byte(string(c.head) + tail))
	}
	return fmt.Sprintf(
		"%s\n… %d bytes are left out …\n%s",
		strings.ToValidUTF8(string(c.head), ""),
		c.dropped,
		strings.ToValidUTF8(tail, ""),
	)
}

// Clipped returns the head and the tail of a text that is longer than limit bytes, and else the text.
func Clipped(content string, limit int) string {
	if len(content) <= limit {
		return content
	}
	clip := NewClip(limit)
	_, _ = clip.Write([]byte(content)) // It never fails.
	return clip.String()
}
