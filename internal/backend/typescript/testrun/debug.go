package testrun

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"io"
	"net"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"sextant/internal/backend/typescript/nodejs"
	"sextant/internal/debug/adapter"
	"sextant/internal/lang"
	"sextant/internal/proc"
	"sextant/internal/safe"
)

// handshakeTimeout bounds the wait for the secret. A real debuggee sends it at once.
const handshakeTimeout = 10 * time.Second

// debugOptions have a runner run one file at a time, on the main thread of a process, and wait for a suspended test.
var debugOptions = map[string][]string{
	vitest: {"--pool=forks", "--no-file-parallelism", "--testTimeout=0", "--hookTimeout=0"},
	jest:   {"--runInBand", "--testTimeout=2000000000"},
}

// withDebugAdapter has each process of Node.js load our adapter, which knows those in which it belongs.
func withDebugAdapter(spec proc.Spec, scratch string) proc.Spec {
	preload := strconv.Quote(filepath.ToSlash(filepath.Join(scratch, "debug.cjs")))
	spec.Env = append(spec.Env, "NODE_OPTIONS="+proc.Getenv(spec.Env, "NODE_OPTIONS")+" --require "+preload)
	return spec
}

// debug runs a runner, and serves each of its processes that runs tests. They load our debug adapter, which
// connects to us.
func (r *testRun) debug(ctx context.Context, spec proc.Spec) error {
	listener, err := net.Listen("tcp4", "127.0.0.1:0")
	if err != nil {
		return err
	}
	_, port, _ := net.SplitHostPort(listener.Addr().String()) // It is an address.
	secret := rand.Text()
	spec.Env = append(spec.Env, "SEXTANT_DEBUG="+port+":"+secret)
	serving, stop := context.WithCancel(ctx)
	served := make(chan struct{})
	safe.Go(func() {
		defer close(served)
		for {
			connection, err := listener.Accept()
			if err != nil {
				return
			}
			r.serve(serving, connection, secret)
		}
	})
	err = proc.Stream(ctx, spec, r.monitor.Stdout(), r.monitor.Stderr())
	stop()
	_ = listener.Close()
	<-served
	return err
}

// serve returns when the debuggee has ended. If it cannot be served it ends too, which its runner reports.
func (r *testRun) serve(ctx context.Context, connection net.Conn, secret string) {
	defer connection.Close() //nolint:errcheck // The session may have closed it.
	received := make([]byte, len(secret))
	_ = connection.SetReadDeadline(time.Now().Add(handshakeTimeout)) // If it is closed, reading says so.
	_, err := io.ReadFull(connection, received)
	if err != nil || subtle.ConstantTimeCompare(received, []byte(secret)) != 1 {
		return
	}
	_ = connection.SetReadDeadline(time.Time{})
	session, err := adapter.Connect(ctx, connection, adapter.Options{Name: "node", Request: "attach", Arguments: struct{}{}})
	if err != nil {
		return
	}
	defer session.Close()
	_ = r.monitor.Debug(ctx, debugger{session})
}

type debugger struct{ *adapter.Debugger }

func (d debugger) Frames(ctx context.Context, thread int) ([]lang.Frame, error) {
	frames, err := d.Debugger.Frames(ctx, thread)
	for i, frame := range frames {
		frames[i].Library = nodejs.IsInstalled(frame.Path) || strings.HasPrefix(frame.Path, "node:")
	}
	return frames, err
}
