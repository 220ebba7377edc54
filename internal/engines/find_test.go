//go:build unix

package engines

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"sextant/internal/proc"
)

func TestSearchOrder(t *testing.T) {
	home, m := scratchUser(t)
	p := widget(newMirror(t, "w.tar.gz", widgetTarball(t)).recipe())
	_, err := m.Find(t.Context(), p)
	wantMissing(t, err, "Widget was not found", "`sextant engines install gadget`", "enginePaths.widget")

	usual := write(t, home+"/widgets/a/bin/widget", widgetScript("2.4"))
	wantFound(t, m, p, Found{Path: usual, Version: "2.4", Source: FromHome})

	onPath := Found{Path: write(t, home+"/bin/widget", widgetScript("2.3")), Version: "2.3", Source: FromPath}
	wantFound(t, m, p, onPath)

	own, err := m.Install(t.Context(), p)
	if err != nil || own.Source != FromInstall || own.Version != "2.1.0" {
		t.Fatalf("installed %+v, %v", own, err)
	}
	wantFound(t, m, p, own)

	toolchain := p
	toolchain.PreferExisting = true
	wantFound(t, m, toolchain, onPath)

	chosen := write(t, home+"/mine/widget", widgetScript("2.2"))
	for _, setting := range []string{chosen, home + "/mine", "~/mine/widget"} {
		m.Configure(Config{Paths: map[string]string{"widget": setting}})
		wantFound(t, m, p, Found{Path: chosen, Version: "2.2", Source: FromSetting})
	}
}

func TestUntestedAndBrokenCopiesArePassedOver(t *testing.T) {
	home, m := scratchUser(t)
	onPath := write(t, home+"/bin/widget", widgetScript("3.0"))
	write(t, home+"/widgets/broken/widget", "#!/bin/sh\necho libfoo is missing >&2; exit 1\n")
	write(t, home+"/widgets/namesake/widget", "#!/bin/sh\necho something else\n")
	_, err := m.Find(t.Context(), widget())
	wantMissing(t, err, "from 2 to before 3", onPath+" (version 3.0)", "libfoo is missing", "something else")

	// An upgrade in place is seen, although versions are remembered.
	write(t, onPath, widgetScript("2.9.9"))
	wantFound(t, m, widget(), Found{Path: onPath, Version: "2.9.9", Source: FromPath})
}

func TestAnUntestedOverrideIsUsedWithAWarning(t *testing.T) {
	home, m := scratchUser(t)
	path := write(t, home+"/bin/widget", widgetScript("1.0"))
	m.Configure(Config{Paths: map[string]string{"widget": "widget"}})
	status := m.Status(t.Context(), widget())
	if status.Err != nil || status.Found.Path != path ||
		!strings.Contains(status.Found.Warning, "Widget 1.0 is outside the tested range") {
		t.Errorf("status = %+v", status)
	}
}

func TestAWrongOverrideIsNeverPaperedOver(t *testing.T) {
	home, m := scratchUser(t)
	write(t, home+"/bin/widget", widgetScript("2.0"))
	source := newMirror(t, "w.tar.gz", widgetTarball(t))
	for setting, cause := range map[string]string{
		home + "/gone": "no such file",
		"tools/widget": "must be absolute",
		"wodget":       "no such command",
		t.TempDir():    "nothing there is an executable widget",
	} {
		m.Configure(Config{Paths: map[string]string{"widget": setting}, Install: true})
		_, err := m.Ensure(t.Context(), widget(source.recipe()))
		wantMissing(t, err, "enginePaths.widget", setting, cause)
	}
	if source.requests.Load() != 0 {
		t.Error("an install was tried")
	}
}

func TestAnOptionalProgramIsInstalledByItsOwnName(t *testing.T) {
	_, m := scratchUser(t)
	p := widget(Archive{AnyPlatform: {URL: "unused"}})
	p.Optional = true
	_, err := m.Find(t.Context(), p)
	wantMissing(t, err, "`sextant engines install widget`")
}

func TestACancelledSearchDoesNotSayMissing(t *testing.T) {
	home, m := scratchUser(t)
	path := write(t, home+"/bin/widget", widgetScript("2.0"))
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := m.Find(ctx, widget()); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	wantFound(t, m, widget(), Found{Path: path, Version: "2.0", Source: FromPath})
}

func TestAFolderIsFoundThroughItsLauncher(t *testing.T) {
	home, m := scratchUser(t)
	p := widget()
	p.Probe = Folder{
		Within: []string{"libexec"}, Needs: []string{"lib/core*"}, Wants: map[string]string{"src.zip": "No sources."},
		VersionFile: "release", Version: regexp.MustCompile(`VERSION=(\S+)`),
	}
	launcher, folder := write(t, home+"/cellar/bin/widget", "#!/bin/sh\n"), resolved(home)+"/cellar/libexec"
	write(t, folder+"/release", "VERSION=2.5\n")
	write(t, home+"/bin/unrelated", "")
	if err := os.Symlink(launcher, home+"/bin/widget"); err != nil {
		t.Fatal(err)
	}
	_, err := m.Find(t.Context(), p)
	wantMissing(t, err, "it has no lib/core")

	write(t, folder+"/lib/core.jar", "")
	wantFound(t, m, p, Found{Path: folder, Version: "2.5", Source: FromPath, Warning: "No sources."})
	write(t, folder+"/src.zip", "")
	wantFound(t, m, p, Found{Path: folder, Version: "2.5", Source: FromPath})
}

func TestTheWorkingFolderSuppliesNoEngine(t *testing.T) {
	home, m := scratchUser(t)
	write(t, home+"/project/widget", widgetScript("2.0"))
	write(t, home+"/.profile", "PATH=.:$PATH\n")
	t.Chdir(home + "/project")
	_, err := m.Find(t.Context(), widget())
	wantMissing(t, err, "was not found")
}

func TestChildrenGetOnlyTheLoginShellsToolchainVariables(t *testing.T) {
	home, m := scratchUser(t)
	t.Setenv("GOFLAGS", "-mod=ours")
	t.Setenv("JAVA_HOME", "")
	t.Setenv("VIRTUAL_ENV", "")
	t.Setenv("CONDA_PREFIX", "")
	write(
		t,
		home+"/.profile",
		"echo Welcome\nexport JAVA_HOME='/two\nlines' GOFLAGS=-mod=theirs MY_PASSWORD=x VIRTUAL_ENV=/v CONDA_PREFIX=/c PATH=/from/login:$PATH\n",
	)
	env := m.Environ(t.Context())
	for name, want := range map[string]string{
		"JAVA_HOME": "/two\nlines", "GOFLAGS": "-mod=ours", "MY_PASSWORD": "", "HOMEBREW_NO_ANALYTICS": "1",
		"VIRTUAL_ENV": "/v", "CONDA_PREFIX": "/c",
	} {
		if got := proc.Getenv(env, name); got != want {
			t.Errorf("%s = %q, want %q", name, got, want)
		}
	}
	if path := filepath.SplitList(proc.Getenv(env, "PATH")); !slices.Equal(path[:2], []string{home + "/bin", "/from/login"}) {
		t.Errorf("PATH = %q", path)
	}
}
