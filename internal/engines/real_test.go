//go:build unix

package engines_test

import (
	"os"
	"path/filepath"
	"testing"

	"sextant/internal/backend/golang"
	"sextant/internal/backend/java"
	"sextant/internal/engines"
)

// The real engines come from `sextant engines install`, which `make test` runs.
func TestRealEnginesSetUpOnlyInTheLoginShellAreFound(t *testing.T) {
	home := t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("SHELL", "/bin/sh")
	t.Setenv("ENV", "")
	installed := engines.NewManager(engines.Options{})
	programs := []engines.Program{golang.Go, golang.Gopls(), java.JDK, java.JDTLS, java.Gradle}
	for _, p := range programs {
		found, err := installed.Find(t.Context(), p)
		if err != nil {
			t.Fatal(err)
		}
		// Under this name it is in none of the places that are searched.
		if err := os.Symlink(found.Path, filepath.Join(home, p.Name)); err != nil {
			t.Fatal(err)
		}
	}
	profile := `export PATH="$HOME:$HOME/jdk/bin:/usr/bin:/bin" JDTLS_HOME="$HOME/jdtls" GRADLE_HOME="$HOME/gradle"`
	if err := os.WriteFile(filepath.Join(home, ".profile"), []byte(profile+"\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", "/usr/bin:/bin")
	t.Setenv("JDTLS_HOME", "")
	t.Setenv("GRADLE_HOME", "")

	m := engines.NewManager(engines.Options{Dir: t.TempDir()})
	for _, p := range programs {
		found, err := m.Find(t.Context(), p)
		if err != nil {
			t.Error(err)
			continue
		}
		got, _ := filepath.EvalSymlinks(found.Path)
		if want, _ := filepath.EvalSymlinks(filepath.Join(home, p.Name)); got != want || !p.Tested.Contains(found.Version) {
			t.Errorf("%s: found %+v; want %s", p.Name, found, want)
		}
		if p.Name == "go" && found.Path != filepath.Join(home, "go") {
			t.Errorf("go was found at %s, not on the login shell's PATH", found.Path)
		}
		if !p.Tested.Contains(p.Version) {
			t.Errorf("%s is pinned at %s, which is not %s", p.Name, p.Version, p.Tested)
		}
	}
}
