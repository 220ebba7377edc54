//go:build !nogui && linux

package ui

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/test"
	"fyne.io/fyne/v2/widget"
	"github.com/BurntSushi/toml"

	"sextant/app"
	"sextant/internal/fault"
)

func TestNoticeRecordsTheAnswers(t *testing.T) {
	u := launch(t, `{"port": `+freePort(t)+`}`)
	enable := u.box("Enable server")
	test.Tap(enable)
	if enable.Checked || u.saved().Enabled {
		t.Fatal("the server was enabled before the notice was answered")
	}
	u.sees("Who can connect")
	find(u, "the access", func(*widget.RadioGroup) bool { return true }).SetSelected("Read and edit")
	test.Tap(u.box("Install missing language servers when a project needs them"))

	folder := t.TempDir()
	u.entry("One folder").SetText(folder + "\n/no/such/folder")
	u.press("Enable server")
	u.sees("/no/such/folder does not exist")
	u.press("Close")
	u.entry("One folder").SetText(` "` + folder + "\" \n\n")
	u.press("Enable server")
	u.sees("Choose Connect")

	saved := u.saved()
	if !saved.Enabled || !saved.NoticeAccepted || saved.InstallEngines ||
		!slices.Equal(saved.Toolsets, []string{"code", "edit"}) || !slices.Equal(saved.TrustedFolders, []string{folder}) {
		t.Errorf("saved %+v", saved)
	}
}

func TestNoticeNamesThePortOfTheMoment(t *testing.T) {
	u := launch(t, `{"port": 9001}`)
	enable := u.box("Enable server")
	test.Tap(enable)
	u.sees("listen on 127.0.0.1:9001")
	u.press("Cancel")
	write(t, string(u.home.Settings()), `{"port": 9002}`)
	u.until("the new port", func() bool { return u.state.Settings.Port == 9002 })
	test.Tap(enable)
	u.sees("listen on 127.0.0.1:9002")
}

func TestBusyPortIsExplainedAndCanBeChanged(t *testing.T) {
	_, busy := occupyPort(t)
	u := launch(t, enabledOn(busy))
	u.sees("Port "+busy+" is already in use", "another port")

	u.entry("").SetText("80")
	u.press("Apply")
	u.sees("from 1024 to 65535")
	u.press("Close")
	free := freePort(t)
	u.entry("").SetText(free)
	u.press("Apply")
	u.sees("Listening on 127.0.0.1:"+free, "http://127.0.0.1:"+free+"/mcp")
}

func TestBrokenSettingsAreExplainedUntilCorrected(t *testing.T) {
	u := launch(t, "{\n\"port\": \"x\"}")
	u.sees("line 2", "whole number", "Correct the file")
	write(t, string(u.home.Settings()), enabledOn(freePort(t)))
	u.sees("Listening on")
	if strings.Contains(u.text(), "line 2") {
		t.Error("the mistake is still shown")
	}

	// The server can be turned off even when that cannot be saved.
	write(t, string(u.home.Settings()), "{")
	u.sees("the file ends")
	test.Tap(u.box("Enable server"))
	u.sees("off for now")
	u.press("Close")
	u.sees("Off\n")
	if _, err := u.home.Endpoint().Read(); err == nil {
		t.Error("the server is still up")
	}
}

func TestTokenIsMaskedCopiedAndRegenerated(t *testing.T) {
	u := launch(t, enabledOn(freePort(t)))
	u.sees("Listening on", "no keyring", "--store keyring")
	old := must(u.home.Endpoint().Read()).Token
	if strings.Contains(u.text(), old) {
		t.Error("the token is not masked")
	}
	u.press("Show")
	u.sees(old)
	u.press("Copy claude command")
	u.until("the clipboard", func() bool { return strings.Contains(u.fyne.Clipboard().Content(), "Bearer "+old) })

	u.press("Regenerate token…")
	u.press("Cancel")
	if u.controller.State().Token.Value != old {
		t.Error("Cancel changed the token")
	}
	u.press("Regenerate token…")
	u.press("Regenerate")
	u.until("a new token", func() bool { return u.state.Token.Value != old })
	u.sees(u.state.Token.Value)
}

func TestProjectShowsAFailedImportAndThenItsProblems(t *testing.T) {
	project := goProject(t, "module shop\n\nrequire (\n")
	u := launch(t, enabledOn(freePort(t)))
	u.sees("Listening on")
	u.openTab("Projects")
	u.entry("A project").SetText("shop")
	u.press("Add project")
	u.sees(`"shop" is not a full path`)
	u.press("Close")
	u.entry("A project").SetText(project)
	u.press("Add project")
	u.sees("The import failed at go.mod", "Correct the build")
	if u.window.tabs.Selected().Icon != warningSign {
		t.Error("the tab has no warning sign")
	}

	write(t, filepath.Join(project, "go.mod"), "module shop\n\ngo 1.22\n")
	u.press("Restart")
	u.until("the failure to go", func() bool { return !strings.Contains(u.text(), "import failed") })
	u.sees("gopls ready", "1 error", " MB")
	u.press("Remove")
	u.sees("No projects yet")
	if u.window.tabs.Selected().Icon == warningSign {
		t.Error("the warning sign outlived the failure")
	}
	if _, err := os.Stat(project); err != nil || len(u.saved().Projects) > 0 {
		t.Errorf("the folder: %v; the saved projects: %q", err, u.saved().Projects)
	}
}

func TestFoldersAreTrustedAndRemoved(t *testing.T) {
	u := launch(t, "")
	u.openTab("Projects")
	folder := t.TempDir()
	u.entry("A folder").SetText(folder)
	u.press("Trust folder")
	u.sees(folder)
	u.press("Remove")
	u.until("the folder to go", func() bool { return len(u.saved().TrustedFolders) == 0 })
}

func TestMissingEngineIsExplainedAndAPathCanBeSet(t *testing.T) {
	t.Setenv("SEXTANT_ENGINES", t.TempDir())
	t.Setenv("PATH", "/usr/bin:/bin")
	t.Setenv("GOPATH", "")
	t.Setenv("GOBIN", "")
	u := launch(t, `{"installEngines": false}`)
	u.openTab("Engines")
	u.sees("sextant engines install go")
	find(u, "Install", func(b *widget.Button) bool { return b.Text == "Install" })

	u.press("Set path…")
	u.entry("The path").SetText("/no/such/engine")
	u.press("Apply")
	u.sees("/no/such/engine", "Correct that setting")
	u.entry("The path").SetText("")
	u.press("Apply")
	u.until("the setting to go", func() bool { return len(u.saved().EnginePaths) == 0 })
}

func TestIconFollowsTheState(t *testing.T) {
	up := app.ServerState{Phase: app.Listening}
	for _, c := range []struct {
		state app.State
		want  fyne.Resource
	}{
		{app.State{Server: app.ServerState{Phase: app.Off}}, offIcon},
		{app.State{Server: up}, runningIcon},
		{app.State{Server: app.ServerState{Phase: app.Listening, Calls: 1}}, busyIcon},
		{app.State{Server: up, Projects: []app.Project{{Engines: []app.ProjectEngine{{State: "starting"}}}}}, busyIcon},
		{app.State{Server: app.ServerState{Phase: app.Waiting, Problem: &fault.Error{}}}, failedIcon},
		{app.State{Server: up, SettingsProblem: &fault.Error{}}, failedIcon},
	} {
		if got := iconOf(c.state); got != c.want {
			t.Errorf("%+v has the icon %s, want %s", c.state, got.Name(), c.want.Name())
		}
	}
}

func TestPackagingMetadataMatchesTheProgram(t *testing.T) {
	var file struct {
		Details struct{ ID, Version, Icon string }
	}
	must(toml.DecodeFile("../../FyneApp.toml", &file))
	if _, err := os.Stat(filepath.Join("../..", file.Details.Icon)); err != nil || file.Details.ID != appID ||
		file.Details.Version != app.Version {
		t.Errorf("FyneApp.toml has %+v (%v)", file.Details, err)
	}
}
