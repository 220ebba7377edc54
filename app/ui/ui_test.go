//go:build !nogui && linux

package ui

import (
	"net"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/test"
	"fyne.io/fyne/v2/widget"

	"sextant/app"
	"sextant/app/folders"
	"sextant/internal/backend/builtin"
	"sextant/internal/engines"
	"sextant/prefs"
	"sextant/tools"
)

// user works the real widgets, on Fyne's windowless driver, over a real controller.
// The test's goroutine is the UI thread.
type user struct {
	*ui
	t      *testing.T
	home   folders.Folders
	posted chan func()
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func write(t *testing.T, path, content string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
}

func occupyPort(t *testing.T) (net.Listener, string) {
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	t.Cleanup(func() { _ = listener.Close() })
	return listener, strconv.Itoa(listener.Addr().(*net.TCPAddr).Port)
}

func freePort(t *testing.T) string {
	listener, port := occupyPort(t)
	_ = listener.Close()
	return port
}

// launch opens the window of an app that has no keyring.
func launch(t *testing.T, settings string) *user {
	t.Setenv("SEXTANT_ENGINES", engines.DefaultDir())
	t.Setenv("GOCACHE", filepath.Join(must(os.UserCacheDir()), "go-build"))
	scratch := t.TempDir()
	t.Setenv("HOME", scratch)
	t.Setenv("SHELL", "/bin/sh")
	t.Setenv("DBUS_SESSION_BUS_ADDRESS", "unix:path="+filepath.Join(scratch, "none"))
	if err := os.MkdirAll(filepath.Join(scratch, ".config/go/telemetry"), 0o700); err != nil {
		t.Fatal(err)
	}
	write(t, filepath.Join(scratch, ".config/go/telemetry/mode"), "off")
	home := must(folders.Under(filepath.Join(scratch, "sextant")))
	write(t, string(home.Settings()), settings)

	controller := must(app.Start(app.Options{Folders: home, Languages: builtin.Languages(), Tools: tools.Catalogue()}, app.Tray))
	t.Cleanup(controller.Close)
	u := &user{ui: newUI(t.Context(), test.NewTempApp(t), controller), t: t, home: home, posted: make(chan func())}
	u.post = func(draw func()) {
		select {
		case u.posted <- draw:
		case <-t.Context().Done():
		}
	}
	u.show(controller.State())
	u.openWindow()
	controller.Watch(func(state app.State) { u.do(func() { u.show(state) }) })
	return u
}

func enabledOn(port string) string {
	return `{"enabled": true, "noticeAccepted": true, "installEngines": false, "port": ` + port + `}`
}

// visible lists the widgets that the user can reach: those of the notice or of a
// dialog if one is up, and else those of the selected tab.
func (u *user) visible() (found []fyne.CanvasObject) {
	canvas := u.window.Canvas()
	if u.notice != nil && !u.state.Settings.NoticeAccepted {
		canvas = u.notice.Canvas()
	}
	var walk func(fyne.CanvasObject)
	walk = func(object fyne.CanvasObject) {
		if !object.Visible() {
			return
		}
		found = append(found, object)
		switch object := object.(type) {
		case *fyne.Container:
			for _, child := range object.Objects {
				walk(child)
			}
		case *container.AppTabs:
			walk(object.Selected().Content)
		case *container.Scroll:
			walk(object.Content)
		case *container.Split:
			walk(object.Leading)
			walk(object.Trailing)
		case *widget.PopUp:
			walk(object.Content)
		}
	}
	if dialog := canvas.Overlays().Top(); dialog != nil {
		walk(dialog)
	} else {
		walk(canvas.Content())
	}
	return found
}

func (u *user) text() string {
	var all strings.Builder
	for _, object := range u.visible() {
		if label, ok := object.(*widget.Label); ok {
			all.WriteString(label.Text + "\n")
		}
	}
	return all.String()
}

// until runs the UI thread until done.
func (u *user) until(what any, done func() bool) {
	u.t.Helper()
	giveUp := time.After(3 * time.Minute)
	for !done() {
		select {
		case draw := <-u.posted:
			draw()
		case <-giveUp:
			u.t.Fatalf("gave up waiting for %q; the window says:\n%s", what, u.text())
		}
	}
}

func (u *user) sees(parts ...string) {
	u.t.Helper()
	u.until(parts, func() bool {
		return !slices.ContainsFunc(parts, func(part string) bool { return !strings.Contains(u.text(), part) })
	})
}

// find waits for the first visible widget that matches.
func find[W fyne.CanvasObject](u *user, what string, matches func(W) bool) (found W) {
	u.t.Helper()
	u.until(what, func() bool {
		return slices.ContainsFunc(u.visible(), func(object fyne.CanvasObject) (ok bool) {
			found, ok = object.(W)
			return ok && matches(found)
		})
	})
	return found
}

func (u *user) press(label string) {
	u.t.Helper()
	test.Tap(find(u, label, func(b *widget.Button) bool { return b.Text == label }))
}

func (u *user) box(label string) *widget.Check {
	u.t.Helper()
	return find(u, label, func(c *widget.Check) bool { return c.Text == label })
}

func (u *user) entry(placeholder string) *widget.Entry {
	u.t.Helper()
	return find(u, placeholder, func(e *widget.Entry) bool { return strings.HasPrefix(e.PlaceHolder, placeholder) })
}

func (u *user) openTab(title string) {
	u.window.openTab(title)
}

func (u *user) saved() prefs.Settings {
	settings, _, err := u.home.Settings().Load()
	if err != nil {
		u.t.Fatal(err)
	}
	return settings
}

func goProject(t *testing.T, goMod string) string {
	dir := t.TempDir()
	write(t, filepath.Join(dir, "go.mod"), goMod)
	write(t, filepath.Join(dir, "main.go"), "package main\n\nfunc main() { missing() }\n")
	return dir
}
