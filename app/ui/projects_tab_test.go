//go:build !nogui && linux

package ui

import (
	"os"
	"path/filepath"
	"testing"

	"fyne.io/fyne/v2"
)

func TestAProjectIsPutToSleepAndPinned(t *testing.T) {
	u, _ := openShop(t)
	u.call("get_problems", "{}")
	u.openTab("Projects")
	u.sees("Ready")
	u.press("Sleep")
	u.sees("Asleep")
	u.choose("Pin")
	u.sees("· pinned")
	if len(u.saved().PinnedProjects) != 1 {
		t.Errorf("the saved pins are %q", u.saved().PinnedProjects)
	}
	u.press("Unpin")
	u.stopsSeeing("· pinned")
}

func TestProjectShowsAFailedImportAndThenItsProblems(t *testing.T) {
	project := goProject(t, "module shop\n\nrequire (\n")
	u := launch(t, enabledOn(freePort(t)))
	u.sees("Listening on")
	u.openTab("Projects")
	u.press("Folders and limits…")
	u.submit(u.entry("A project"), "shop")
	u.sees(`"shop" is not a full path`)
	u.submit(u.entry("A project"), project)
	u.key(fyne.KeyEscape)
	u.sees("import failed at go.mod")
	if u.window.selected.button.Icon != warningSign {
		t.Error("the tab has no warning sign")
	}

	write(t, filepath.Join(project, "go.mod"), "module shop\n\ngo 1.22\n")
	u.press("Try again")
	u.stopsSeeing("import failed")
	u.sees("Ready", "1 error", " MB")
	u.choose("Remove from the list")
	u.sees("No projects yet")
	if u.window.selected.button.Icon == warningSign {
		t.Error("the warning sign outlived the failure")
	}
	if _, err := os.Stat(project); err != nil || len(u.saved().Projects) > 0 {
		t.Errorf("the folder: %v; the saved projects: %q", err, u.saved().Projects)
	}
}

func TestAFolderOfRepositoriesIsOfferedTrustInstead(t *testing.T) {
	u := launch(t, "")
	folder := t.TempDir()
	for _, name := range []string{"a", "b"} {
		must(0, os.MkdirAll(filepath.Join(folder, name, ".git"), 0o700))
	}
	u.openTab("Projects")
	u.press("Folders and limits…")
	u.submit(u.entry("A project"), folder)
	u.sees("holds 2 repositories")
	u.press("Trust folder")
	u.sees(folder)
	u.press("Remove")
	u.stopsSeeing(folder)
	if saved := u.saved(); len(saved.TrustedFolders)+len(saved.Projects) > 0 {
		t.Errorf("saved %+v", saved)
	}
}

func TestTheIdleTimeIsCheckedAndSaved(t *testing.T) {
	u := launch(t, "")
	u.openTab("Projects")
	u.press("Folders and limits…")
	idle := find(u, "the idle time", func(e *entry) bool { return e.Text == "10" })
	u.submit(idle, "soon")
	u.sees("a whole number")
	idle.SetText(" 90 ")
	u.press("Apply")
	u.sees("before it would sleep")
	if minutes := u.saved().DormantAfterMinutes; minutes != 90 {
		t.Errorf("saved %d", minutes)
	}
}
