//go:build linux && browser

package e2e

import (
	"context"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

// browser is a real Chromium that can reach nothing but loopback.
type browser struct {
	t       *testing.T
	ctx     context.Context
	command *exec.Cmd
}

func (m *machine) browser(t *testing.T) *browser {
	t.Helper()
	b := &browser{t: t}
	options := append(
		chromedp.DefaultExecAllocatorOptions[:],
		chromedp.UserDataDir(m.mkdir("chromium")),
		chromedp.WindowSize(1100, 700),
		chromedp.Env("HOME="+m.home),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"),
		chromedp.Flag("no-proxy-server", true),
		chromedp.Flag("disable-component-update", true),
		chromedp.ModifyCmdFunc(func(command *exec.Cmd) {
			b.command, command.SysProcAttr = command, &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
		}),
	)
	allocated, release := chromedp.NewExecAllocator(context.Background(), options...)
	t.Cleanup(release)
	var leave context.CancelFunc
	b.ctx, leave = chromedp.NewContext(allocated)
	t.Cleanup(leave)
	check(chromedp.Run(b.ctx))
	return b
}

func (b *browser) do(actions ...chromedp.Action) {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, patience)
	defer cancel()
	if err := chromedp.Run(ctx, actions...); err != nil {
		b.t.Fatal(err)
	}
}

func (b *browser) signal(signal syscall.Signal) { check(syscall.Kill(-b.command.Process.Pid, signal)) }

// screenshot leaves a picture in the folder SEXTANT_TEST_PICTURES, if that is set.
func (b *browser) screenshot(name string) {
	if dir := os.Getenv("SEXTANT_TEST_PICTURES"); dir != "" {
		var picture []byte
		b.do(chromedp.CaptureScreenshot(&picture))
		check(os.WriteFile(filepath.Join(dir, name+".png"), picture, 0o600))
	}
}

func TestVSCodeWorksWithAnAgentInABrowser(t *testing.T) {
	d := newDesk(t)
	// conda-forge's own script splits its arguments, and keeps extensions outside the home folder.
	node := editorProgram(t, "node")
	program := d.write(
		"bin/code-server",
		fmt.Sprintf("#!/bin/sh\nexec %q %q \"$@\"\n", node, filepath.Join(node, "../../share/code-server/out/node/entry.js")),
	)
	check(os.Chmod(program, 0o700))
	// No other editor of the family may be found, and no marketplace asked.
	d.env["PATH"], d.env["EXTENSIONS_GALLERY"] = filepath.Dir(program)+":/usr/bin:/bin", "{}"
	d.write(
		".local/share/code-server/User/settings.json",
		`{"workbench.startupEditor": "none", "files.autoSave": "off", "chat.disableAIFeatures": true, `+
			`"editor.quickSuggestions": {"other": "off"}, "editor.autoIndent": "none"}`,
	)
	mentions(t, d.ok("editor", "install", "vscode"), "installed for code-server")
	if plugin := d.status().Plugins[1]; !plugin.Installed {
		t.Errorf("the status has %+v", plugin)
	}

	address := fmt.Sprint("127.0.0.1:", freePort())
	d.start("", program, "--auth", "none", "--bind-addr", address,
		"--disable-telemetry", "--disable-update-check", "--disable-workspace-trust").
		awaitOutput("HTTP server listening")
	b := d.browser(t)
	t.Cleanup(func() {
		b.signal(syscall.SIGCONT)
		b.screenshot("vscode-end")
	})
	const indicator = `[id="sextant.sextant.link"]`
	b.do(
		chromedp.Navigate("http://"+address+"/?folder="+url.PathEscape(d.project)),
		chromedp.WaitVisible(indicator, chromedp.ByQuery),
	)
	mentions(t, d.ask("get_editor_context"), `"hasActiveEditor":false`, "has no active file")
	mentions(t, d.ask("open_file", "path", "cart.go", "line", 5), `"opened":true`)
	control := chromedp.KeyModifiers(input.ModifierCtrl)
	d.collaborate(user{
		editor: "code-server",
		selectCall: func() {
			b.do(
				chromedp.KeyEvent(kb.End+strings.Repeat(kb.ArrowLeft, 12)),
				chromedp.KeyEvent(kb.End, chromedp.KeyModifiers(input.ModifierShift)),
			)
			d.await("get_editor_context", "Total(count)")
			b.screenshot("vscode")
		},
		undo: func() {
			b.do(
				input.DispatchKeyEvent(input.KeyRawDown).
					WithKey("z").
					WithCode("KeyZ").
					WithWindowsVirtualKeyCode('Z').
					WithModifiers(input.ModifierCtrl),
			)
		},
		typeAtTop: func(text string) {
			b.do(chromedp.KeyEvent(kb.Home, control), input.InsertText(text+"\n"))
		},
		freeze: func() { b.signal(syscall.SIGSTOP) },
		thaw:   func() { b.signal(syscall.SIGCONT) },
		// VS Code makes a missing folder anew, unless something else has its name.
		spoil: func(dir string) {
			check(os.RemoveAll(dir))
			check(os.WriteFile(dir, nil, 0o600))
		},
	})
	mentions(t, d.ask("list_commands", "query", "selectAll"), `"editor.action.selectAll"`)
	mentions(
		t,
		d.ask("execute_command", "command", "vscode.open", "arguments", []string{"file://" + strings.ReplaceAll(d.cart, "#", "%23")}),
		`"executed":true`,
	)
	d.await("get_editor_context", `"path":"cart.go"`)

	d.ok("editor", "install", "neovim")
	other := d.neovim(t, filepath.Join(d.project, "main.go"))
	other.awaitIndicator(true)
	other.keys("j")
	d.await("get_editor_context", `"editor":"Neovim"`)
	b.do(chromedp.Click(".view-line", chromedp.ByQuery), chromedp.KeyEvent(kb.ArrowDown))
	d.await("get_editor_context", `"editor":"code-server"`)

	d.server.stop(syscall.SIGTERM)
	b.do(chromedp.WaitNotPresent(indicator, chromedp.ByQuery))
}
