package control

import (
	"context"
	"encoding/json"
	"errors"
	"net"
	"path/filepath"

	"sextant/internal/atomicfile"
	"sextant/internal/fault"
)

// A connection carries one request and one response, each a line of JSON.
type request struct {
	Operation string `json:"operation"`
	Argument  string `json:"argument,omitempty"`
}

type response struct {
	Result json.RawMessage `json:"result,omitempty"`
	Error  *fault.Error    `json:"error,omitempty"`
}

// ErrNotRunning means that the home has no instance.
var ErrNotRunning = errors.New("no instance is running")

// Running reports whether the state folder dir has an instance, and which.
func Running(dir string) (Owner, bool) {
	owner, connection, err := dial(context.Background(), dir)
	if err != nil {
		return owner, false
	}
	_ = connection.Close()
	return owner, true
}

// Call sends a request to the instance and decodes its answer into result,
// unless that is nil.
func Call(ctx context.Context, dir, operation, argument string, result any) error {
	owner, connection, err := dial(ctx, dir)
	if err != nil {
		return err
	}
	defer func() { _ = connection.Close() }()
	defer context.AfterFunc(ctx, func() { _ = connection.Close() })()

	var reply response
	if err = json.NewEncoder(connection).Encode(request{operation, argument}); err == nil {
		err = json.NewDecoder(connection).Decode(&reply)
	}
	switch {
	case err != nil:
		return fault.New(fault.Timeout, "the running Sextant (process %d) did not answer", owner.PID).
			WithHint("Try again. If it persists, end that process and start Sextant again.")
	case reply.Error != nil:
		return reply.Error
	case result == nil:
		return nil
	}
	return json.Unmarshal(reply.Result, result)
}

func dial(ctx context.Context, dir string) (Owner, net.Conn, error) {
	owner, err := readOwner(dir)
	if err != nil {
		return owner, nil, ErrNotRunning
	}
	connection, err := dialAt(ctx, owner.Socket)
	if ctx.Err() != nil && err != nil {
		return owner, nil, ctx.Err()
	} else if err != nil {
		return owner, nil, ErrNotRunning
	}
	return owner, connection, nil
}

func dialSocket(ctx context.Context, socket string) (net.Conn, error) {
	// A crash can leave a record that points into the shared temporary folder,
	// where another user could since have made a socket of the same name.
	if err := atomicfile.CheckOwner(filepath.Dir(socket)); err != nil {
		return nil, err
	}
	return new(net.Dialer).DialContext(ctx, "unix", socket)
}
