// Package watchman runs a Watchman server, and asks it what has changed.
//
// The server is a child with a socket of its own, and not the user's. That one would outlive Sextant, keep
// its watches for days, and share them with programs whose triggers a removal would end.
package watchman

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"sextant/internal/proc"
)

const (
	// startTimeout covers the first reading of the trees.
	startTimeout = 5 * time.Minute
	// dialInterval is how often a server that is starting is tried. It gives no notice that it listens.
	dialInterval = 5 * time.Millisecond
)

// listenTimeout is how long a server may take to give its first reply. A test shortens it.
var listenTimeout = 15 * time.Second

// A Server is safe for concurrent use.
type Server struct {
	process *proc.Process
	// dir holds the socket and the log.
	dir     string
	lock    *flock.Flock
	conn    net.Conn
	watches map[string]*watch

	mu      sync.Mutex // Is held from a request to its reply.
	replies *json.Decoder
}

// Start runs the watchman on the PATH of env, and returns when it has read the roots.
func Start(ctx context.Context, env, roots []string) (*Server, error) {
	for _, root := range roots {
		if _, err := (config{}).cookieFolder(root); err != nil {
			return nil, err
		}
	}
	program, err := proc.LookPath("watchman", env)
	if err != nil {
		return nil, fmt.Errorf("looking for Watchman: %w", err)
	}
	dir, lock, err := makeServerDir()
	if err != nil {
		return nil, err
	}
	s := &Server{dir: dir, lock: lock, watches: map[string]*watch{}}
	s.process, err = proc.Start(proc.Spec{Path: program, Dir: dir, Env: env, Args: []string{
		"--foreground",
		"--no-save-state",
		"--sockname=" + address(dir),
		"--logfile=" + s.logPath(),
		"--pidfile=" + filepath.Join(dir, "pid"),
		"--statefile=" + filepath.Join(dir, "state"),
	}})
	if err != nil {
		return nil, errors.Join(err, lock.Unlock(), os.RemoveAll(dir))
	}
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	defer context.AfterFunc(ctx, s.process.Kill)()
	err = s.connect(ctx)
	for _, root := range roots {
		if err == nil {
			s.watches[root], err = s.watch(root)
		}
	}
	if err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

func (s *Server) logPath() string { return filepath.Join(s.dir, "log") }

func (s *Server) connect(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, listenTimeout)
	defer cancel()
	for {
		conn, err := dial(ctx, address(s.dir))
		if err == nil {
			s.conn = conn
			s.replies = json.NewDecoder(conn)
			return s.call(listenTimeout, &struct{}{}, "version")
		}
		select {
		case <-s.process.Done():
			log, _ := os.ReadFile(s.logPath()) // It may have ended before it made one.
			return fmt.Errorf("watchman ended before it listened: %s%.500s", s.process.StderrTail(), log)
		case <-ctx.Done():
			return fmt.Errorf("watchman did not listen on its socket within %s: %w", listenTimeout, ctx.Err())
		case <-time.After(dialInterval):
		}
	}
}

// call sends a command, and decodes its reply. After a failure, the server is of no more use.
func (s *Server) call(timeout time.Duration, reply any, command ...any) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	var raw json.RawMessage
	var failure struct{ Error string }
	err := s.conn.SetDeadline(time.Now().Add(timeout))
	if err == nil {
		err = json.NewEncoder(s.conn).Encode(command)
	}
	if err == nil {
		err = s.replies.Decode(&raw)
	}
	if err == nil {
		err = errors.Join(json.Unmarshal(raw, &failure), json.Unmarshal(raw, reply))
	}
	if failure.Error != "" {
		err = errors.New(failure.Error)
	}
	if err != nil {
		_ = s.conn.Close() // A late reply must not pass for that of the next command.
		return fmt.Errorf("watchman %s: %w", command[0], err)
	}
	return nil
}

// PID is the server's process id.
func (s *Server) PID() int { return s.process.PID() }

// Close ends the server, and removes its files. The server may be nil.
func (s *Server) Close() {
	if s == nil {
		return
	}
	if s.conn != nil {
		_ = s.conn.Close()
	}
	s.process.Kill()
	_ = s.lock.Unlock()
	_ = os.RemoveAll(s.dir) // A later start sweeps what is left.
}
