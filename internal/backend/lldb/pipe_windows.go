package lldb

import (
	"errors"
	"io"
)

// relay is not reached, since Find refuses Windows.
func relay(string, io.Writer) (finish func(), err error) { return nil, errors.ErrUnsupported }
