package proc

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"sextant/internal/fault"
)

func TestTemporaryProgramIsRefused(t *testing.T) {
	// A test binary lives where `go run` puts its own.
	if program, err := Self(); err == nil {
		t.Errorf("%s was taken for an installed program", program)
	}
}

func TestATranslocatedAppIsRefused(t *testing.T) {
	const bundle = "/Sextant.app/Contents/MacOS/sextant"
	err := checkPermanent("/private/var/folders/xk/9f3c_h2n0000gn/T/AppTranslocation/6F1B0C52-7A3E-4D09-9C11-52E8A4B7D310/d" + bundle)
	if err == nil || !strings.Contains(fault.From(err).Hint, "Applications") {
		t.Errorf("got %v", err)
	}
	if err := checkPermanent("/Applications" + bundle); err != nil {
		t.Error(err)
	}
}

func TestTheTwinWithoutAConsoleIsPreferred(t *testing.T) {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "sextant-tray.exe"), nil, 0o600); err != nil {
		t.Fatal(err)
	}
	for program, want := range map[string]string{
		"sextant.exe":       "sextant-tray.exe",
		"sextant.EXE":       "sextant-tray.exe",
		"sextant-tray.exe":  "sextant-tray.exe",
		"sextant-nogui.exe": "sextant-nogui.exe",
		"sextant":           "sextant",
	} {
		if got := withoutConsole(filepath.Join(dir, program)); got != filepath.Join(dir, want) {
			t.Errorf("%s gave %s", program, got)
		}
	}
}
