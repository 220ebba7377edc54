package watchman

import (
	"context"
	"net"
	"path/filepath"

	"github.com/Microsoft/go-winio"
)

// address is a named pipe, which is what --sockname means on Windows.
func address(dir string) string { return `\\.\pipe\` + filepath.Base(dir) }

func dial(ctx context.Context, address string) (net.Conn, error) {
	return winio.DialPipeContext(ctx, address)
}
