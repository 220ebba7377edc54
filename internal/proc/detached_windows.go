package proc

import (
	"errors"
	"os"
	"time"
)

// StartDetached is for the login shell, which Windows does not have.
func StartDetached(Spec, time.Duration) (*os.File, error) { return nil, errors.ErrUnsupported }
