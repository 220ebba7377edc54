// Package control makes one process the running instance of a Sextant home,
// and lets that user's commands talk to it through a socket that nobody else
// can reach. The bearer token opens nothing here.
package control

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"sextant/internal/atomicfile"
	"sextant/internal/fault"
	"sextant/internal/safe"
)

const (
	socketName = "control.sock"
	// longestSocketPath fits every system: macOS allows 103 bytes, Linux and Windows 107.
	longestSocketPath = 100
	shortDirPrefix    = "sextant-control-"
)

// Owner describes the process that holds the lock.
type Owner struct {
	PID int `json:"pid"`
	// Mode is how it was started, such as "tray" or "serve".
	Mode   string `json:"mode"`
	Socket string `json:"socket"`
}

// TakenError is the answer to a second claim on a home.
type TakenError struct{ Owner Owner }

func (e *TakenError) Error() string {
	if e.Owner.PID == 0 {
		return "Sextant is already running"
	}
	return fmt.Sprintf("Sextant is already running (%s, process %d)", e.Owner.Mode, e.Owner.PID)
}

// Handler answers one request. The result is sent back as JSON.
type Handler func(ctx context.Context, operation, argument string) (result any, err error)

// Instance holds the lock and the socket. It has one goroutine that accepts
// and one for each request; Close ends them all.
type Instance struct {
	dir      string
	lock     *flock.Flock
	owner    Owner
	listener net.Listener
	stop     context.CancelFunc
	serving  safe.Background
}

// Claim makes this process the instance of the state folder dir, or returns a
// [*TakenError]. Requests wait until [Instance.Serve] is called. The system
// releases the lock when a process dies, so there is never a stale one.
func Claim(dir, mode string) (*Instance, error) {
	if err := atomicfile.PrivateDir(dir); err != nil {
		return nil, err
	}
	instance := &Instance{dir: dir, lock: flock.New(lockPath(dir)), stop: func() {}}
	if err := instance.acquire(); err != nil {
		return nil, err
	}
	if crashed, err := readOwner(dir); err == nil {
		removeSocket(crashed.Socket)
	}
	if err := instance.listen(mode); err != nil {
		instance.Close()
		return nil, fmt.Errorf("opening the control socket: %w", err)
	}
	return instance, nil
}

// acquire gives a holder that does not answer a moment, since it is just
// starting or just leaving.
func (i *Instance) acquire() error {
	for deadline := time.Now().Add(3 * time.Second); ; time.Sleep(20 * time.Millisecond) {
		if locked, err := i.lock.TryLock(); err != nil {
			return fmt.Errorf("locking %s: %w", i.lock.Path(), err)
		} else if locked {
			return nil
		}
		if owner, running := Running(i.dir); running || time.Now().After(deadline) {
			return &TakenError{Owner: owner}
		}
	}
}

func (i *Instance) listen(mode string) error {
	socket, err := socketPath(i.dir)
	if err != nil {
		return err
	}
	i.owner = Owner{PID: os.Getpid(), Mode: mode, Socket: socket}
	if err := atomicfile.Remove(socket); err != nil {
		return err
	}
	i.listener, i.owner.Socket, err = listenAt(socket)
	if err != nil {
		return err
	}
	record, err := json.Marshal(i.owner)
	if err != nil {
		return err
	}
	return atomicfile.WritePrivate(ownerPath(i.dir), record)
}

// socketPath is in dir, or in a private temporary folder if dir is too deep.
func socketPath(dir string) (string, error) {
	if path := filepath.Join(dir, socketName); len(path) <= longestSocketPath {
		return path, nil
	}
	const randomPart = "4294967295"
	for _, base := range []string{os.Getenv("XDG_RUNTIME_DIR"), os.TempDir(), "/tmp"} {
		if base == "" || len(filepath.Join(base, shortDirPrefix+randomPart, socketName)) > longestSocketPath {
			continue
		}
		if short, err := os.MkdirTemp(base, shortDirPrefix); err == nil {
			return filepath.Join(short, socketName), atomicfile.PrivateDir(short)
		}
	}
	return "", fmt.Errorf("%s is too long for a socket path, and there is no usable temporary folder", dir)
}

func removeSocket(path string) {
	if filepath.Base(path) != socketName {
		return
	}
	_ = os.Remove(path)
	if dir := filepath.Dir(path); strings.HasPrefix(filepath.Base(dir), shortDirPrefix) {
		_ = os.Remove(dir)
	}
}

// Serve answers requests in the background until Close.
func (i *Instance) Serve(handle Handler) {
	ctx, cancel := context.WithCancel(context.Background())
	i.stop = cancel
	i.serving.Go(func() {
		for {
			connection, err := i.listener.Accept()
			if errors.Is(err, net.ErrClosed) {
				return
			} else if err != nil {
				// The process is out of file descriptors, which is temporary.
				time.Sleep(100 * time.Millisecond)
				continue
			}
			i.serving.Go(func() { answer(ctx, connection, handle) })
		}
	})
}

func answer(ctx context.Context, connection net.Conn, handle Handler) {
	defer func() { _ = connection.Close() }()
	defer context.AfterFunc(ctx, func() { _ = connection.Close() })()
	var asked request
	if json.NewDecoder(connection).Decode(&asked) != nil {
		return
	}
	var reply response
	var result any
	err := safe.Call(func() (err error) {
		result, err = handle(ctx, asked.Operation, asked.Argument)
		return err
	})
	if err == nil {
		reply.Result, err = json.Marshal(result)
	}
	if err != nil {
		reply.Error = fault.From(err)
	}
	_ = json.NewEncoder(connection).Encode(reply)
}

// StopServing closes the socket and waits for the handlers, keeping the lock.
func (i *Instance) StopServing() {
	if i.listener != nil {
		_ = i.listener.Close()
	}
	i.stop()
	i.serving.Wait()
}

// Close stops serving and gives up the lock.
func (i *Instance) Close() {
	i.StopServing()
	_ = os.Remove(ownerPath(i.dir))
	removeSocket(i.owner.Socket)
	_ = i.lock.Unlock()
}

// WasClaimed reports whether the state folder dir has ever had an instance.
func WasClaimed(dir string) bool {
	_, err := os.Stat(lockPath(dir))
	return err == nil
}

func lockPath(dir string) string { return filepath.Join(dir, ".instance.lock") }

func ownerPath(dir string) string { return filepath.Join(dir, "instance.json") }

func readOwner(dir string) (owner Owner, err error) {
	record, err := os.ReadFile(ownerPath(dir))
	if err != nil {
		return Owner{}, err
	}
	err = json.Unmarshal(record, &owner)
	return owner, err
}
