//go:build linux

package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// example builds examples/unused, which is a module of its own.
func example() (string, error) {
	path := filepath.Join(binaries, "unused")
	command := exec.Command("go", "build", "-C", "../examples/unused", "-tags", "nogui", "-o", path)
	command.Env, command.Stderr = append(os.Environ(), "CGO_ENABLED=0"), os.Stderr
	return path, command.Run()
}

func TestAnotherModuleAddsATool(t *testing.T) {
	const tool = "acme_find_unused"
	m := newMachine(t, example)
	shop := m.goProject("shop")
	m.write("shop/old.go", "package main\n\n// TotalOld is left over.\nfunc TotalOld() {}\n")
	mentions(t, m.fails(2, "serve", "--toolsets", "acne"), "acme, all")
	server, endpoint := m.serve("--port", "0", "--project", shop)
	agent := connect(t, endpoint.URL, endpoint.Token)
	await := agent.notifications()
	if agent.lists(tool) || !agent.lists("find_references") {
		t.Error("the default toolsets are not those that are on")
	}
	m.configure(settings{"toolsets": []string{"code", "acme"}})
	for await("notifications/tools/list_changed"); !agent.lists(tool); {
		await("notifications/tools/list_changed")
	}
	if strings.Contains(server.printed(), "has no effect") {
		t.Error("the added toolset is taken for a misspelling")
	}

	answer := agent.call(tool, `{"query":"Total*"}`)
	mentions(
		t,
		answer,
		shop,
		`"name":"TotalOld","kind":"function","path":"old.go","line":4`,
		"// TotalOld is left over.",
		`"complete": true`,
	)
	if strings.Contains(answer, "total.go") {
		t.Errorf("a function that is used is listed:\n%s", answer)
	}

	m.write("shop/main.go", "package main\n\nfunc main() { TotalOdl() }\n")
	mentions(t, agent.call(tool, `{"query":"Total*"}`), `"code": "conflict"`, "main.go:3", `"hint": "Fix the errors that get_problems lists`)

	// The tool says nothing of gaps, and yet its result has them.
	m.write("shop/main.go", "package main\n\nfunc main() { TotalOld() }\n")
	m.write("shop/total.rb", "def total; end\n")
	mentions(
		t,
		agent.call(tool, `{"query":"Total*"}`),
		`"name":"Total","kind":"function","path":"total.go"`,
		`"complete": false`,
		`"gaps"`,
	)

	mentions(t, agent.call(tool, `{}`), `"code": "invalid_argument"`)
	mentions(t, agent.call(tool, `{"query":"Total*","project":"`+m.goProject("stranger")+`"}`), `"code": "untrusted"`)
}
