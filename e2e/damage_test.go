//go:build linux

package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// interruptedRename returns the names and the id of a rename that was killed before it was final.
func (s *shop) interruptedRename() (from, to, id string) {
	from = "First"
	for try := range 20 {
		to = fmt.Sprint("Renamed", try)
		id = s.killDuringRename(from, to)
		if id != "" {
			return from, to, id
		}
		from = to
		s.commit()
		s.open()
	}
	s.t.Fatal("every rename was final before the kill")
	return "", "", ""
}

func TestARenameThatWasFinishedByHandIsReportedAndNotRolledBack(t *testing.T) {
	s := newShop(newMachine(t, nogui))
	from, to, id := s.interruptedRename()
	s.finishByHand(from, to)
	s.commit()
	s.open()
	if changed := s.sh("git status --porcelain"); changed != "" {
		t.Fatalf("the start changed\n%s", changed)
	}
	s.build()
	for _, report := range []string{s.ok("status"), s.exec(s.binary, "doctor").stdout, s.call("get_problems")} {
		mentions(t, report, "caller00.go and 40 other files was interrupted", id)
	}
	if second := s.call("get_problems"); strings.Contains(second, id) {
		t.Errorf("the second answer is %s", second)
	}
	s.ok("dismiss", id)
	if status := s.ok("status"); strings.Contains(status, id) {
		t.Errorf("once the edit is dismissed, the status is\n%s", status)
	}
	mentions(t, s.fails(1, "dismiss", id), "no interrupted edit")
}

func TestARenameThatNobodyTouchedIsRolledBackAndThatCanBeUndone(t *testing.T) {
	s := newShop(newMachine(t, nogui))
	_, _, id := s.interruptedRename()
	interrupted := s.sh("git diff")
	s.open()
	if changed := s.sh("git status --porcelain"); changed != "" {
		t.Fatalf("the recovery left\n%s", changed)
	}
	mentions(t, s.fails(1, "call", "find_references", "symbol=Absent"), "has been rolled back", "undoId="+id+"r")
	s.call("undo", "undoId="+id+"r")
	if got := s.sh("git diff"); got != interrupted {
		t.Errorf("undoing the recovery left\n%s", got)
	}
}

func TestARefactoringBesideWhatCannotBeReadNeedsForce(t *testing.T) {
	m := newMachine(t, nogui)
	project := m.goProject("shop")
	m.write("shop/library/library.go", "package library\n\nfunc Price() {}\n\nfunc Unused() {}\n")
	secret := m.write("shop/secret/secret.go", "package secret\n\nimport \"shop/library\"\n\nvar _ = library.Price\n")
	// gopls and the go command cache only what is old, a failure to read it included.
	check(os.Chtimes(secret, time.Time{}, time.Now().Add(-time.Hour)))
	m.write("shop/.gitignore", "/database\n")
	check(os.Chmod(m.mkdir("shop/database"), 0))
	serve := []string{m.binary, "serve", "--project", project}
	if os.Geteuid() == 0 {
		serve = append([]string{"setpriv", "--inh-caps=-all", "--bounding-set=-dac_override,-dac_read_search"}, serve...)
	}
	m.start("", serve[0], serve[1:]...).awaitOutput("Listening on")
	m.call("get_problems", "project=shop")
	for _, closed := range []struct {
		path string
		mode os.FileMode
	}{{filepath.Dir(secret), 0}, {filepath.Dir(secret), 0o400}, {secret, 0}} {
		check(os.Chmod(closed.path, closed.mode))
		for _, call := range [][]string{
			{"rename", "symbol=Price", "newName=Cost"}, {"safe_delete", "symbol=Price"}, {"move_file", "path=library", "destination=moved"},
		} {
			mentions(
				t,
				m.fails(1, append([]string{"call"}, append(call, "project=shop")...)...),
				`"conflict"`,
				"secret",
				"could not be searched",
				"force",
			)
		}
		mentions(t, m.call("rename", "project=shop", "symbol=Price", "newName=Cost", "force=true", "dryRun=true"), `"complete": false`)
		// Nothing in another file can use a parameter.
		m.call("rename", "project=shop", "path=total.go", "line=3", "symbol=price", "newName=amount", "dryRun=true")
		check(os.Chmod(closed.path, 0o700))
	}
	// The go command stops at a folder that it cannot read, and so misses the packages after it.
	refusal := m.fails(1, "call", "rename", "project=shop", "symbol=Price", "newName=Cost")
	mentions(t, refusal, "secret/secret.go", "database: permission denied", "ignore it in go.mod")
	m.write("shop/go.mod", string(must(os.ReadFile(filepath.Join(project, "go.mod"))))+"\nignore ./database\n")
	// That Sextant cannot read it stands in no refactoring's way, since git ignores it.
	m.call("rename", "project=shop", "symbol=Price", "newName=Cost")
	mentions(t, string(must(os.ReadFile(secret))), "library.Cost")
}
