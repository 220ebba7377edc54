//go:build !nogui && !darwin && !windows

package ui

import (
	"context"
	"fmt"
	"os"
	"time"

	"github.com/go-gl/glfw/v3.3/glfw"

	"sextant/internal/fault"
	"sextant/internal/sessionbus"
)

// mnemonic marks the next letter of a menu's label as its key, unless doubled.
const mnemonic = "_"

// Available fails if no window can be opened.
func (Desktop) Available() error {
	const hint = "Run `sextant serve`, which is the same server with no GUI."
	if os.Getenv("DISPLAY") == "" && os.Getenv("WAYLAND_DISPLAY") == "" {
		return fault.New(fault.Unsupported, "there is no display to show the tray app on").WithHint(hint)
	}
	if err := tryWindow(); err != nil {
		return fault.New(fault.Unsupported, "no window can be opened on the display %q (%v)", os.Getenv("DISPLAY"), err).WithHint(hint)
	}
	return nil
}

// tryWindow goes ahead of Fyne, which crashes on a dead display or one with no OpenGL.
func tryWindow() (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%v", cause)
		}
	}()
	if err := glfw.Init(); err != nil {
		return err
	}
	defer glfw.Terminate()
	glfw.WindowHint(glfw.Visible, glfw.False)
	_, err = glfw.CreateWindow(1, 1, "", nil, nil)
	return err
}

// HasTray reports whether a panel shows tray icons. Stock GNOME has none.
func (Desktop) HasTray() bool {
	owned, err := nameHasOwner("org.kde.StatusNotifierWatcher")
	return err == nil && owned
}

// canOfferTray needs only a session bus, as at login the panel may come after
// us. With no bus, the tray library crashes when it is stopped.
func canOfferTray() bool {
	_, err := nameHasOwner("org.freedesktop.DBus")
	return err == nil
}

func nameHasOwner(name string) (owned bool, err error) {
	ctx, cancel := context.WithTimeout(context.Background(), 3*time.Second)
	defer cancel()
	bus, err := sessionbus.Open(ctx)
	if err != nil {
		return false, err
	}
	defer func() { _ = bus.Close() }()
	err = bus.BusObject().CallWithContext(ctx, "org.freedesktop.DBus.NameHasOwner", 0, name).Store(&owned)
	return owned, err
}

// waitWhileIdle only sleeps, which is cheaper than waiting for events. The tray's menu is another process's.
func waitWhileIdle(limit time.Duration) { time.Sleep(limit) }
