//go:build !nogui && linux

package ui

import (
	"cmp"
	"encoding/json"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/test"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"sextant/app"
	"sextant/app/folders"
	"sextant/internal/backend/builtin"
	"sextant/internal/engines"
	"sextant/prefs"
	"sextant/server"
	"sextant/tools"
)

// patience only turns a hang into a failure. No test depends on its length.
var patience = must(time.ParseDuration(cmp.Or(os.Getenv("SEXTANT_TEST_PATIENCE"), "3m")))

// user works the real widgets, on Fyne's windowless driver, over a real controller.
// The test's goroutine is the UI thread.
type user struct {
	*ui
	t      testing.TB
	home   folders.Folders
	posted chan func()
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func write(t testing.TB, path, content string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
}

func occupyPort(t testing.TB) (net.Listener, string) {
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	t.Cleanup(func() { _ = listener.Close() })
	return listener, strconv.Itoa(listener.Addr().(*net.TCPAddr).Port)
}

func freePort(t testing.TB) string {
	listener, port := occupyPort(t)
	_ = listener.Close()
	return port
}

// launch opens the window of an app that has no keyring.
func launch(t testing.TB, settings string) *user {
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
	u.screenSize = func() fyne.Size { return fyne.NewSize(1366, 768) }
	u.hasTray = func() bool { return true }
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
	walk(front(u.canvas()), func(object fyne.CanvasObject) { found = append(found, object) })
	return found
}

func (u *user) canvas() fyne.Canvas {
	if u.notice != nil {
		return u.notice.Canvas()
	}
	return u.window.Canvas()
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
	giveUp := time.After(patience)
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

func (u *user) stopsSeeing(part string) {
	u.t.Helper()
	u.until("the end of "+part, func() bool { return !strings.Contains(u.text(), part) })
}

func (u *user) press(label string) {
	u.t.Helper()
	u.offers(label).OnTapped()
}

func (u *user) offers(label string) *button {
	u.t.Helper()
	return find(u, label, func(b *button) bool { return b.Text == label })
}

// choose picks an item from the menu of the first row that has one.
func (u *user) choose(label string) {
	u.t.Helper()
	find(u, "a menu", func(b *button) bool { return b.Icon == theme.MoreHorizontalIcon() }).OnTapped()
	for _, object := range slices.Backward(test.LaidOutObjects(u.canvas().Overlays().Top())) {
		if item, tappable := object.(fyne.Tappable); tappable && slices.ContainsFunc(test.LaidOutObjects(object), reads(label)) {
			item.Tapped(&fyne.PointEvent{})
			return
		}
	}
	u.t.Fatalf("the menu has no item %q", label)
}

func reads(label string) func(fyne.CanvasObject) bool {
	return func(object fyne.CanvasObject) bool {
		text, isText := object.(*canvas.Text)
		return isText && strings.HasPrefix(text.Text, label)
	}
}

// inTray waits for an item of the tray's menu.
func (u *user) inTray(label string) (item *fyne.MenuItem) {
	u.t.Helper()
	u.until(label, func() bool {
		return slices.ContainsFunc(u.menu(u.state), func(candidate *fyne.MenuItem) bool {
			item = candidate
			return strings.HasPrefix(item.Label, label)
		})
	})
	return item
}

func (u *user) box(label string) *check {
	u.t.Helper()
	return find(u, label, func(c *check) bool { return strings.HasPrefix(c.Text, label) })
}

func (u *user) pick(label string) {
	u.t.Helper()
	find(u, label, func(o *option) bool { return strings.HasPrefix(o.label, label) }).pick()
}

func (u *user) toggle(label string) {
	u.t.Helper()
	box := u.box(label)
	box.SetChecked(!box.Checked)
}

func (u *user) entry(placeholder string) *entry {
	u.t.Helper()
	return find(u, placeholder, func(e *entry) bool { return strings.HasPrefix(e.PlaceHolder, placeholder) })
}

func (u *user) submit(e *entry, text string) {
	e.SetText(text)
	e.TypedKey(&fyne.KeyEvent{Name: fyne.KeyReturn})
}

func (u *user) key(name fyne.KeyName) {
	if focused := u.canvas().Focused(); focused != nil {
		focused.TypedKey(&fyne.KeyEvent{Name: name})
	} else {
		u.canvas().OnTypedKey()(&fyne.KeyEvent{Name: name})
	}
}

// call is an agent's. It waits for the engine.
func (u *user) call(tool, arguments string) string {
	endpoint := must(u.home.Endpoint().Read())
	call := server.RemoteCall{URL: endpoint.URL, Token: endpoint.Token, Tool: tool, Arguments: json.RawMessage(arguments)}
	for {
		if answer := must(call.Do(u.t.Context())).Text; !strings.Contains(answer, `"not_ready"`) {
			return answer
		}
	}
}

func (u *user) saved() prefs.Settings {
	settings, _, err := u.home.Settings().Load()
	if err != nil {
		u.t.Fatal(err)
	}
	return settings
}

func goProject(t testing.TB, goMod string) string {
	dir := t.TempDir()
	write(t, filepath.Join(dir, "go.mod"), goMod)
	write(t, filepath.Join(dir, "main.go"), "package main\n\nfunc main() { missing() }\n")
	return dir
}

// openShop starts a server with a project in which main calls First and Second.
func openShop(t testing.TB) (u *user, root string) {
	root = goProject(t, "module shop\n\ngo 1.22\n")
	write(t, filepath.Join(root, "main.go"), shopSource)
	u = launch(t, strings.Replace(enabledOn(freePort(t)), "{", `{"projects": [`+strconv.Quote(root)+`], `, 1))
	u.sees("Listening on")
	return u, root
}

const shopSource = "package main\n\nfunc First() {}\n\nfunc Second() {}\n\nfunc main() {\n\tFirst()\n\tSecond()\n}\n"

func read(path ...string) string { return string(must(os.ReadFile(filepath.Join(path...)))) }

// longText is that of the diff, output or result that is shown.
func (u *user) longText() string {
	u.t.Helper()
	return find(u, "a long text", func(c *fyne.Container) bool {
		_, isText := c.Layout.(*textView)
		return isText
	}).Layout.(*textView).text
}
