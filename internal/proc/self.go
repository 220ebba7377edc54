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
	if err := checkPermanent(filepath.ToSlash(program)); err != nil {
		return "", err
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

func checkPermanent(program string) error {
	switch {
	case strings.Contains(program, "/go-build"):
		return fault.New(fault.Unsupported, "this copy of Sextant is a temporary one made by `go run`").
			WithHint("Build or install Sextant, and do this from that copy.")
	case strings.Contains(program, "/AppTranslocation/"):
		return fault.New(fault.Unsupported, "macOS runs this copy of Sextant from a temporary path, since it was not moved after its download").
			WithHint("Quit Sextant, drag it to Applications in the Finder, and open it from there.")
	}
	return nil
}

// SelfWithoutConsole is Self for a command that another program starts. Windows opens a window for a console program
// unless its parent forbids that, so this prefers the twin that the Windows package puts beside sextant.exe.
func SelfWithoutConsole() (string, error) {
	program, err := Self()
	return withoutConsole(program), err
}

func withoutConsole(program string) string {
	extension := filepath.Ext(program)
	twin := strings.TrimSuffix(program, extension) + "-tray.exe"
	if _, err := os.Stat(twin); err == nil && strings.EqualFold(extension, ".exe") {
		return twin
	}
	return program
}
