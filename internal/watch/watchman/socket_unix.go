//go:build unix

package watchman

import (
	"context"
	"net"
	"path/filepath"
)

func address(dir string) string { return filepath.Join(dir, "sock") }

func dial(ctx context.Context, address string) (net.Conn, error) {
	return new(net.Dialer).DialContext(ctx, "unix", address)
}
