package proc

import "testing"

func TestTemporaryProgramIsRefused(t *testing.T) {
	// A test binary lives where `go run` puts its own.
	if program, err := Self(); err == nil {
		t.Errorf("%s was taken for an installed program", program)
	}
}
