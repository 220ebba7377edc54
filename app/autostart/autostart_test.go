package autostart

import (
	"os"
	"path/filepath"
	"testing"
)

func TestTheProgramWithNoConsoleIsPreferred(t *testing.T) {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "sextant-tray.exe"), nil, 0o600); err != nil {
		t.Fatal(err)
	}
	for running, want := range map[string]string{
		"sextant.exe": "sextant-tray.exe", "sextant.EXE": "sextant-tray.exe", "sextant-tray.exe": "sextant-tray.exe",
		"sextant-nogui.exe": "sextant-nogui.exe", "sextant": "sextant",
	} {
		if got := withoutConsole(filepath.Join(dir, running)); got != filepath.Join(dir, want) {
			t.Errorf("%s would start %s", running, got)
		}
	}
}
