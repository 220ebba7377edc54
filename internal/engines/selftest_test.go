//go:build unix

package engines

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"sextant/internal/fault"
)

// selfTested is a widget that passes if its file says so. It counts its tests.
func selfTested(runs *int, recipes ...Recipe) Program {
	p := widget(recipes...)
	p.SelfTest = func(ctx context.Context, m *Manager) error {
		*runs++
		found, err := m.Find(ctx, p)
		if err != nil {
			return err
		}
		content, err := os.ReadFile(found.Path)
		switch {
		case strings.Contains(string(content), "needy"):
			return fault.New(fault.EngineMissing, "there is no toolchain")
		case !strings.Contains(string(content), "sound"):
			return errors.New("it answered wrongly")
		}
		return err
	}
	return p
}

func TestAVerdictIsRememberedForTheBinary(t *testing.T) {
	home, m := scratchUser(t)
	runs := 0
	p := selfTested(&runs)
	path := write(t, home+"/bin/widget", widgetScript("3.0"))
	for range 2 {
		_, err := NewManager(Options{Dir: m.Dir()}).Find(t.Context(), p)
		wantMissing(t, err, path+" (version 3.0, which failed its self-test: it answered wrongly;")
	}
	write(t, path, widgetScript("3.0")+"# sound\n")
	for range 2 {
		wantFound(t, NewManager(Options{Dir: m.Dir()}), p, Found{Path: path, Version: "3.0", Source: FromPath})
	}
	if runs != 2 {
		t.Errorf("two binaries were tested %d times", runs)
	}
}

func TestAFailureIsTriedAgainWhenItsCauseMayHaveGone(t *testing.T) {
	home, m := scratchUser(t)
	runs := 0
	p := selfTested(&runs)
	path := write(t, home+"/bin/widget", widgetScript("3.0")+"# needy\n")
	for range 2 {
		_, err := m.Find(t.Context(), p)
		wantMissing(t, err, "there is no toolchain")
	}
	write(t, path, widgetScript("3.0"))
	for range 2 {
		_, err := m.Find(t.Context(), p)
		wantMissing(t, err, "answered wrongly")
		verdicts, _ := os.ReadDir(filepath.Join(m.Dir(), "self-tests"))
		for _, verdict := range verdicts {
			if err := os.Chtimes(filepath.Join(m.Dir(), "self-tests", verdict.Name()), time.Time{}, time.Now().Add(-failureLifetime)); err != nil {
				t.Fatal(err)
			}
		}
	}
	if runs != 4 {
		t.Errorf("%d of 4 searches ran the self-test", runs)
	}
}

func TestATestedCopyComesBeforeAnUntestedOneButAfterTheToolchains(t *testing.T) {
	home, m := scratchUser(t)
	runs := 0
	p := selfTested(&runs)
	write(t, home+"/bin/widget", widgetScript("3.0")+"# sound\n")
	tested := write(t, home+"/widgets/old/widget", widgetScript("2.0"))
	wantFound(t, m, p, Found{Path: tested, Version: "2.0", Source: FromHome})
	if runs != 0 {
		t.Error("a self-test ran needlessly")
	}

	p.Toolchain = home + "/toolchain"
	own := write(t, p.Toolchain+"/bin/widget", widgetScript("4.0")+"# sound\n")
	wantFound(t, m, p, Found{Path: own, Version: "4.0", Source: FromToolchain})

	// With an untested toolchain, the tested version has to prove itself too.
	remove(t, own)
	remove(t, home+"/bin/widget")
	p.UntestedWith = "4.0"
	_, err := m.Find(t.Context(), p)
	wantMissing(t, err, "version 2.0, which failed its self-test")
}

func TestACopyThatFailsIsReplacedByAnInstallUnlessTheUserNamedIt(t *testing.T) {
	home, m := scratchUser(t)
	runs := 0
	p := selfTested(&runs, newMirror(t, "w.tar.gz", widgetTarball(t)).recipe())
	path := write(t, home+"/bin/widget", widgetScript("3.0"))
	m.Configure(Config{Install: true})
	if found, err := m.Ensure(t.Context(), p); err != nil || found.Source != FromInstall {
		t.Errorf("got %+v, %v", found, err)
	}
	m.Configure(Config{Paths: map[string]string{"widget": path}})
	if found, err := m.Ensure(t.Context(), p); err != nil || found.Path != path || !strings.Contains(found.Warning, "it answered wrongly") {
		t.Errorf("got %+v, %v", found, err)
	}
}

func TestACopyIsTestedOnceWhereTheVerdictCannotBeSaved(t *testing.T) {
	home, m := scratchUser(t)
	runs := 0
	path := write(t, home+"/bin/widget", widgetScript("3.0")+"# sound\n")
	write(t, filepath.Join(m.Dir(), "self-tests"), "in the way")
	for range 2 {
		wantFound(t, m, selfTested(&runs), Found{Path: path, Version: "3.0", Source: FromPath})
	}
	if runs != 1 {
		t.Errorf("it was tested %d times", runs)
	}
}
