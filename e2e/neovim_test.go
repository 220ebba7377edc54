//go:build linux

package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

// neovim is a real one with no screen, which is typed in through its socket.
type neovim struct {
	*process
	m               *machine
	program, socket string
}

func (m *machine) neovim(t *testing.T, args ...string) *neovim {
	t.Helper()
	n := &neovim{m: m, program: editorProgram(t, "nvim"), socket: filepath.Join(must(os.MkdirTemp(m.home, "nvim")), "socket")}
	n.process = m.start("", n.program, append([]string{"--headless", "-n", "--listen", n.socket}, args...)...)
	t.Cleanup(func() { n.stop(syscall.SIGKILL) })
	eventually(t, "Neovim", func() bool { return exists(n.socket) })
	return n
}

func (n *neovim) keys(keys string) {
	n.m.exec(n.program, "--clean", "--headless", "--server", n.socket, "--remote-send", keys)
}

func (n *neovim) value(expression string) string {
	return n.m.exec(n.program, "--clean", "--headless", "--server", n.socket, "--remote-expr", expression).stdout
}

func (n *neovim) awaitIndicator(shown bool) {
	eventually(n.t, fmt.Sprint("the indicator to be ", shown), func() bool {
		return strings.Contains(n.value("nvim_eval_statusline(&statusline, {'maxwidth': 200}).str"), "Sextant") == shown
	})
}

func TestNeovimWorksWithAnAgent(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	mentions(t, d.ask("get_editor_context"), `"hasActiveEditor":false`, "sextant editor install")
	mentions(t, d.ok("editor", "install", "neovim"), filepath.Join(d.home, ".local/share/nvim/site/pack/sextant/start"))
	n := d.neovim(t, d.cart)
	d.collaborate(user{
		editor:     "Neovim",
		selectCall: func() { n.keys("5G0fTvf)") },
		undo:       func() { n.keys("u") },
		typeAtTop:  func(text string) { n.keys("<Esc>ggO" + text + "<Esc>") },
		freeze:     func() { check(syscall.Kill(n.pid, syscall.SIGSTOP)) },
		thaw:       func() { check(syscall.Kill(n.pid, syscall.SIGCONT)) },
		spoil:      func(dir string) { check(os.RemoveAll(dir)) },
	})

	mentions(t, d.ask("list_commands", "query", "VSPL"), `{"command":"vsplit"}`)
	mentions(
		t,
		d.ask("execute_command", "command", "vsplit", "arguments", []string{filepath.Join(d.project, "a|quit %.go")}),
		`"executed":true`,
	)
	mentions(t, d.ask("get_editor_context"), `"path":"a|quit %.go"`)
	mentions(t, d.ask("execute_command", "command", "echo", "arguments", []string{"6*7"}), `"output":"42"`)
	mentions(t, d.ask("execute_command", "command", "Absent"), `"not_found"`)

	// A file that changed under unsaved changes is not saved, and Neovim is not left at a question.
	d.ask("open_file", "path", "cart.go")
	d.ask("edit_buffer", "oldText", "euros", "newText", "yen")
	d.write("café #1/cart.go", cartSource)
	mentions(t, d.ask("save_buffer"), `"conflict"`, "changed on disk")
	d.wantDisk(cartSource)

	// Neovim would write ¿ for what the file's encoding lacks.
	latin := d.write("café #1/latin.txt", "caf\xe9\n")
	d.ask("open_file", "path", "latin.txt")
	d.ask("edit_buffer", "oldText", "é", "newText", "日")
	mentions(t, d.ask("save_buffer"), "latin1")
	if string(must(os.ReadFile(latin))) != "caf\xe9\n" {
		t.Error("the file was written")
	}
	d.ask("open_file", "path", "cart.go")

	// The selection outlasts the move to the window in which an agent runs.
	n.keys(":only<CR>:botright new<CR>:set buftype=nofile<CR><C-w>k4G0fPve<C-w>j")
	d.await("get_editor_context", `"path":"cart.go"`, `"selectedText":"Price"`, `"enclosingElement":"shop.Price"`)

	// What lies outside the trusted projects is not shown.
	secret := d.write("secret.txt", "hunter2\n")
	n.keys("<C-w>k:hide edit " + secret + "<CR>V")
	d.await("get_editor_context", `"outside_project"`)
	mentions(t, d.ask("read_buffer"), `"outside_project"`)
	if listed := d.ask("list_open_files"); strings.Contains(listed, "secret") || !strings.Contains(listed, `"hidden":1`) {
		t.Errorf("the list is\n%s", listed)
	}
}

func TestTheEditorThatWasFocusedLastIsActive(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	d.ok("editor", "install", "neovim")
	first, second := d.neovim(t, d.cart), d.neovim(t, filepath.Join(d.project, "main.go"))
	d.await("list_open_files", `"cart.go"`, `"main.go"`)
	for range 2 {
		first.value("execute('doautocmd FocusGained')")
		mentions(t, d.ask("get_editor_context"), `"path":"cart.go"`)
		second.value("execute('doautocmd FocusGained')")
		mentions(t, d.ask("get_editor_context"), `"path":"main.go"`)
	}
	first.keys("j")
	d.await("get_editor_context", `"path":"cart.go"`)

	// One that is suspended still guards its changes, and does not stand in the way of the other.
	d.ask("edit_buffer", "path", "main.go", "oldText", "1", "newText", "2")
	check(syscall.Kill(second.pid, syscall.SIGSTOP))
	mentions(t, d.ask("list_open_files"), `"complete":false`, "is not responding")
	mentions(t, d.ask("read_buffer"), "func Price")
	mentions(t, d.ask("replace_text", "path", "main.go", "oldText", "1", "newText", "3"), `"conflict"`, "unsaved")
	second.stop(syscall.SIGKILL)
	d.await("list_open_files", `"complete":true`, `"total":1`)
}

func TestAnEditorFollowsTheApp(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	d.ok("editor", "install", "neovim")
	d.server.stop(syscall.SIGTERM)
	n := d.neovim(t, d.cart)
	n.keys("Ahere<Esc>")
	eventually(t, "the plugin", func() bool { return strings.Contains(n.value("&statusline"), "sextant") })
	n.awaitIndicator(false)
	eventually(t, "the unsaved file to be guarded", func() bool {
		return strings.Contains(
			d.exec(d.binary, "call", "safe_delete", "path="+d.cart, "dryRun=true", "force=true").stdout,
			"unsaved changes in Neovim",
		)
	})
	mentions(t, d.fails(1, "call", "get_editor_context"), "is running, but is not attached")

	d.configure(settings{"projects": []string{d.project}, "toolsets": []string{"all"}})
	d.restart()
	n.awaitIndicator(true)
	mentions(t, d.ask("read_buffer"), "package mainhere")
	mentions(t, d.ok("status"), "Neovim · 1 file open, 1 file unsaved")

	d.ok("token", "regenerate")
	requireRefused(t, strings.Replace(d.url, "/mcp", "/editor", 1), d.token)
	d.agent = connect(t, d.url, d.endpoint().Token)
	d.await("get_editor_context", `"dirty":true`)

	d.server.stop(syscall.SIGKILL)
	n.awaitIndicator(false)
	said := n.value("execute('messages')") + n.value("v:errmsg")
	if strings.Contains(said, "rror") ||
		strings.Contains(strings.ToLower(said), "sextant") {
		t.Errorf("Neovim said: %s", said)
	}
}

func TestNeovimAttachesAsAPlainLanguageClient(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	config := d.write(
		"init.lua",
		fmt.Sprintf("vim.lsp.config('sextant', { cmd = { %q, 'editor' } })\nvim.lsp.enable('sextant')\n", d.binary),
	)
	n := d.neovim(t, "-u", config, d.cart)
	d.await("get_editor_context", `"path":"cart.go"`, `"dirty":false`, "cursor position needs the Sextant editor plugin")
	n.keys("5Gf😀a!<Esc>")
	typed := strings.Replace(cartSource, `é😀"`, `é😀!"`, 1)
	d.awaitBuffer(typed)
	mentions(t, d.ask("edit_buffer", "oldText", "Price", "newText", "Cost", "replaceAll", true), `"changed":true`, `"dirty":true`)
	mentions(t, n.value("getline(4)"), "func Cost(")
	n.keys("u")
	d.awaitBuffer(typed)
	mentions(t, d.ask("save_buffer"), `"unsupported"`)
	n.keys(":write<CR>")
	d.await("list_open_files", `"dirty":false`)

	// A file that changes under a buffer does not make that dirty.
	mentions(t, d.ask("replace_text", "path", "cart.go", "oldText", "!", "newText", "?"), `"changed":true`)
	mentions(t, d.ask("list_open_files"), `"dirty":false`)
}
