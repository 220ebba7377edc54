//go:build !linux

package edit

import (
	"errors"
	"io/fs"
	"os"
)

func createUnnamed(*os.File, fs.FileMode) (*os.File, error) { return nil, errors.ErrUnsupported }

func linkUnnamed(_, _ *os.File, _ string) error { return errors.ErrUnsupported }

func hasWriters(*os.File) bool { return false }
