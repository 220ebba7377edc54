//go:build !windows

package control

import (
	"context"
	"net"
	"os"
)

// listenAt returns the address that it took, which here is always the one given.
func listenAt(socket string) (net.Listener, string, error) {
	listener, err := new(net.ListenConfig).Listen(context.Background(), "unix", socket)
	if err != nil {
		return nil, socket, err
	}
	if err := os.Chmod(socket, 0o600); err != nil {
		_ = listener.Close()
		return nil, socket, err
	}
	return listener, socket, nil
}

func dialAt(ctx context.Context, address string) (net.Conn, error) {
	return dialSocket(ctx, address)
}
