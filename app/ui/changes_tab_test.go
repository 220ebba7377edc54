//go:build !nogui && linux

package ui

import (
	"path/filepath"
	"strings"
	"testing"

	"sextant/internal/atomicfile"
)

func TestAChangeIsShownUndoneWithLaterOnesAndRedone(t *testing.T) {
	u, root := openShop(t)
	u.openTab("Changes")
	u.sees("When an agent renames")
	u.call("rename", `{"symbol": "First", "newName": "One"}`)
	renamed := read(root, "main.go")
	u.call("rename", `{"symbol": "One", "newName": "Uno"}`)
	u.sees("Renamed First to One", "Renamed One to Uno", filepath.Base(root)+" · 1 file")

	find(u, "the older row", func(rows int) func(*button) bool {
		return func(b *button) bool {
			if b.Text == "Diff" {
				rows++
			}
			return rows == 2
		}
	}(0)).OnTapped()
	u.sees("main.go · modified")
	if diff := u.longText(); !strings.Contains(diff, "-func First() {}\n+func One() {}") {
		t.Errorf("the diff is\n%s", diff)
	}

	u.press("Undo")
	u.sees("Undo the later changes too?", "Renamed One to Uno")
	u.press("Undo 2 changes")
	u.offers("Redo")
	if read(root, "main.go") != shopSource {
		t.Errorf("undoing left\n%s", read(root, "main.go"))
	}
	u.press("Redo")
	u.offers("Undo")
	if read(root, "main.go") != renamed {
		t.Errorf("redoing left\n%s", read(root, "main.go"))
	}
	u.inTray("Undo: Renamed First to One").Action()
	u.offers("Redo")
}

func TestAnUndoThatTheUsersOwnEditBlocksChangesNothing(t *testing.T) {
	u, root := openShop(t)
	u.call("rename", `{"symbol": "First", "newName": "One"}`)
	own := strings.ReplaceAll(shopSource, "First", "Mine")
	write(t, filepath.Join(root, "main.go"), own)
	u.openTab("Changes")
	u.press("Undo")
	u.sees("Could not undo the change", "main.go")
	if read(root, "main.go") != own {
		t.Errorf("the file is\n%s", read(root, "main.go"))
	}
}

func TestAnInterruptedEditOfTheFirstReleaseIsShownUntilItIsKept(t *testing.T) {
	u := launch(t, "")
	const record = "uyrtfognl7uvb.stranded.json.gz"
	content := read("../../internal/edit/testdata/330c0be/journal", record)
	must(0, atomicfile.WritePrivate(filepath.Join(u.home.Journal(), record), []byte(content)))
	u.controller.Reload()
	u.openTab("Changes")
	u.sees("Edited stranded/1.txt and 2 other files", "This was interrupted")
	u.until("the warning sign", func() bool { return u.window.selected.button.Icon == warningSign })
	u.press("Keep")
	u.stopsSeeing("was interrupted")
}
