//go:build linux

package e2e

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const cartSource = "package main\n\n// Price is in € 😀.\nfunc Price(count int) int {\n\treturn len(\"é😀\") + Total(count)\n}\n"

// A desk is a server with a project that an editor is about to open, and an agent.
type desk struct {
	*machine
	*agent
	t       *testing.T
	server  *process
	project string
	// cart holds cartSource.
	cart string
}

func newDesk(t *testing.T) *desk {
	t.Helper()
	d := &desk{machine: newMachine(t, nogui), t: t}
	d.project = d.goProject("café #1")
	d.cart = d.write("café #1/cart.go", cartSource)
	d.configure(settings{"projects": []string{d.project}, "toolsets": []string{"all"}})
	d.restart()
	return d
}

func (d *desk) restart() {
	server, endpoint := d.serve()
	d.server, d.agent = server, connect(d.t, endpoint.URL, endpoint.Token)
}

// editorProgram returns one of the editors that `make test` installs.
func editorProgram(t *testing.T, name string) string {
	t.Helper()
	path := filepath.Join(os.Getenv("SEXTANT_TEST_EDITORS"), name)
	// Without conda the folder is never made.
	if filepath.IsAbs(path) && !exists(filepath.Dir(path)) {
		t.Skipf("%s comes only from conda-forge", name)
	}
	if !exists(path) {
		t.Fatalf("SEXTANT_TEST_EDITORS names no folder with %s; `make test` installs it", name)
	}
	return path
}

// ask calls a tool with pairs of names and values, and returns its answer with no blanks around the JSON's fields.
func (d *desk) ask(tool string, pairs ...any) string {
	d.t.Helper()
	return d.agent.ask(tool, pairs...)
}

func (a *agent) ask(tool string, pairs ...any) (answer string) {
	a.t.Helper()
	arguments := map[string]any{}
	for i := 0; i < len(pairs); i += 2 {
		arguments[pairs[i].(string)] = pairs[i+1]
	}
	message := must(
		json.Marshal(map[string]any{
			"jsonrpc": "2.0",
			"id":      2,
			"method":  "tools/call",
			"params":  map[string]any{"name": tool, "arguments": arguments},
		}),
	)
	eventually(a.t, "an answer from "+tool, func() bool {
		_, body := a.post(string(message))
		var response struct {
			Result struct{ Content []struct{ Text string } }
		}
		err := json.Unmarshal([]byte(body[max(strings.Index(body, "{"), 0):]), &response)
		if err != nil ||
			len(response.Result.Content) != 1 {
			a.t.Fatalf("%s gave %s", tool, body)
		}
		answer = strings.ReplaceAll(response.Result.Content[0].Text, `": `, `":`)
		return !strings.Contains(answer, `"not_ready"`)
	})
	return answer
}

// await asks until the answer has all the parts, since the user's keys reach the editor in their own time.
func (d *desk) await(tool string, parts ...string) {
	d.t.Helper()
	var answer string
	defer func() { mentions(d.t, answer, parts...) }()
	eventually(d.t, tool+" to show "+strings.Join(parts, " "), func() bool {
		answer = d.ask(tool)
		for _, part := range parts {
			if !strings.Contains(answer, part) {
				return false
			}
		}
		return true
	})
}

func (d *desk) awaitBuffer(want string) {
	d.t.Helper()
	d.await("read_buffer", `"text":`+strings.ReplaceAll(string(must(json.Marshal(want))), `": `, `":`))
}

func (d *desk) wantDisk(want string) {
	d.t.Helper()
	if got := string(must(os.ReadFile(d.cart))); got != want {
		d.t.Fatalf("the disk has\n%s\nwant\n%s", got, want)
	}
}

// A user works in an editor with the plugin, which shows cart.go.
type user struct {
	editor string
	// selectCall selects Total(count), and leaves the cursor on its last character or after it.
	selectCall func()
	undo       func()
	// typeAtTop puts a text before the first line.
	typeAtTop    func(string)
	freeze, thaw func()
	// spoil removes a folder, so that the editor cannot save into it.
	spoil func(dir string)
}

// collaborate takes an editor with a plugin through all that agents do with one.
func (d *desk) collaborate(u user) {
	t := d.t
	d.await("get_editor_context", `"editor":"`+u.editor+`"`, `"path":"cart.go"`)
	u.selectCall()
	d.await(
		"get_editor_context",
		`"selectedText":"Total(count)"`,
		`"selectionLength":12`,
		`"cursorLine":5`,
		`"enclosingElement":"shop.Price"`,
		`"title":"cart.go"`,
		`"project":"café #1"`,
		`"dirty":false`,
		`"complete":true`,
	)

	// An edit in two places is one step, apart from what the user typed before it.
	u.typeAtTop("// mine")
	typed := "// mine\n" + cartSource
	d.awaitBuffer(typed)
	mentions(t, d.ask("edit_buffer", "oldText", "count", "newText", "n"), `"ambiguous"`, "line 5", "line 6")
	mentions(t, d.ask("edit_buffer", "oldText", "", "newText", "n"), `"invalid_argument"`)
	mentions(t, d.ask("edit_buffer", "oldText", "absent", "newText", "n"), `"not_found"`)
	mentions(t, d.ask("edit_buffer", "oldText", "Price", "newText", "Cost", "replaceAll", true), `"changed":true`, `"dirty":true`)
	d.awaitBuffer(strings.ReplaceAll(typed, "Price", "Cost"))
	d.wantDisk(cartSource)
	u.undo()
	d.awaitBuffer(typed)

	// What is not saved can be checked, and is not written over.
	d.ask("edit_buffer", "oldText", "Total(count)", "newText", "Total(lost)")
	mentions(t, d.ask("get_problems", "unsaved", true), `"path":"cart.go","line":6`, "undefined: lost", `"complete":true`)
	mentions(t, d.ask("get_problems"), `"errorCount":0`)
	mentions(
		t,
		d.ask("rename", "symbol", "Total", "newName", "Sum", "force", true),
		`"conflict"`,
		"cart.go has unsaved changes in "+u.editor,
	)
	d.wantDisk(cartSource)

	// The whole buffer is replaced only by an agent that has seen all of it.
	d.ask("read_buffer")
	u.typeAtTop("// more")
	other := connect(t, d.url, d.token)
	eventually(t, "the typing", func() bool { return strings.Contains(other.ask("read_buffer"), `// more\n`) })
	whole := strings.Replace(cartSource, "€", "euros", 1)
	mentions(t, d.ask("edit_buffer", "newText", whole, "replaceWholeBuffer", true), `"conflict"`, "changed since it was read")
	mentions(t, d.ask("read_buffer"), "// more")
	mentions(t, d.ask("edit_buffer", "newText", whole, "replaceWholeBuffer", true), `"changed":true`)
	mentions(t, d.ask("save_buffer"), `"saved":true`)
	d.wantDisk(whole)

	// An edit that timed out does not land later.
	u.freeze()
	mentions(t, d.ask("edit_buffer", "oldText", "euros", "newText", "pounds"), `"timeout"`, u.editor+" is not responding")
	mentions(t, d.ask("get_editor_context"), `"timeout"`)
	mentions(t, d.ask("create_file", "path", "notes.txt", "content", "Other files can be written meanwhile.\n"), `"changed":true`)
	u.thaw()
	d.awaitBuffer(whole)

	doomed := d.write("café #1/gone/note.txt", "é😀 one\r\ntwo\r\n")
	mentions(t, d.ask("open_file", "path", "gone/note.txt", "line", 1, "column", 4), `"opened":true`)
	d.await(
		"get_editor_context",
		`"path":"gone/note.txt"`,
		`"cursorLine":1`,
		`"cursorColumn":4`,
		`"cursorOffset":3`,
		`"selectionLength":0`,
	)
	d.ask("edit_buffer", "oldText", "one\ntwo", "newText", "1\n2\n3")
	mentions(t, d.ask("save_buffer"), `"saved":true`)
	if got := string(must(os.ReadFile(doomed))); got != "é😀 1\r\n2\r\n3\r\n" {
		t.Errorf("the line ends are not kept: %q", got)
	}
	d.ask("edit_buffer", "oldText", "3", "newText", "4")
	u.spoil(filepath.Dir(doomed))
	mentions(t, d.ask("save_buffer"), `"conflict"`)
	mentions(
		t,
		d.ask("list_open_files"),
		`{"path":"gone/note.txt","dirty":true,"active":true,"visible":true,"editor":"`+u.editor+`"}`,
		`{"path":"cart.go","dirty":false,"active":false,"visible":false`,
	)
}
