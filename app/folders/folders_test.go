package folders

import (
	"os"
	"path/filepath"
	"testing"
)

func TestUsualPlacesFollowXDG(t *testing.T) {
	base := t.TempDir()
	newAccount(t)
	setXDG(t, base)
	got, err := FromEnvironment()
	want := Folders{
		Config: filepath.Join(base, "CONFIG", "sextant"),
		State:  filepath.Join(base, "STATE", "sextant"),
		Cache:  filepath.Join(base, "CACHE", "sextant"),
	}
	if got != want || err != nil || got.Name() != "sextant" {
		t.Errorf("got %+v named %s, %v", got, got.Name(), err)
	}
}

func TestEachHomeHasOneName(t *testing.T) {
	base := t.TempDir()
	first, err := Under(filepath.Join(base, "café one"))
	if err != nil {
		t.Fatal(err)
	}
	if other, _ := Under(filepath.Join(base, "two")); other.Name() == first.Name() {
		t.Errorf("two homes are both named %s", first.Name())
	}
	if err := os.Symlink(first.Home, filepath.Join(base, "link")); err != nil {
		t.Fatal(err)
	}
	t.Chdir(base)
	if linked, err := Under("link"); linked != first || err != nil {
		t.Errorf("got %+v, %v; want %+v", linked, err, first)
	}
}

func TestTheUsersHomeFolderIsRefused(t *testing.T) {
	home := t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("USERPROFILE", home)
	if got, err := Under(home); err == nil {
		t.Errorf("got %+v", got)
	}
}
