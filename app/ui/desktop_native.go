//go:build !nogui && (darwin || windows)

package ui

import (
	"runtime"
	"time"

	"github.com/go-gl/glfw/v3.3/glfw"
)

// mnemonic marks the next letter of a menu's label as its key, unless doubled.
// macOS has no such mark.
var mnemonic = map[string]string{"windows": "&"}[runtime.GOOS]

// Available has nothing to check: these systems come with their desktop.
func (Desktop) Available() error { return nil }

// HasTray is true, as the menu bar and the notification area are always there.
func (Desktop) HasTray() bool { return true }

func canOfferTray() bool { return true }

// waitWhileIdle handles the system's events at once, since they drive the tray's menu.
func waitWhileIdle(limit time.Duration) { glfw.WaitEventsTimeout(limit.Seconds()) }
