package proc

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"sextant/internal/fault"
)

// Self returns a path to this program that will still be there later.
func Self() (string, error) {
	program, err := os.Executable()
	if err != nil {
		return "", fmt.Errorf("finding this program: %w", err)
	}
	if strings.Contains(filepath.ToSlash(program), "/go-build") {
		return "", fault.New(fault.Unsupported, "this copy of Sextant is a temporary one made by `go run`").
			WithHint("Build or install Sextant, and do this from that copy.")
	}
	// A package manager's link on PATH survives an upgrade. Its target does not.
	running, err := os.Stat(program)
	if err != nil {
		return "", fmt.Errorf("finding this program: %w", err)
	}
	for _, dir := range filepath.SplitList(os.Getenv("PATH")) {
		link := filepath.Join(dir, filepath.Base(program))
		if info, err := os.Stat(link); err == nil && filepath.IsAbs(link) && os.SameFile(info, running) {
			return link, nil
		}
	}
	return program, nil
}
