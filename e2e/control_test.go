//go:build linux

package e2e

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"sextant/app"
)

func servingShop(t *testing.T) (*machine, *process) {
	m := newMachine(t, nogui)
	m.dir = m.goProject("shop")
	m.configure(settings{"projects": []string{m.dir}})
	server, _ := m.serve()
	return m, server
}

func TestChangesAreListedAndUndoneFromAShell(t *testing.T) {
	t.Parallel()
	m, server := servingShop(t)
	original := m.read("shop/total.go")
	m.call("rename", "symbol=Total", "newName=Sum")
	m.call("rename", "path=total.go", "line=3", "column=6", "newName=Add")
	m.call("rename", "symbol=Add", "newName=Never", "dryRun=true")
	m.ok("quit")
	eventually(t, "the server to end", server.ended)

	var changes []app.Change
	check(json.Unmarshal([]byte(m.ok("changes", "--json")), &changes))
	if len(changes) != 2 || changes[0].Summary != "Renamed Sum to Add" {
		t.Fatalf("the changes are %+v", changes)
	}
	first := changes[1].ID
	mentions(t, m.ok("changes", first), "--- a/total.go", "\n+func Sum(price int)")
	mentions(t, m.fails(1, "undo", first), "Renamed Sum to Add", "sextant undo --later "+first)
	mentions(t, m.read("shop/total.go"), "func Add(")
	m.ok("undo", "--later", first)
	if got := m.read("shop/total.go"); got != original {
		t.Errorf("undoing left\n%s", got)
	}
	mentions(t, m.fails(1, "undo", first), "undone already")
	mentions(t, m.fails(1, "changes", "../settings"), "sextant changes")
	mentions(t, m.ok("logs"), "listening")
}

func TestARunIsListedAndStoppedFromAShell(t *testing.T) {
	t.Parallel()
	m, _ := servingShop(t)
	m.write("shop/main_test.go", `package main

import ("testing"; "time")

func TestWrong(t *testing.T) { t.Fail() }

func TestHangs(t *testing.T) { time.Sleep(time.Hour) }
`)
	m.call("list_tests")
	mentions(t, m.ok("call", "run_tests", "tests=TestWrong"), `"failed"`)
	mentions(t, m.fails(1, "call", "--check", "run_tests", "tests=TestWrong"), `"failed"`)
	m.ok("call", "--check", "get_problems")

	caller := m.start("", m.binary, "call", "run_tests", "tests=TestHangs")
	var runs []app.RunState
	eventually(t, "the run", func() bool {
		check(json.Unmarshal([]byte(m.ok("runs", "--json")), &runs))
		return runs[0].Active()
	})
	m.ok("runs", "stop", runs[0].ID)
	eventually(t, "the caller's answer", caller.ended)
	mentions(t, m.ok("runs"), "stopped", "1 failed")
	mentions(t, m.fails(1, "runs", "stop", "r999"), "sextant runs")
}

func TestCheckWaitsForARunThatOutlastsItsCall(t *testing.T) {
	t.Parallel()
	m := newMachine(t, nogui)
	m.dir = m.goProject("shop")
	m.write("shop/main_test.go", `package main

import ("testing"; "time")

func TestSlowAndWrong(t *testing.T) { time.Sleep(3 * time.Second); t.Fail() }
`)
	m.configure(settings{"projects": []string{m.dir}, "callTimeoutSeconds": 2})
	m.serve()
	var printed string
	eventually(t, "an answer", func() bool {
		printed = m.fails(1, "call", "--check", "run_tests")
		return !strings.Contains(printed, `"not_ready"`)
	})
	mentions(t, printed, `"status": "failed"`)
}

func TestCallExplainsItself(t *testing.T) {
	t.Parallel()
	m := newMachine(t, nogui)
	mentions(t, m.ok("call", "rename", "--help"), "newName=TEXT", "(required)", "dryRun=true|false")
	mentions(t, m.fails(1, "call", "find_refs"), "Did you mean find_references?")
	mentions(t, m.exec(m.binary, "call", "list_projects").stderr, "a process of its own")
	m.serve()
	mentions(t, m.fails(1, "call", "search_text", "query=x"), `the toolset \"files\"`)
	if result := m.exec(m.binary, "call", "list_projects"); result.stderr != "" {
		t.Errorf("the server's answer came with %q", result.stderr)
	}
}

func TestTheHookShowsEachErrorOnce(t *testing.T) {
	t.Parallel()
	m, _ := servingShop(t)
	m.call("get_problems")
	hook := func() outcome {
		event := fmt.Sprintf(`{"session_id": "s", "cwd": %q, "tool_input": {"file_path": %q}}`, m.dir, m.dir+"/main.go")
		return m.exec("/bin/sh", "-c", `printf %s "$1" | "$2" hook`, "sh", event, m.binary)
	}
	if clean := hook(); clean != (outcome{}) {
		t.Errorf("a clean project gave %+v", clean)
	}
	m.write("shop/main.go", "package main\n\nfunc main() { missing() }\n")
	if broken := hook(); broken.status != 2 || !strings.HasPrefix(broken.stderr, "main.go:3: undefined: missing") {
		t.Errorf("a new error gave %+v", broken)
	}
	if again := hook(); again != (outcome{}) {
		t.Errorf("the same error gave %+v", again)
	}
}
