//go:build !nogui && linux

package ui

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"sextant/internal/atomicfile"

	"fyne.io/fyne/v2/widget"
)

func TestAProjectIsPutToSleepAndPinned(t *testing.T) {
	project := goProject(t, "module shop\n\ngo 1.22\n")
	u := launch(t, enabledOn(freePort(t)))
	u.sees("Listening on")
	u.openTab("Projects")
	u.entry("A project").SetText(project)
	u.press("Add project")
	u.sees("gopls ready")
	u.press("Sleep")
	u.sees("Dormant", "gopls stopped")
	u.press("Pin")
	u.sees("Active · pinned")
	if len(u.saved().PinnedProjects) != 1 {
		t.Errorf("the saved pins are %q", u.saved().PinnedProjects)
	}
	u.press("Unpin")
	u.until("the pin to go", func() bool { return !strings.Contains(u.text(), "· pinned") && len(u.saved().PinnedProjects) == 0 })
}

func TestTheIdleTimeIsCheckedAndSaved(t *testing.T) {
	u := launch(t, "")
	u.openTab("Projects")
	entry := find(u, "the idle time", func(e *widget.Entry) bool { return e.Text == "10" })
	for typed, said := range map[string]string{"soon": "not a whole number", "-1": "from 0 to"} {
		entry.SetText(typed)
		u.press("Apply")
		u.sees(said)
		u.press("Close")
	}
	entry.SetText(" 25 ")
	u.press("Apply")
	u.until("the new time", func() bool { return u.saved().DormantAfterMinutes == 25 })
}

func TestAnInterruptedEditIsShownUntilItIsDismissed(t *testing.T) {
	u := launch(t, "")
	u.openTab("Projects")
	u.sees("No projects yet")
	record, err := os.ReadFile("../../internal/edit/testdata/330c0be/journal/uyrtfognl7uvb.stranded.json.gz")
	if err == nil {
		err = atomicfile.WritePrivate(filepath.Join(u.home.Journal(), "uyrtfognl7uvb.stranded.json.gz"), record)
	}
	if err != nil {
		t.Fatal(err)
	}
	u.controller.Reload()
	u.sees("An edit of stranded/1.txt and 2 other files was interrupted", "sextant call undo undoId=uyrtfognl7uvb")
	u.press("Dismiss")
	u.until("the report to go", func() bool { return !strings.Contains(u.text(), "was interrupted") })
}
