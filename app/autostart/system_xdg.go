//go:build !darwin && !windows

package autostart

import (
	"os"
	"path/filepath"

	"github.com/adrg/xdg"

	"sextant/internal/atomicfile"
)

func location(name string) string {
	return filepath.Join(xdg.ConfigHome, "autostart", name+".desktop")
}

func install(name string, command []string) error {
	return atomicfile.Write(location(name), []byte(desktopEntry(command)), 0o644)
}

func uninstall(name string) error { return atomicfile.Remove(location(name)) }

func installed(name string) bool {
	entry, err := os.ReadFile(location(name))
	return err == nil && desktopEntryRuns(string(entry))
}
