//go:build !linux && !darwin

package edit

import (
	"errors"
	"os"
)

const (
	exchange renameMode = iota
	noReplace
)

func renameIn(*os.File, string, string, renameMode) error { return errors.ErrUnsupported }
