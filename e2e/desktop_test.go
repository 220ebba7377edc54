//go:build linux

package e2e

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/godbus/dbus/v5"
)

// startBus starts a session bus that launches no services of its own.
func (m *machine) startBus() *dbus.Conn {
	m.t.Helper()
	address := m.env["DBUS_SESSION_BUS_ADDRESS"]
	config := m.write("bus.conf", `<busconfig><type>session</type><listen>`+address+`</listen>
		<policy context="default"><allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/></policy></busconfig>`)
	m.start("", "dbus-daemon", "--nofork", "--print-address", "--config-file", config).awaitOutput("guid=")
	bus := must(dbus.Connect(address))
	m.t.Cleanup(func() { _ = bus.Close() })
	return bus
}

// startKeyring starts gnome-keyring. The first start must be unlocked, which makes the keyring.
func (m *machine) startKeyring(bus *dbus.Conn, unlocked bool) *process {
	m.t.Helper()
	args := []string{"--foreground", "--components=secrets"}
	if unlocked {
		args = append(args, "--unlock")
	}
	daemon := m.start("a password", "gnome-keyring-daemon", args...)
	eventually(m.t, "the keyring", func() bool {
		locked, err := bus.Object("org.freedesktop.secrets", "/org/freedesktop/secrets/collection/login").
			GetProperty("org.freedesktop.Secret.Collection.Locked")
		return err == nil && locked.Value() == !unlocked
	})
	return daemon
}

func (m *machine) tokenInKeyring() string {
	m.t.Helper()
	return m.exec("secret-tool", "lookup", "service", "sextant").stdout
}

// The screen is a small laptop's.
const screenWidth, screenHeight = 1366, 768

func (m *machine) startDisplay() {
	m.t.Helper()
	server := m.start("", "/bin/sh", "-c",
		fmt.Sprintf("exec Xvfb -displayfd 1 -screen 0 %dx%dx24 -nolisten tcp -noreset 2>/dev/null", screenWidth, screenHeight))
	server.awaitOutput("\n")
	m.env["DISPLAY"] = ":" + strings.TrimSpace(server.printed())
}

// window returns the id of the visible window with that title, or "".
func (m *machine) window(title string) string {
	m.t.Helper()
	return strings.TrimSpace(m.exec("xdotool", "search", "--onlyvisible", "--name", "^"+title+"$").stdout)
}

func (m *machine) awaitWindow(title string) (id string) {
	m.t.Helper()
	eventually(m.t, "the window "+title, func() bool {
		id = m.window(title)
		return id != ""
	})
	return id
}

// pressCornerButton clicks the button at the bottom right of a window until that closes it.
func (m *machine) pressCornerButton(title string) {
	m.t.Helper()
	id := m.awaitWindow(title)
	eventually(m.t, title+" to close", func() bool {
		_, size, _ := strings.Cut(m.exec("xdotool", "getwindowgeometry", id).stdout, "Geometry: ")
		var width, height int
		must(fmt.Sscanf(size, "%dx%d", &width, &height))
		m.exec("xdotool", "windowraise", id, "mousemove", "--window", id, strconv.Itoa(width-60), strconv.Itoa(height-30), "click", "1")
		return m.window(title) == ""
	})
}

func (m *machine) awaitClipboard(prefix string) (text string) {
	m.t.Helper()
	eventually(m.t, prefix+" on the clipboard", func() bool {
		text = m.exec("xclip", "-selection", "clipboard", "-out").stdout
		return strings.HasPrefix(text, prefix)
	})
	return text
}

// panel stands in for the desktop's panel, to which tray icons report.
type panel struct{}

func (panel) RegisterStatusNotifierItem(string) *dbus.Error { return nil }

func startPanel(bus *dbus.Conn) {
	check(bus.Export(panel{}, "/StatusNotifierWatcher", "org.kde.StatusNotifierWatcher"))
	must(bus.RequestName("org.kde.StatusNotifierWatcher", dbus.NameFlagDoNotQueue))
}

// tray is the running app, as a panel sees it.
type tray struct {
	*process
	menu, icon dbus.BusObject
}

func (m *machine) startTray(bus *dbus.Conn, flags ...string) *tray {
	m.t.Helper()
	app := m.start("", m.binary, flags...)
	name := fmt.Sprintf("org.kde.StatusNotifierItem-%d-1", app.pid)
	icon := &tray{app, bus.Object(name, "/StatusNotifierMenu"), bus.Object(name, "/StatusNotifierItem")}
	icon.await("Quit")
	return icon
}

type menuItem struct {
	id      int32
	label   string
	checked bool
}

// items is empty while the menu is not up, or is being replaced.
func (t *tray) items() (items []menuItem) {
	var revision uint32
	var root struct {
		ID         int32
		Properties map[string]dbus.Variant
		Children   []dbus.Variant
	}
	if t.menu.Call("com.canonical.dbusmenu.GetLayout", 0, int32(0), int32(-1), []string{}).Store(&revision, &root) != nil {
		return nil
	}
	for _, child := range root.Children {
		fields := child.Value().([]any)
		properties := fields[1].(map[string]dbus.Variant)
		if label, ok := properties["label"].Value().(string); ok {
			items = append(items, menuItem{fields[0].(int32), label, properties["toggle-state"].Value() == int32(1)})
		}
	}
	if len(items) == 0 || items[len(items)-1].label != "Quit" {
		return nil
	}
	return items
}

// await waits for an item whose label holds the text.
func (t *tray) await(text string) (item menuItem) {
	t.t.Helper()
	eventually(t.t, "the menu item "+text, func() bool {
		if t.ended() {
			t.t.Fatal("the app has ended")
		}
		items := t.items()
		index := slices.IndexFunc(items, func(item menuItem) bool { return strings.Contains(item.label, text) })
		if index >= 0 {
			item = items[index]
		}
		return index >= 0
	})
	return item
}

func (t *tray) click(text string) {
	t.t.Helper()
	// Quit may end the app before it replies.
	t.menu.Call("com.canonical.dbusmenu.Event", 0, t.await(text).id, "clicked", dbus.MakeVariant(""), uint32(0))
}

// openFromTray clicks until the window is there, since a click is lost if it
// comes while the menu is replaced, as it is once at start.
func (m *machine) openFromTray(t *tray, item, title string) {
	m.t.Helper()
	eventually(m.t, "the window "+title, func() bool {
		if m.window(title) != "" {
			return true
		}
		t.click(item)
		return false
	})
}

func (t *tray) picture() string {
	return must(t.icon.GetProperty("org.kde.StatusNotifierItem.IconPixmap")).String()
}
