//go:build linux

package e2e

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

func TestAnEditOutlastsAKillOnlyOnceItIsFinal(t *testing.T) {
	m := newMachine(t, nogui)
	project := m.goProject("shop")
	sources := func() string {
		return string(must(os.ReadFile(filepath.Join(project, "main.go")))) + string(must(os.ReadFile(filepath.Join(project, "total.go"))))
	}
	original := sources()
	rename := func() string {
		var result struct{ UndoID string }
		check(json.Unmarshal([]byte(m.call("rename", "project=shop", "symbol=Total", "newName=Sum")), &result))
		return result.UndoID
	}

	server, _ := m.serve("--project", project)
	id := rename()
	server.stop(syscall.SIGKILL)
	server, _ = m.serve("--project", project)
	if got := sources(); got != strings.ReplaceAll(original, "Total", "Sum") {
		t.Errorf("the next start left\n%s", got)
	}
	m.call("undo", "undoId="+id)
	if sources() != original {
		t.Errorf("the undo left\n%s", sources())
	}

	// The record's ending is all that tells a final edit from one that was killed a moment earlier.
	record := filepath.Join(m.state, "journal", rename())
	server.stop(syscall.SIGKILL)
	requireMode(t, record+".applied.json.gz", 0o600)
	check(os.Rename(record+".applied.json.gz", record+".pending.json.gz"))
	m.serve()
	if got := sources(); got != original {
		t.Errorf("the recovery left\n%s", got)
	}
}
