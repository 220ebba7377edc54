//go:build linux

package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/godbus/dbus/v5"
)

// newDesktop is a machine with a display, a panel and an unlocked keyring.
func newDesktop(t testing.TB) (m *machine, bus *dbus.Conn, keyring *process) {
	m = newMachine(t, full)
	m.startDisplay()
	bus = m.startBus()
	startPanel(bus)
	return m, bus, m.startKeyring(bus, true)
}

func TestFromEnablingInTheTrayToDisabling(t *testing.T) {
	m, bus, _ := newDesktop(t)
	project := m.goProject("code/my_shop")
	port := m.configure(nil)
	tray := m.startTray(bus)
	m.awaitWindow("Sextant") // The first launch opens it.

	var labels []string
	eventually(t, "the menu", func() bool {
		for _, item := range tray.items() {
			labels = append(labels, item.label)
		}
		return labels != nil
	})
	want := []string{
		"Off",
		"Enable server",
		"Read-only",
		"Connect an agent…",
		"Copy claude command",
		"Copy URL",
		"Copy token",
		"Start at login",
		"Preferences…",
		"Quit",
	}
	if !slices.Equal(labels, want) {
		t.Errorf("the menu is %q, want %q", labels, want)
	}
	offIcon := tray.picture()

	m.openFromTray(tray, "Enable server", "Enable Sextant")
	if exists(m.endpointFile()) {
		t.Fatal("the server started before the notice was answered")
	}
	m.pressCornerButton("Enable Sextant")
	listening := fmt.Sprintf("Listening on 127.0.0.1:%d", port)
	tray.await(listening)
	if !tray.await("Enable server").checked {
		t.Error("Enable server is not checked")
	}
	eventually(t, "the icon to change", func() bool { return tray.picture() != offIcon })

	endpoint := m.endpoint()
	requireMode(t, m.endpointFile(), 0o600)
	requireMode(t, m.state, 0o700)
	if kept := m.tokenInKeyring(); kept != endpoint.Token || len(kept) != 64 || exists(filepath.Join(m.state, "token")) {
		t.Fatalf("the keyring holds %q, and should be the only store of %q", kept, endpoint.Token)
	}
	tray.click("Copy URL")
	m.awaitClipboard(endpoint.URL)
	tray.click("Copy token")
	m.awaitClipboard(endpoint.Token)
	tray.click("Copy claude command")
	copied := regexp.MustCompile(`'(http://\S+)' --header "Authorization: Bearer (\w+)"`).
		FindStringSubmatch(m.awaitClipboard("claude mcp"))
	url, token := copied[1], copied[2]

	agent := connect(t, url, token)
	question := fmt.Sprintf(`{"project":%q,"symbol":"Total"}`, project)
	mentions(t, agent.call("find_references", question), `"untrusted"`)
	// In a menu's label, two underscores show as one.
	tray.click("Trust " + strings.ReplaceAll(project, "_", "__"))
	eventually(t, "the offer to go", func() bool { return len(tray.items()) == len(want) })
	mentions(t, agent.call("find_references", question), "main.go:3", "complete=true")

	m.ok("token", "regenerate")
	requireRefused(t, url, token)
	fresh := m.endpoint().Token
	if fresh == token || fresh != m.tokenInKeyring() {
		t.Errorf("endpoint.json has %q and the keyring %q, after %q", fresh, m.tokenInKeyring(), token)
	}
	connect(t, url, fresh)

	engine := m.status().Projects[0].Engines[0].PID
	tray.click("Enable server")
	tray.await("Off")
	if portOpen(url) || exists(m.endpointFile()) {
		t.Error("the port or endpoint.json outlived the server")
	}
	eventually(t, "the engine to end", func() bool { return !exists(fmt.Sprint("/proc/", engine)) })

	// From now on it takes one click, and holds across a restart.
	tray.click("Enable server")
	tray.await(listening)
	tray.click("Quit")
	eventually(t, "the app to quit", tray.ended)
	if tray.status != 0 || exists(m.endpointFile()) {
		t.Errorf("quitting gave status %d, or left endpoint.json", tray.status)
	}
	m.startTray(bus).await(listening)
	connect(t, url, fresh)

	for _, file := range []string{"settings.json", "logs/sextant.log"} {
		content := string(must(os.ReadFile(filepath.Join(m.state, file))))
		if strings.Contains(content, token) ||
			strings.Contains(content, fresh) {
			t.Errorf("%s holds a token", file)
		}
	}
}

func TestSecondLaunchRaisesTheWindow(t *testing.T) {
	m, bus, _ := newDesktop(t)
	tray := m.startTray(bus, "--background")
	if m.window("Sextant") != "" {
		t.Error("--background opened the window")
	}
	mentions(t, m.fails(1, "serve"), fmt.Sprintf("tray, process %d", tray.pid))
	m.ok()
	m.awaitWindow("Sextant")

	tray.click("Start at login")
	eventually(t, "the check mark", func() bool { return tray.await("Start at login").checked })
	mentions(t, m.ok("autostart", "status"), "on (")
	m.ok("autostart", "off")
	eventually(t, "the check mark to go", func() bool { return !tray.await("Start at login").checked })
	if status := tray.stop(syscall.SIGHUP); status != 0 {
		t.Errorf("exit status %d", status)
	}
}

func TestEveryLaunchOpensTheWindowWhereThereIsNoTray(t *testing.T) {
	m := newMachine(t, full)
	m.startDisplay()
	for range 2 {
		app := m.start("", m.binary)
		m.exec("xdotool", "windowfocus", "--sync", m.awaitWindow("Sextant"))
		if status := app.stop(syscall.SIGTERM); status != 0 {
			t.Fatalf("exit status %d", status)
		}
		eventually(t, "the window to go", func() bool { return m.window("Sextant") == "" })
	}
}

func TestTrayWithNoDisplayNamesServe(t *testing.T) {
	m := newMachine(t, full)
	mentions(t, m.fails(1), "no display", "sextant serve")
	m.env["DISPLAY"] = "nonsense"
	mentions(t, m.fails(1), "nonsense", "sextant serve")
	mentions(t, newMachine(t, nogui).fails(1), "no tray", "sextant serve")
}

func TestCommandsOfTheFullBuildPrintNothingOfFyne(t *testing.T) {
	m := newMachine(t, full)
	if result := m.exec(m.binary, "--version"); result.stderr != "" || !strings.HasPrefix(result.stdout, "sextant ") {
		t.Errorf("got %+v", result)
	}
}

func TestTrayWaitsForTheKeyringAndMakesNoNewToken(t *testing.T) {
	m, bus, keyring := newDesktop(t)
	token := m.ok("token", "show")
	keyring.stop(syscall.SIGTERM)

	m.configure(settings{"enabled": true, "noticeAccepted": true})
	tray := m.startTray(bus, "--background")
	tray.await("is not running")
	keyring = m.startKeyring(bus, false)
	tray.await("is locked")
	tray.await("Unlock")
	mentions(t, m.fails(1, "doctor"), "is locked", "Unlock it")
	mentions(t, m.fails(1, "token", "show"), "is locked", "Unlock it")
	if exists(m.endpointFile()) || exists(filepath.Join(m.state, "token")) {
		t.Fatal("a token was made while the keyring was locked")
	}

	keyring.stop(syscall.SIGTERM)
	m.startKeyring(bus, true)
	tray.await("Listening on")
	if served := m.endpoint().Token; served != token {
		t.Errorf("the token changed from %q to %q", token, served)
	}
}

func TestTraySaysWhyTheServerIsDown(t *testing.T) {
	m, bus, _ := newDesktop(t)
	m.write("sextant/settings.json", "{\n\"enabled\": yes\n}")
	tray := m.startTray(bus, "--background")
	m.openFromTray(tray, "Show the mistake in the settings", "Sextant")

	other, port := occupyPort()
	m.configure(settings{"enabled": true, "noticeAccepted": true, "port": port})
	tray.await(fmt.Sprintf("Port %d is already in use", port))
	check(other.Close())
	tray.click("Try again")
	tray.await(fmt.Sprintf("Listening on 127.0.0.1:%d", port))
}

// notifications stands in for the desktop's service. It passes on each title and body, and the closing of one.
type notifications chan string

func (n notifications) Notify(
	_ string,
	_ uint32,
	_, title, body string,
	_ []string,
	_ map[string]dbus.Variant,
	_ int32,
) (uint32, *dbus.Error) {
	n <- title + "\n" + body
	return 1, nil
}

func (n notifications) CloseNotification(uint32) *dbus.Error {
	n <- "closed"
	return nil
}

func startNotifications(bus *dbus.Conn) notifications {
	n := make(notifications, 10)
	check(bus.Export(n, "/org/freedesktop/Notifications", "org.freedesktop.Notifications"))
	must(bus.RequestName("org.freedesktop.Notifications", dbus.NameFlagDoNotQueue))
	return n
}

func (n notifications) next(t *testing.T) string {
	t.Helper()
	eventually(t, "a notification", func() bool { return len(n) > 0 })
	return <-n
}

func TestAFolderIsTrustedFromItsNotification(t *testing.T) {
	m, bus, _ := newDesktop(t)
	shown := startNotifications(bus)
	project := m.goProject("<shop>")
	m.configure(settings{"enabled": true, "noticeAccepted": true})
	tray := m.startTray(bus, "--background")
	mentions(t, m.agent().call("get_outline", fmt.Sprintf(`{"project":%q,"path":"main.go"}`, project)), `"untrusted"`)
	mentions(t, shown.next(t), "test asked for a folder", "~/&lt;shop&gt;")
	check(bus.Emit("/org/freedesktop/Notifications", "org.freedesktop.Notifications.ActionInvoked", uint32(1), "act"))
	mentions(t, shown.next(t), "closed")
	mentions(t, m.call("get_outline", "project="+project, "path=main.go"), "main")

	// The project is still listed after a restart.
	tray.stop(syscall.SIGTERM)
	m.startTray(bus, "--background")
	m.ok()
	m.sees("Sextant", "Listening on")
	m.press("Sextant", "ctrl+5")
	m.sees("Sextant", "Not open")
}

func TestAFailureAtLoginIsAnnounced(t *testing.T) {
	m, bus, _ := newDesktop(t)
	shown := startNotifications(bus)
	other, port := occupyPort()
	defer func() { _ = other.Close() }()
	m.configure(settings{"enabled": true, "noticeAccepted": true, "port": port})
	m.startTray(bus, "--background")
	mentions(t, shown.next(t), "could not start")
}
