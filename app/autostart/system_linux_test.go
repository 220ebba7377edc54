package autostart

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/adrg/xdg"
)

func scratchConfig(t *testing.T) {
	t.Cleanup(xdg.Reload)
	t.Setenv("XDG_CONFIG_HOME", t.TempDir())
	xdg.Reload()
}

// GLib is what GNOME, Xfce and Cinnamon launch entries with.
func TestGLibLaunchesTheEntryWithEachWordIntact(t *testing.T) {
	for _, folder := range []string{"My Apps é$", "100%"} {
		scratchConfig(t)
		program := filepath.Join(t.TempDir(), folder, "sextant")
		if err := os.Mkdir(filepath.Dir(program), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(program, []byte("#!/bin/sh\nprintf '%s\\n' \"$@\"\n"), 0o700); err != nil {
			t.Fatal(err)
		}
		item := Item{Name: "sextant", Arguments: awkwardWords}
		if err := item.enable(program); err != nil {
			t.Fatal(err)
		}
		launch := exec.CommandContext(t.Context(), "gio", "launch", item.Location())
		launch.Env = []string{
			"PATH=" + os.Getenv("PATH"),
			"LC_ALL=C.UTF-8",
			"HOME=" + t.TempDir(),
			"DBUS_SESSION_BUS_ADDRESS=disabled:",
		}
		// The program inherits the pipe, so reading to its end waits for it.
		got, err := launch.Output()
		if want := strings.Join(awkwardWords, "\n") + "\n"; string(got) != want || err != nil {
			t.Errorf("%s: got %q, %v; want %q", folder, got, err, want)
		}
	}
}

func TestOnAndOff(t *testing.T) {
	scratchConfig(t)
	item := Item{Name: "sextant"}
	if item.Enabled() || item.Disable() != nil {
		t.Fatal("a missing item is on, or cannot be turned off")
	}
	if err := item.enable("/bin/true"); err != nil || !item.Enabled() {
		t.Fatalf("not on: %v", err)
	}
	if err := os.WriteFile(item.Location(), []byte(desktopEntry([]string{"/bin/true"})+"Hidden = true\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	if item.Enabled() {
		t.Error("an item that the desktop turned off is reported as on")
	}
	if err := item.enable("/bin/true\nExec=other"); err == nil {
		t.Error("a line break went into the entry")
	}
	if err := item.Disable(); err != nil {
		t.Fatal(err)
	}
	if _, err := os.Stat(item.Location()); err == nil {
		t.Error("the entry is left behind")
	}
}
