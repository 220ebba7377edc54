//go:build !nogui && linux

package ui

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"fyne.io/fyne/v2"
	"github.com/BurntSushi/toml"

	"sextant/app"
	"sextant/internal/fault"
)

func TestNoticeRecordsTheAnswers(t *testing.T) {
	u := launch(t, `{"port": `+freePort(t)+`}`)
	code := filepath.Join(os.Getenv("HOME"), "code")
	must(0, os.MkdirAll(filepath.Join(code, "shop", ".git"), 0o700))
	u.press("Get started")
	if u.saved().Enabled {
		t.Fatal("the server was enabled before the notice was answered")
	}
	u.sees("With none, Sextant asks")
	u.toggle("~/code · 1 git project")
	u.toggle("Install missing engines")

	other := t.TempDir()
	u.entry("Another folder").SetText("/no/such/folder")
	u.press("Enable server")
	u.sees("/no/such/folder does not exist")
	u.entry("Another folder").SetText(` "` + other + `" `)
	u.press("Enable server")
	u.sees("Choose Connect")

	saved := u.saved()
	if !saved.Enabled || !saved.NoticeAccepted || saved.InstallEngines ||
		!slices.Equal(saved.Toolsets, []string{"code", "edit"}) || len(saved.TrustedFolders) != 2 || saved.TrustedFolders[1] != other {
		t.Errorf("saved %+v", saved)
	}
}

func TestEscapeClosesOneThingAtATime(t *testing.T) {
	u := launch(t, "")
	u.press("Get started")
	u.press("Browse…")
	u.key(fyne.KeyEscape)
	if u.notice == nil || u.canvas().Overlays().Top() != nil {
		t.Fatal("Escape did not close just the picker")
	}
	u.canvas().Focus(u.entry("Another folder"))
	u.key(fyne.KeyEscape)
	if u.notice == nil || u.canvas().Focused() != nil {
		t.Fatal("Escape did not just leave the field")
	}
	u.key(fyne.KeyEscape)
	if u.notice != nil {
		t.Error("the notice is still up")
	}
}

func TestEveryTabFitsASmallWindowWhateverItShows(t *testing.T) {
	project := filepath.Join(t.TempDir(), strings.Repeat("long-name-", 20))
	must(0, os.Mkdir(project, 0o700))
	u := launch(t, enabledOn(freePort(t)))
	must(0, u.controller.AddProject(project))
	u.until("the project", func() bool { return len(u.state.Projects) == 1 && u.state.Engines != nil && u.state.Agents != nil })
	for _, tab := range u.window.tabs {
		u.openTab(tab.name)
		// This is what 1366 by 768 pixels leave at scale 2.
		if least := u.window.Content().MinSize(); least.Width > 660 || least.Height > 330 {
			t.Errorf("%s needs %v", tab.name, least)
		}
	}
}

func TestTheFocusStaysInView(t *testing.T) {
	u := launch(t, enabledOn(freePort(t)))
	u.sees("Listening on")
	u.window.Resize(fyne.NewSize(660, 330))
	last := u.offers("Regenerate token…")
	for stops := 0; u.canvas().Focused() != last; stops++ {
		if stops > 20 {
			t.Fatal("Tab does not get there")
		}
		u.canvas().FocusNext()
	}
	if y := u.fyne.Driver().AbsolutePositionForObject(last).Y; y < 0 || y+last.Size().Height > 330 {
		t.Errorf("the focused button is at %v", y)
	}
	u.key(fyne.KeyHome)
	if offset := scrollAround(last).Offset.Y; offset != 0 {
		t.Errorf("Home left the page at %v", offset)
	}
}

func TestClosingWithNoTraySaysThatSextantStays(t *testing.T) {
	u := launch(t, "")
	u.hasTray = func() bool { return false }
	u.window.requestClose()
	u.sees("no tray icon")
	u.key(fyne.KeyReturn)
	if u.window != nil {
		t.Error("the window is kept")
	}
}

func TestBrokenSettingsAreExplainedUntilCorrected(t *testing.T) {
	u := launch(t, "{\n\"port\": \"x\"}")
	u.sees("line 2", "whole number")
	u.offers("Open settings")
	write(t, string(u.home.Settings()), enabledOn(freePort(t)))
	u.sees("Listening on")
	u.stopsSeeing("line 2")

	// The server can be turned off even when that cannot be saved.
	write(t, string(u.home.Settings()), "{")
	u.sees("the file ends")
	u.press("Turn off")
	u.sees("off for now")
	u.key(fyne.KeyReturn)
	u.sees("Off\n")
	if _, err := u.home.Endpoint().Read(); err == nil {
		t.Error("the server is still up")
	}
}

func TestAdviceForAShellIsLeftOut(t *testing.T) {
	problem := fault.New(fault.NotFound, "`gopls` was not found").WithHint("Run `sextant engines install go`. It needs Go.")
	if got := explain(problem); !strings.HasSuffix(got, "opls was not found. It needs Go.") {
		t.Errorf("got %q", got)
	}
}

func TestDiagnosticsHaveNoToken(t *testing.T) {
	u := launch(t, enabledOn(freePort(t)))
	u.sees("Listening on")
	u.openTab("About")
	u.press("Copy diagnostics")
	u.until("the clipboard", func() bool { return strings.Contains(u.fyne.Clipboard().Content(), "Sextant "+app.Version) })
	if report := u.fyne.Clipboard().Content(); strings.Contains(report, u.state.Token.Value) || !strings.Contains(report, "gopls") {
		t.Errorf("the report is\n%s", report)
	}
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
		{app.State{Server: up, Agents: []app.Agent{{OutOfDate: "has an old token"}}}, failedIcon},
	} {
		if got := iconOf(c.state); got != c.want {
			t.Errorf("%+v has the icon %s, want %s", c.state, got.Name(), c.want.Name())
		}
	}
}

func TestTheTrayTrustsOnlyAFolderWhoseWholePathItShows(t *testing.T) {
	u := launch(t, "")
	label, action := u.trustItem("/" + strings.Repeat("deep/", 40) + "shop")
	action()
	if len([]rune(label)) > longestLabel || !strings.HasSuffix(label, "/shop") || u.window.selected.name != "Projects" {
		t.Errorf("%q leads to %s", label, u.window.selected.name)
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
