package savedindex

import (
	"os"
	"path/filepath"
	"testing"

	"sextant/internal/lang"
	"sextant/internal/watch"
)

func TestOnlyTheBuildAndTheOwnerThatSavedAnIndexLoadIt(t *testing.T) {
	path := filepath.Join(t.TempDir(), "go.saved")
	for savedBy, loads := range map[string]bool{"ours" + Build(): true, "theirs" + Build(): false, "ours{1 2 3 4}": false} {
		content, err := newWriter().finish(contents{Owner: savedBy})
		if err != nil || os.WriteFile(path, content, 0o600) != nil {
			t.Fatal(err)
		}
		if got := Load(path, "ours") != nil; got != loads {
			t.Errorf("the index of %q was loaded: %v", savedBy, got)
		}
	}
}

func TestABasisHoldsUntilOneOfItsFilesOrVariablesChanges(t *testing.T) {
	path := filepath.Join(t.TempDir(), "settings.xml")
	basis := lang.NewBasis(map[string]watch.Stamp{path: watch.StampOf(path)}, []string{"GO*"}, []string{"GOWORK=off", "TERM=a"})
	if !basis.Holds([]string{"TERM=b", "GOWORK=off"}) {
		t.Error("another variable counts")
	}
	if basis.Holds([]string{"GOWORK=a"}) || basis.Holds([]string{"GOWORK=off", "GOOS=js"}) {
		t.Error("a changed or new variable does not count")
	}
	if err := os.WriteFile(path, nil, 0o600); err != nil || basis.Holds([]string{"GOWORK=off"}) {
		t.Errorf("a new file does not count: %v", err)
	}
}
