//go:build unix

package suite

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"sextant/internal/workspace"
)

// rest has the project sleep or close, and checks that its engine's process is gone.
func (f *fixture) rest(action, state string) {
	f.t.Helper()
	pid := f.workspace.Status()[0].Engines[0].PID
	f.call("manage_project", arguments{"action": action})
	if err := syscall.Kill(pid, 0); pid == 0 || !errors.Is(err, syscall.ESRCH) {
		f.t.Errorf("after %s, asking for the process %d gives %v", action, pid, err)
	}
	if a := f.call("list_projects", nil); !strings.Contains(a.text, `"state":"`+state) || f.workspace.Status()[0].Memory != 0 {
		f.t.Errorf("after %s, the project is listed as %s", action, a.text)
	}
}

// wantEngineOutsideProject matters on Windows, which cannot remove a folder that a process works in.
func (f *fixture) wantEngineOutsideProject() {
	f.t.Helper()
	dir, err := os.Readlink(fmt.Sprintf("/proc/%d/cwd", f.workspace.Status()[0].Engines[0].PID))
	if err != nil || dir == f.root {
		f.t.Errorf("the engine works in %s: %v", dir, err)
	}
}

func TestASleepingProjectHoldsNoProcessAndWakesToWhatChanged(t *testing.T) {
	inEachLanguage(t, func(t *testing.T, s *testLanguage) {
		if s.name != "go" && s.name != "typescript" && os.Getenv("SEXTANT_TEST_LONG") == "" {
			t.Skip("three starts of this engine are left to `make test-long`")
		}
		f := s.sample(t, "shop")
		s.wantUses(f, s.uses)
		if s.name == "typescript" && runtime.GOOS == "linux" {
			f.wantEngineOutsideProject()
		}
		f.rest("sleep", workspace.Dormant)
		added, content := s.newCaller(1)
		f.write(added, content)
		s.wantUses(f, s.uses+1)
		f.rest("close", workspace.Closed)
		f.check(os.Remove(f.path(added)))
		f.sneak(s.declaration, s.valid, s.broken)
		f.wantErrors(s.caller)
		if a := f.call("get_lifecycle_log", nil); !strings.Contains(a.text, `"event":"closed","trigger":"manage_project"`) {
			t.Errorf("the log is %s", a.text)
		}
	})
}
