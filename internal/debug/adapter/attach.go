package adapter

import (
	"context"
	"net"
	"time"

	"sextant/internal/fault"
)

// GreetingTimeout bounds the wait for a debuggee's first answer. Another kind of server may never give one.
const GreetingTimeout = 15 * time.Second

// Dial connects to a debuggee that listens.
func Dial(ctx context.Context, address string) (net.Conn, error) {
	connection, err := new(net.Dialer).DialContext(ctx, "tcp", address)
	if err != nil {
		return nil, fault.New(fault.NotFound, "no process accepts a debugger at %s: %v", address, err).
			WithHint("Start a JVM with -agentlib:jdwp=transport=dt_socket,server=y,address=PORT, or Python with -m debugpy --listen PORT.")
	}
	return connection, nil
}

// NotADebuggee is the error for a port at which something else answers.
func NotADebuggee(address, expected string, cause error) error {
	return fault.New(fault.InvalidArgument, "what listens at %s does not answer as %s does: %v", address, expected, cause).
		WithHint("Pass the debugging port, not the program's own. Check `language`, and that no other debugger is attached.")
}
