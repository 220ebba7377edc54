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
	"time"

	"sextant/internal/safe"
)

const (
	// maxMessageSize keeps a garbled length from exhausting memory.
	maxMessageSize = 512 << 20

	// A server may be sent all files of a project at once, and may pause to work on them. It is given up when
	// over stalledBacklog bytes wait and it has read no message for stallTime, or when over maxBacklog wait.
	stalledBacklog = 64 << 20
	stallTime      = 2 * time.Minute
	maxBacklog     = 1 << 30
)

// A stream frames messages on a server's pipes. Writes are queued, so that a
// server that has stopped reading blocks no caller. Its one goroutine ends at Close.
type stream struct {
	reader *bufio.Reader
	writer io.Writer
	// onOverflow is told why the queue takes no more. It must end the server.
	onOverflow func(reason string)
	// received counts the messages read, as a sign of life.
	received atomic.Int64
	// broken holds why reading stopped, when the server's output was to blame.
	broken atomic.Pointer[error]

	wake   chan struct{}
	closed chan struct{}
	once   sync.Once

	mu sync.Mutex // Guards the fields below.
	// queue holds the frames that are not yet written in full, and backlog counts their bytes.
	queue   [][]byte
	backlog int
	// waitingSince is when the first frame got to the front.
	waitingSince time.Time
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
	header := fmt.Appendf(nil, "Content-Length: %d\r\n\r\n", len(body))
	if err := s.enqueue(append(header, body...)); err != nil {
		s.onOverflow(err.Error())
		return err
	}
	select {
	case s.wake <- struct{}{}:
	default:
	}
	return nil
}

func (s *stream) enqueue(frame []byte) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.queue) == 0 {
		s.waitingSince = time.Now()
	}
	stalled := s.backlog > stalledBacklog && time.Since(s.waitingSince) > stallTime
	if stalled || s.backlog > maxBacklog {
		return fmt.Errorf("left %d MiB of its input unread, and was killed", s.backlog>>20)
	}
	s.queue = append(s.queue, frame)
	s.backlog += len(frame)
	return nil
}

// front returns the next frame to write, or nil.
func (s *stream) front() []byte {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.queue) == 0 {
		return nil
	}
	return s.queue[0]
}

func (s *stream) dequeue() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.backlog -= len(s.queue[0])
	s.queue[0] = nil
	s.queue = s.queue[1:]
	s.waitingSince = time.Now()
}

func (s *stream) flush() {
	// An ended client may be kept for its error, but its queue need not be.
	defer func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.queue = nil
		s.backlog = 0
	}()
	for {
		select {
		case <-s.closed:
			return
		case <-s.wake:
		}
		for frame := s.front(); frame != nil; frame = s.front() {
			if _, err := s.writer.Write(frame); err != nil {
				return // The reader learns of the server's end.
			}
			s.dequeue()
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
