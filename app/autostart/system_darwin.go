package autostart

import (
	"os"
	"path/filepath"

	"github.com/adrg/xdg"

	"sextant/internal/atomicfile"
)

func label(name string) string { return "dev.sextant." + name }

// location is read by launchd at the next login, so nothing needs loading now.
func location(name string) string {
	return filepath.Join(xdg.Home, "Library", "LaunchAgents", label(name)+".plist")
}

func install(name string, command []string) error {
	return atomicfile.Write(location(name), []byte(launchAgent(label(name), command)), 0o644)
}

func uninstall(name string) error { return atomicfile.Remove(location(name)) }

func installed(name string) bool {
	_, err := os.Stat(location(name))
	return err == nil
}
