//go:build linux

package e2e

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
)

// editorScript appends a declaration to each caller in turn, and notes in the ledger $1 what it has written.
// It also saves an unrelated source in two ways, and rewrites a bundle that names the functions. It ends once $2 exists.
const editorScript = `
n=$(wc -l <"$1")
mkdir -p dist
while [ ! -e "$2" ]; do
	line="var note$n = $n"
	echo "$line" >>"caller$(printf %02d $((n * 7 % 40))).go"
	echo "$line" >>"$1"
	printf 'package main\n\nvar saved = %d\n' "$n" >unrelated.go
	sed -i 's/saved/kept/' unrelated.go
	grep -h '^func' library.go | sed "s|^|// build $n |" >dist/bundle.js
	n=$((n + 1))
	sleep 0.05
done`

// A soak renames the shop's functions while other programs work in it.
type soak struct {
	*shop
	ledger string
	// names are what the functions are called now.
	names          []string
	tried, renamed atomic.Int32
}

// withEditor runs work while the editor is busy.
func (s *soak) withEditor(work func()) {
	stop := filepath.Join(s.home, "stop")
	editor := s.start("", "sh", "-ec", editorScript, "sh", s.ledger, stop)
	work()
	check(os.WriteFile(stop, nil, 0o600))
	<-editor.done
	if editor.status != 0 {
		s.t.Fatalf("the editor failed: %s", editor.printed())
	}
	check(os.Remove(stop))
}

// judge fails unless the project builds, has each function under one name, and holds every line that the editor wrote.
func (s *soak) judge(when string) {
	s.t.Helper()
	s.build()
	all := s.sh("cat caller*.go")
	for _, name := range s.names {
		if count := strings.Count(all, "\t"+name+"()\n"); count != shopCallers {
			s.t.Fatalf("%s, %s has %d callers", when, name, count)
		}
	}
	for line := range strings.Lines(string(must(os.ReadFile(s.ledger)))) {
		if count := strings.Count(all, line); count != 1 {
			s.t.Fatalf("%s, the editor's %q is there %d times", when, line, count)
		}
	}
	if left := must(filepath.Glob(filepath.Join(s.root, ".sextant-*"))); left != nil {
		s.t.Fatalf("%s, the project has %v", when, left)
	}
	s.commit()
}

// renameOwn renames one function three times. Each client has its own, so no two renames overlap.
func (s *soak) renameOwn(client, round int) {
	for n := range 3 {
		to := fmt.Sprintf("%s%dx%d", shopFunctions[client], round, n)
		s.tried.Add(1)
		if result := s.rename(s.root, s.names[client], to); result.status == 0 {
			s.names[client] = to
			s.renamed.Add(1)
		} else {
			s.t.Logf("a rename was refused: %s%s", result.stdout, result.stderr)
		}
	}
}

// useWorktree renames in a worktree, removes it, and asks for the same again.
func (s *soak) useWorktree(round int) {
	tree := filepath.Join(s.root, ".claude", "worktrees", fmt.Sprint("round", round))
	if added := s.exec("git", "worktree", "add", "-q", "--detach", tree); added.status != 0 {
		s.t.Errorf("git worktree add: %s", added.stderr)
	}
	if result := s.rename(tree, "Spare", "Elsewhere"); result.status != 0 {
		s.t.Errorf("the rename in the worktree gave %s", result.stdout)
	}
	s.exec("git", "worktree", "remove", "--force", tree)
	mentions(s.t, s.rename(tree, "Spare", "Elsewhere").stdout, `"not_found"`)
	mentions(s.t, string(must(os.ReadFile(filepath.Join(s.root, "library.go")))), "func Spare()")
}

// crash kills the server in a rename, and goes on in one of the ways that people do.
func (s *soak) crash(round int) {
	from, to := s.names[0], fmt.Sprint("Killed", round)
	id := s.killDuringRename(from, to)
	switch {
	case id == "":
		s.names[0] = to
		s.open()
	case round%3 == 0:
		s.finishByHand(from, to)
		s.names[0] = to
		s.commit()
		s.open()
		s.ok("dismiss", id)
	case round%3 == 1:
		s.sh(`echo "$1" | tee -a "$2" >>caller00.go`, fmt.Sprintf("var byHand%d = 0", round), s.ledger)
		s.open()
		s.call("undo", "undoId="+id)
	default:
		s.open()
	}
	if left := s.status().InterruptedEdits; left != nil {
		s.t.Errorf("the interrupted edits are %v", left)
	}
}

// `make soak` runs this for many more rounds.
func TestSoakOfRenamesBesideOtherPrograms(t *testing.T) {
	rounds := must(strconv.Atoi(cmp.Or(os.Getenv("SEXTANT_SOAK_ROUNDS"), "3")))
	m := newMachine(t, nogui)
	m.configure(settings{"callTimeoutSeconds": int(patience.Seconds())})
	s := &soak{shop: newShop(m), ledger: m.write("ledger", ""), names: slices.Clone(shopFunctions)}
	for round := range rounds {
		s.withEditor(func() {
			var clients sync.WaitGroup
			for client := range s.names {
				clients.Go(func() { s.renameOwn(client, round) })
			}
			clients.Go(func() { s.useWorktree(round) })
			clients.Wait()
		})
		s.judge(fmt.Sprint("after the renames of round ", round))
		s.crash(round)
		s.judge(fmt.Sprint("after the kill of round ", round))
	}
	written := strings.Count(string(must(os.ReadFile(s.ledger))), "\n")
	t.Logf("%d of %d renames were applied, beside %d writes of the editor", s.renamed.Load(), s.tried.Load(), written)
	if s.renamed.Load()*10 < s.tried.Load()*9 || written == 0 {
		t.Error("that is under 90%, or the editor was idle")
	}
}
