//go:build unix

package lldb

import (
	"errors"
	"io"
	"os"
	"syscall"

	"sextant/internal/safe"
)

// relay makes a named pipe, and copies what is written to it. finish returns once every other writer has closed it.
func relay(path string, to io.Writer) (finish func(), err error) {
	if err := syscall.Mkfifo(path, 0o600); err != nil {
		return nil, err
	}
	reader, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	// Without a writer the pipe would read as ended.
	writer, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return nil, errors.Join(err, reader.Close())
	}
	// Go cannot poll a named pipe on macOS.
	if err := syscall.SetNonblock(int(reader.Fd()), false); err != nil {
		return nil, errors.Join(err, reader.Close(), writer.Close())
	}
	copied := safe.Start(func() error {
		_, err := io.Copy(to, reader)
		return errors.Join(err, reader.Close())
	})
	return func() {
		_ = writer.Close() // Nothing was written to it.
		<-copied
	}, nil
}
