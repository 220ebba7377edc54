//go:build linux

package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

const waitingTest = `package main

import (
	"os/exec"
	"testing"
)

func TestWaits(t *testing.T) {
	Total(1)
	_ = exec.Command("sleep", "3600").Run()
}
`

// programs returns the names of the processes that were started on the machine, and still live.
func (m *machine) programs() string {
	var names []string
	for _, process := range must(filepath.Glob("/proc/[0-9]*")) {
		if environment, _ := os.ReadFile(process + "/environ"); strings.Contains(string(environment), "SEXTANT_HOME="+m.state) {
			name, _ := os.ReadFile(process + "/comm")
			names = append(names, strings.TrimSpace(string(name)))
		}
	}
	return strings.Join(names, " ")
}

func TestNoEngineTestOrDebuggeeOutlivesSextant(t *testing.T) {
	m := newMachine(t, nogui)
	m.configure(settings{"callTimeoutSeconds": 2})
	for _, name := range []string{"tested", "debugged"} {
		m.write(name+"/main_test.go", waitingTest)
	}
	for _, signal := range []syscall.Signal{syscall.SIGKILL, syscall.SIGTERM} {
		server, _ := m.serve("--project", m.goProject("tested"), "--project", m.goProject("debugged"))
		mentions(t, m.call("run_tests", "project=tested"), `"status": "running"`)
		m.call("breakpoint", "project=debugged", "action=set", "symbol=Total")
		m.call("run_tests", "project=debugged", "mode=debug")
		eventually(t, "a stop and a test", func() bool {
			return strings.Contains(m.call("get_test_results", "project=debugged"), `"status": "suspended"`) &&
				strings.Contains(m.programs(), "sleep")
		})
		mentions(t, m.programs(), "gopls", "dlv", "shop.test", ".exe")
		if state := m.status(); !state.Busy() || state.Server.Calls != 0 || !strings.Contains(m.ok("status"), "1 run in progress") {
			t.Errorf("the runs do not show in %+v", state.Projects)
		}
		server.stop(signal)
		eventually(t, "the end of "+m.programs(), func() bool { return m.programs() == "" })
	}
}
