//go:build linux

package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
)

// shopCallers is how many files call the shop's functions, so that a rename changes 41.
const shopCallers = 40

// A shop is a Go repository in which every caller uses each of the functions First to Fourth, on a line of its own.
type shop struct {
	*machine
	root   string
	server *process
}

var shopFunctions = []string{"First", "Second", "Third", "Fourth"}

func newShop(m *machine) *shop {
	library, calls := "package main\n\nfunc main() {}\n\nfunc Spare() {}\n", ""
	for _, name := range shopFunctions {
		library += fmt.Sprintf("\nfunc %s() {}\n", name)
		calls += fmt.Sprintf("\t%s()\n", name)
	}
	m.write("shop/library.go", library)
	for n := range shopCallers {
		m.write(fmt.Sprintf("shop/caller%02d.go", n), fmt.Sprintf("package main\n\nfunc caller%d() {\n%s}\n", n, calls))
	}
	m.write("shop/unrelated.go", "package main\n")
	m.write("shop/.gitignore", "/dist\n/.claude\n")
	m.write(".gitconfig", "[user]\nname = Test\nemail = test@example.com\n")
	s := &shop{machine: m, root: filepath.Dir(m.write("shop/go.mod", "module shop\n\ngo 1.22\n"))}
	m.dir = s.root
	s.sh("git init -q")
	s.commit()
	s.open()
	return s
}

func (s *shop) open() { s.server, _ = s.serve("--project", s.root) }

// sh runs a script that must succeed, and returns what it printed.
func (s *shop) sh(script string, arguments ...string) string {
	s.t.Helper()
	result := s.exec("sh", append([]string{"-ec", script, "sh"}, arguments...)...)
	if result.status != 0 {
		s.t.Fatalf("%s failed:\n%s%s", script, result.stdout, result.stderr)
	}
	return result.stdout
}

func (s *shop) commit() { s.sh("git add -A; git commit -q --allow-empty -m Work") }

func (s *shop) build() { s.sh("go build -o /dev/null .") }

func (s *shop) rename(project, from, to string) outcome {
	return s.exec(s.binary, "call", "rename", "project="+project, "symbol="+from, "newName="+to)
}

// killDuringRename kills the server as soon as the rename has replaced a file.
// It returns the id of the edit, or "" if that was final by then.
func (s *shop) killDuringRename(from, to string) string {
	s.call("get_problems", "project="+s.root)
	client := s.start("", s.binary, "call", "rename", "project="+s.root, "symbol="+from, "newName="+to)
	// Nothing announces the moment, and it lasts milliseconds.
	for !strings.Contains(string(must(os.ReadFile(filepath.Join(s.root, "caller00.go")))), to) {
		if client.ended() && client.status != 0 {
			s.t.Fatalf("the rename failed: %s", client.printed())
		}
	}
	s.server.stop(syscall.SIGKILL)
	<-client.done
	pending := must(filepath.Glob(filepath.Join(s.state, "journal", "*.pending.json.gz")))
	if pending == nil {
		return ""
	}
	return strings.TrimSuffix(filepath.Base(pending[0]), ".pending.json.gz")
}

// finishByHand renames with sed, as someone does who finds the build broken.
func (s *shop) finishByHand(from, to string) {
	s.sh(`grep -lw "$1" *.go | xargs -r sed -i "s/\b$1\b/$2/"`, from, to)
}
