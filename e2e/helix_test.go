//go:build linux

package e2e

import (
	"fmt"
	"io"
	"strings"
	"testing"
)

func TestHelixAttachesByConfigurationAlone(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	d.write(".config/helix/languages.toml", fmt.Sprintf(
		"[language-server.sextant]\ncommand = %q\nargs = [\"editor\"]\n\n[[language]]\nname = \"go\"\nlanguage-servers = [\"sextant\"]\n",
		d.binary,
	))
	// It needs a terminal, which script gives it.
	d.dir, d.env["HELIX"], d.env["TERM"] = d.project, editorProgram(t, "hx"), "xterm"
	helix := d.command(
		t.Context(), "script", "--quiet", "--command", `stty rows 40 cols 120; exec "$HELIX" cart.go main.go`, "/dev/null",
	)
	keyboard := must(helix.StdinPipe())
	check(helix.Start())
	t.Cleanup(func() { _ = helix.Wait() })
	keys := func(keys string) { must(io.WriteString(keyboard, keys)) }

	d.await("list_open_files", `{"path":"cart.go","dirty":false`, `{"path":"main.go","dirty":false`, `"editor":"helix"`)
	mentions(t, d.ask("open_file", "path", "cart.go", "line", 5, "column", 16), `"opened":true`)
	keys("i!")
	typed := strings.Replace(cartSource, `é😀"`, `é😀!"`, 1)
	d.awaitBuffer(typed)
	mentions(t, d.ask("list_open_files"), `{"path":"cart.go","dirty":true,"active":true`)
	mentions(t, d.ask("rename", "symbol", "Price", "newName", "Cost"), `"conflict"`, "unsaved changes in helix")

	mentions(t, d.ask("edit_buffer", "oldText", "Total(count)", "newText", "Total(lost)"), `"changed":true`)
	mentions(t, d.ask("get_problems", "unsaved", true), "undefined: lost")
	d.wantDisk(cartSource)
}
