//go:build !nogui && linux

package ui

import (
	"strings"
	"testing"

	"fyne.io/fyne/v2"
)

func TestActivityGivesRealOutcomesFiltersAndClears(t *testing.T) {
	u, _ := openShop(t)
	u.call("get_outline", `{"path": "main.go"}`)
	u.controller.ClearActivity()
	u.openTab("Activity")
	u.sees("Calls appear here")
	table := find(u, "the list", func(*list) bool { return true })
	rows := func(want int) { u.until(want, func() bool { return table.Length() == want }) }
	u.call("get_outline", `{"wrong": "é"}`)
	u.call("rename", `{"symbol": "First", "newName": "One", "dryRun": true}`)
	u.call("list_projects", "{}")
	u.until("the calls to end", func() bool { return table.Length() == 3 && u.state.Server.Calls == 0 })
	for row, want := range map[int]string{1: "dry run", 2: "bad arguments"} {
		if got, _ := outcomeOf(u.controller.Activity("")[row], nil); !strings.HasPrefix(got, want) {
			t.Errorf("row %d says %q", row, got)
		}
	}
	table.Select(1)
	u.sees("rename First")
	if shown := u.longText(); !strings.Contains(shown, "-func First() {}\n") || strings.Contains(shown, `\n`) {
		t.Errorf("the call is shown as\n%s", shown)
	}
	u.key(fyne.KeyEscape)

	u.entry("Filter").SetText("get_")
	rows(1)
	u.entry("Filter").SetText("")
	u.submit(find(u, "the size", func(e *entry) bool { return e.Text == "100" }), "2")
	rows(2)
	u.choose("Clear…")
	u.press("Clear")
	rows(0)
}
