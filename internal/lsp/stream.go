package lsp

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strconv"
	"sync"
	"sync/atomic"

	"sextant/internal/safe"
)

// maxMessageSize keeps a garbled length from exhausting memory.
const maxMessageSize = 512 << 20

// A stream frames messages on a server's pipes. Writes are queued, so that a
// server that has stopped reading blocks no caller. Its one goroutine ends at Close.
type stream struct {
	reader *bufio.Reader
	writer io.Writer
	// received counts the messages read, as a sign of life.
	received atomic.Int64
	// broken holds why reading stopped, when the server's output was to blame.
	broken atomic.Pointer[error]

	wake   chan struct{}
	closed chan struct{}
	once   sync.Once
	mu     sync.Mutex // Guards queue.
	queue  []byte
}

func newStream(reader io.Reader, writer io.Writer) *stream {
	s := &stream{reader: bufio.NewReader(reader), writer: writer, wake: make(chan struct{}, 1), closed: make(chan struct{})}
	safe.Go(s.flush)
	return s
}

func (s *stream) WriteObject(message any) error {
	body, err := json.Marshal(message)
	if err != nil {
		return err
	}
	s.mu.Lock()
	s.queue = append(fmt.Appendf(s.queue, "Content-Length: %d\r\n\r\n", len(body)), body...)
	s.mu.Unlock()
	select {
	case s.wake <- struct{}{}:
	default:
	}
	return nil
}

func (s *stream) flush() {
	for {
		select {
		case <-s.closed:
			return
		case <-s.wake:
		}
		s.mu.Lock()
		pending := s.queue
		s.queue = nil
		s.mu.Unlock()
		if _, err := s.writer.Write(pending); err != nil {
			return // The reader learns of the server's end.
		}
	}
}

func (s *stream) ReadObject(message any) error {
	body, err := readFrame(s.reader)
	if err == nil {
		s.received.Add(1)
		err = json.Unmarshal(body, message)
	}
	if err != nil && !errors.Is(err, io.EOF) && !errors.Is(err, io.ErrUnexpectedEOF) {
		s.broken.Store(&err)
	}
	return err
}

// readFrame skips whatever precedes a header: JVMs and shell wrappers print to
// stdout, sometimes with no line end.
func readFrame(reader *bufio.Reader) ([]byte, error) {
	const header = "content-length:"
	length := -1
	for {
		line, err := reader.ReadSlice('\n')
		if errors.Is(err, bufio.ErrBufferFull) {
			continue
		}
		if err != nil {
			return nil, err
		}
		line = bytes.ToLower(bytes.TrimSpace(line))
		if len(line) == 0 && length >= 0 {
			break
		}
		if at := bytes.LastIndex(line, []byte(header)); at >= 0 {
			if parsed, err := strconv.Atoi(string(bytes.TrimSpace(line[at+len(header):]))); err == nil {
				length = parsed
			}
		}
	}
	if length > maxMessageSize {
		return nil, fmt.Errorf("a message claims to hold %d bytes", length)
	}
	var body bytes.Buffer
	_, err := io.CopyN(&body, reader, int64(length))
	return body.Bytes(), err
}

func (s *stream) Close() error {
	s.once.Do(func() { close(s.closed) })
	return nil
}
