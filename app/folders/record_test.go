package folders

import (
	"os"
	"path/filepath"
	"testing"

	"sextant/app/control"
)

func newAccount(t *testing.T) {
	home := t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("USERPROFILE", home)
	for _, name := range []string{HomeVariable, "SEXTANT_ENGINES", "LOCALAPPDATA"} {
		t.Setenv(name, "")
	}
}

// setXDG points the variables into base, or with none unsets them.
func setXDG(t *testing.T, base string) {
	for _, kind := range []string{"CONFIG", "STATE", "CACHE", "DATA"} {
		t.Setenv("XDG_"+kind+"_HOME", "")
		if base != "" {
			t.Setenv("XDG_"+kind+"_HOME", filepath.Join(base, kind))
		}
	}
}

func foldersWith(t *testing.T, base string) Folders {
	t.Helper()
	setXDG(t, base)
	found, err := FromEnvironment()
	if err != nil {
		t.Fatal(err)
	}
	return found
}

func remember(t *testing.T, f Folders) {
	t.Helper()
	if err := f.Remember(); err != nil {
		t.Fatal(err)
	}
}

func TestEveryProcessFindsTheAppsFolders(t *testing.T) {
	for _, appBase := range []string{"", t.TempDir()} {
		newAccount(t)
		early := foldersWith(t, t.TempDir())
		app := foldersWith(t, appBase)
		engines := app.Engines()
		remember(t, app)
		for _, base := range []string{"", t.TempDir()} {
			if got := foldersWith(t, base); got != app || got.Engines() != engines {
				t.Errorf("with %q, got %+v and %s; want %+v and %s", base, got, got.Engines(), app, engines)
			}
		}
		if early.Current() != app {
			t.Errorf("a relay that started first has %+v", early.Current())
		}
		if own, _ := Under(t.TempDir()); own.Current() != own {
			t.Errorf("a home of its own became %+v", own.Current())
		}
	}
}

func TestAnAppThatLeftNoRecordIsFound(t *testing.T) {
	newAccount(t)
	app := foldersWith(t, "")
	instance, err := control.Claim(app.State, "tray")
	if err != nil {
		t.Fatal(err)
	}
	defer instance.Close()
	if got := foldersWith(t, t.TempDir()); got != app {
		t.Errorf("got %+v, want %+v", got, app)
	}
}

func TestARecordThatNoLongerHoldsIsIgnored(t *testing.T) {
	for name, spoil := range map[string]func(Folders) error{
		"moved":   func(f Folders) error { return os.Remove(f.Config) },
		"damaged": func(Folders) error { return os.WriteFile(recordPath(), []byte("{"), 0o600) },
	} {
		newAccount(t)
		old := foldersWith(t, t.TempDir())
		remember(t, old)
		if err := spoil(old); err != nil {
			t.Fatal(err)
		}
		base := t.TempDir()
		next := foldersWith(t, base)
		remember(t, next)
		if got := foldersWith(t, ""); got != next || got.Config != filepath.Join(base, "CONFIG", "sextant") {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}

func TestEachSystemsDefaults(t *testing.T) {
	for system, want := range map[string][3]string{
		"linux":   {"/h/.config/sextant", "/h/.local/state/sextant", "/h/.cache/sextant"},
		"darwin":  {"/h/Library/Application Support/sextant", "/h/Library/Application Support/sextant", "/h/Library/Caches/sextant"},
		"windows": {"/local/sextant", "/local/sextant", "/local/cache/sextant"},
	} {
		f := defaults(system, "/h", "/local")
		if got := [3]string{filepath.ToSlash(f.Config), filepath.ToSlash(f.State), filepath.ToSlash(f.Cache)}; got != want {
			t.Errorf("%s has %q", system, got)
		}
	}
}
