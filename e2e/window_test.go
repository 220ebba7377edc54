//go:build linux

package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/godbus/dbus/v5"
)

// press types keys into a window.
func (m *machine) press(title string, keys ...string) {
	m.t.Helper()
	m.exec("xdotool", append([]string{"windowfocus", "--sync", m.awaitWindow(title), "key"}, keys...)...)
}

// sees waits until a window shows a text, as it is read off the screen.
func (m *machine) sees(title, text string) {
	m.t.Helper()
	const read = `import -window "$1" -colorspace Gray -resize 200% png:- | OMP_THREAD_LIMIT=1 tesseract - - --psm 11`
	id := m.awaitWindow(title)
	eventually(m.t, text+" in the window "+title, func() bool {
		shown := m.exec("/bin/sh", "-c", "PATH=/usr/bin:/bin; "+read, "sh", id).stdout
		return strings.Contains(strings.Join(strings.Fields(shown), " "), text)
	})
}

// servingDesktop runs the tray app with one Go project.
func servingDesktop(t *testing.T) (m *machine, bus *dbus.Conn, app *tray) {
	m, bus, _ = newDesktop(t)
	m.dir = m.goProject("shop")
	m.configure(settings{"enabled": true, "noticeAccepted": true, "projects": []string{m.dir}})
	app = m.startTray(bus, "--background")
	app.await("Listening on")
	return m, bus, app
}

func (m *machine) agent() *agent {
	endpoint := m.endpoint()
	return connect(m.t, endpoint.URL, endpoint.Token)
}

func (m *machine) read(path string) string {
	return string(must(os.ReadFile(filepath.Join(m.home, path))))
}

const renameTotal = `{"symbol":"Total","newName":"Sum"}`

func TestARenameIsUndoneInTheWindowAfterARestart(t *testing.T) {
	m, bus, tray := servingDesktop(t)
	sources := func() string { return m.read("shop/main.go") + m.read("shop/total.go") }
	original := sources()
	mentions(t, m.agent().call("rename", renameTotal), "undoId")
	mentions(t, sources(), "func Sum(", "Sum(1)")
	m.ok("quit")
	eventually(t, "the app to quit", tray.ended)

	m.startTray(bus, "--background").await("Undo: Renamed Total to Sum")
	m.ok()
	m.sees("Sextant", "Listening on")
	m.press("Sextant", "ctrl+2")
	m.sees("Sextant", "What agents changed")
	m.sees("Sextant", "2 files")
	m.press("Sextant", "Tab", "Tab", "Return")
	eventually(t, "the undo", func() bool { return sources() == original })
	eventually(t, "its record", func() bool { return strings.Contains(m.ok("changes"), "undone") })
	mentions(t, m.ok("changes"), "Renamed Total to Sum · shop · 2 files · test")
}

func TestAHangingTestIsStoppedInTheWindow(t *testing.T) {
	m, _, tray := servingDesktop(t)
	pidFile := filepath.Join(m.home, "pid")
	m.write("shop/hang_test.go", fmt.Sprintf(`package main

import ("fmt"; "os"; "testing"; "time")

func TestHangs(t *testing.T) {
	os.WriteFile(%q, fmt.Append(nil, os.Getpid()), 0o600)
	time.Sleep(time.Hour)
}
`, pidFile))
	m.start("", m.binary, "call", "run_tests")
	eventually(t, "the test to start", func() bool { return exists(pidFile) && m.read("pid") != "" })
	mentions(t, m.fails(1, "quit"), "is still running in shop")
	eventually(t, "the tooltip", func() bool {
		return strings.Contains(must(tray.icon.GetProperty("org.kde.StatusNotifierItem.ToolTip")).String(), "Running in shop")
	})

	m.openFromTray(tray, "Running in shop", "Sextant")
	m.sees("Sextant", "TestHangs")
	m.press("Sextant", "Tab", "Return")
	eventually(t, "the test's process to end", func() bool { return !exists("/proc/" + m.read("pid")) })
	eventually(t, "the run to end", func() bool { return strings.Contains(m.ok("runs"), "stopped") })
}

func TestACopiedCommandIsRepairedAfterANewToken(t *testing.T) {
	m := withAgent(t, "claude")
	path := m.env["PATH"]
	m.binary = must(full())
	m.env["PATH"] = os.Getenv("PATH")
	m.startDisplay()
	bus := m.startBus()
	startPanel(bus)
	m.startKeyring(bus, true)
	m.env["PATH"] = path
	m.configure(settings{"enabled": true, "noticeAccepted": true})
	tray := m.startTray(bus, "--background")
	tray.await("Listening on")
	eventually(t, "the command on the clipboard", func() bool {
		tray.click("Copy claude command")
		return strings.HasPrefix(m.exec("xclip", "-selection", "clipboard", "-out").stdout, "claude mcp")
	})
	m.shell(m.awaitClipboard("claude mcp"))
	mentions(t, m.shell("claude mcp list"), "Connected")
	m.ok("doctor")

	mentions(t, m.ok("token", "regenerate"), "Claude Code has an old token")
	mentions(t, m.shell("claude mcp list"), "Failed")
	mentions(t, m.fails(1, "doctor"), "has an old token", "sextant repair claude")
	tray.await("Repair Claude Code")
	m.ok()
	m.sees("Sextant", "Listening on")
	m.press("Sextant", "ctrl+6")
	m.sees("Sextant", "Coding agents")
	m.press("Sextant", "Tab", "Return")
	token := m.endpoint().Token
	eventually(t, "the new token in the agent's file", func() bool { return strings.Contains(m.read(".claude.json"), token) })
	mentions(t, m.shell("claude mcp list"), m.endpoint().URL, "Connected")
	m.ok("doctor")
}

func TestTheReadOnlySwitchRefusesARename(t *testing.T) {
	m, _, tray := servingDesktop(t)
	agent := m.agent()
	mentions(t, agent.call("find_references", `{"symbol":"Total"}`), "main.go")
	tray.click("Read-only")
	eventually(t, "the check mark", func() bool { return tray.await("Read-only").checked })
	mentions(t, agent.call("rename", renameTotal), `"isError":true`, "read-only")
	mentions(t, agent.call("run_tests", `{}`), `"isError":true`, "read-only")
	mentions(t, m.fails(1, "call", "rename", "symbol=Total", "newName=Sum"), "read-only")
	mentions(t, agent.call("find_references", `{"symbol":"Total"}`), "main.go")
	mentions(t, m.read("shop/total.go"), "func Total(")

	tray.click("Read-only")
	eventually(t, "the check mark to go", func() bool { return !tray.await("Read-only").checked })
	mentions(t, agent.call("rename", renameTotal), "undoId")
}

func TestTheFirstRunIsFinishedWithTheKeyboard(t *testing.T) {
	m, bus, _ := newDesktop(t)
	m.goProject("code/shop")
	m.mkdir("code/shop/.git")
	m.write(".cursor/mcp.json", "{}")
	m.env["PATH"] = "/usr/bin:/bin"
	tray := m.startTray(bus)
	m.sees("Sextant", "Welcome to Sextant")
	m.press("Sextant", "Tab", "Return")
	m.sees("Enable Sextant", "git project")
	m.press("Enable Sextant",
		"Tab", "Tab", "Tab", "Return", // Tests and the debugger too.
		"Tab", "space", // The suggested folder.
		"Tab", "Tab", "Tab", "Tab", "space", // Start at login.
		"Tab", "Tab", "Return")
	tray.await("Listening on")
	m.sees("Sextant", "Choose Connect")
	m.press("Sextant", "Tab", "Return")
	eventually(t, "the agent's entry", func() bool { return strings.Contains(m.read(".cursor/mcp.json"), "--relay") })
	saved := m.status().Settings
	mentions(t, fmt.Sprint(saved.Toolsets, saved.TrustedFolders), "debug", filepath.Join(m.home, "code"))
	mentions(t, m.ok("autostart", "status"), "on (")
}

func TestWindowsStayOnASmallScreen(t *testing.T) {
	m, bus, _ := newDesktop(t)
	geometry := regexp.MustCompile(`(?s)X=(-?\d+)\nY=(-?\d+)\nWIDTH=(\d+)\nHEIGHT=(\d+)`)
	for _, scale := range []string{"1", "2"} {
		m.env["FYNE_SCALE"] = scale
		tray := m.startTray(bus, "--background")
		m.ok()
		m.awaitWindow("Sextant")
		for _, title := range []string{"Sextant", "Enable Sextant"} {
			m.openFromTray(tray, "Enable server", title)
			m.sees(title, "an IDE knows")
			var x, y, width, height int
			place := geometry.FindStringSubmatch(m.exec("xdotool", "getwindowgeometry", "--shell", m.window(title)).stdout)
			must(fmt.Sscan(strings.Join(place[1:], " "), &x, &y, &width, &height))
			if x < 0 || y < 0 || x+width > screenWidth || y+height > screenHeight || height < 590 {
				t.Errorf("at scale %s, %s is %dx%d at %d,%d", scale, title, width, height, x, y)
			}
		}
		tray.stop(syscall.SIGTERM)
	}
}
