// Package reporter receives reports from our plugins inside test runners. The plugins cannot use the standard
// streams, which tests write to and close, and not every runtime offers extra file descriptors or Unix sockets.
//
// A plugin reads "PORT:SECRET" from the environment variable SEXTANT_RELAY, connects to that
// port of 127.0.0.1, and writes the secret and then one Event on each line, in UTF-8.
package reporter

import (
	"bufio"
	"crypto/rand"
	"crypto/subtle"
	"encoding/json"
	"fmt"
	"net"
	"sync"
	"time"

	"sextant/internal/lang"
	"sextant/internal/safe"
	"sextant/internal/text"
)

const (
	// MaxEvent is the size of the longest line. A plugin clips its texts to keep within it.
	MaxEvent = 1 << 20
	// drainGrace expires only for an unrelated client, or a process that escaped its process tree.
	drainGrace = 5 * time.Second
)

// Event is one report.
type Event struct {
	// Kind is "started" or "finished", of a test; "problem", a compile error with its Message and
	// place; "gap", with its Path and Message; or something that only the language knows.
	Kind string `json:"event"`
	lang.TestResult
	Path   string `json:"path"`
	Line   int    `json:"line"`
	Column int    `json:"column"`
}

// ReportTo forwards an event of a common kind to the monitor.
func (e Event) ReportTo(monitor lang.Monitor) {
	switch e.Kind {
	case "started":
		monitor.Started(e.Test)
	case "finished":
		monitor.Finished(e.TestResult)
	case "problem":
		monitor.AddProblems(lang.Problem{Path: e.Path, At: text.Position{Line: max(e.Line, 1), Column: max(e.Column, 1)}, Message: e.Message})
	case "gap":
		monitor.AddGaps(lang.Gap{Path: e.Path, Reason: e.Message})
	}
}

// Listener listens for the plugins of one job. It has a goroutine that accepts and one for each connection, which Close ends.
type Listener struct {
	listener net.Listener
	secret   string
	readers  safe.Background
	// caughtUp is closed once Close's own connection has been accepted, and therefore all earlier ones.
	caughtUp chan struct{}

	mu          sync.Mutex // Guards the fields below, and keeps onEvent to one call at a time.
	onEvent     func(Event)
	connections []net.Conn
	lost        error
}

// Open starts to listen. onEvent gets one event at a time.
func Open(onEvent func(Event)) (*Listener, error) {
	listener, err := net.Listen("tcp4", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	r := &Listener{listener: listener, secret: rand.Text(), onEvent: onEvent, caughtUp: make(chan struct{})}
	r.readers.Go(func() {
		for {
			connection, err := listener.Accept()
			if err != nil {
				return
			}
			r.mu.Lock()
			r.connections = append(r.connections, connection)
			r.mu.Unlock()
			r.readers.Go(func() { r.read(connection) })
		}
	})
	return r, nil
}

// Variable is the entry for the environment of the test runner.
func (r *Listener) Variable() string {
	_, port, _ := net.SplitHostPort(r.listener.Addr().String()) // It is an address.
	return "SEXTANT_RELAY=" + port + ":" + r.secret
}

func (r *Listener) read(connection net.Conn) {
	defer connection.Close() //nolint:errcheck // Nothing was written to it.
	lines := bufio.NewScanner(connection)
	lines.Buffer(nil, MaxEvent)
	lines.Scan()
	if subtle.ConstantTimeCompare(lines.Bytes(), []byte("end "+r.secret)) == 1 {
		close(r.caughtUp)
	}
	if subtle.ConstantTimeCompare(lines.Bytes(), []byte(r.secret)) != 1 {
		return
	}
	for lines.Scan() {
		var event Event
		// A runner that is killed may leave half a line.
		if json.Unmarshal(lines.Bytes(), &event) == nil {
			r.mu.Lock()
			r.onEvent(event)
			r.mu.Unlock()
		}
	}
	if lines.Err() == bufio.ErrTooLong { //nolint:errorlint // The scanner does not wrap it.
		r.mu.Lock()
		defer r.mu.Unlock()
		r.lost = fmt.Errorf("the test runner sent a report of more than %d bytes", MaxEvent)
	}
}

// Close is called once, when the runner has ended. It returns after the last event, and fails if any was lost.
func (r *Listener) Close() error {
	deadline := time.Now().Add(drainGrace)
	if last, err := net.Dial("tcp4", r.listener.Addr().String()); err == nil {
		fmt.Fprintln(last, "end", r.secret)
		select {
		case <-r.caughtUp:
		case <-time.After(drainGrace):
		}
		_ = last.Close()
	}
	_ = r.listener.Close()
	r.mu.Lock()
	for _, connection := range r.connections {
		_ = connection.SetReadDeadline(deadline) // Most are closed already.
	}
	r.mu.Unlock()
	r.readers.Wait()
	return r.lost
}
