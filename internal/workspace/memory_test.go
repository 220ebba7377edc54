package workspace

import (
	"testing"

	"sextant/internal/proc"
)

func TestAnEnginesMemoryIncludesItsHelpersWhileTheyRun(t *testing.T) {
	start := func() *proc.Process {
		process, err := proc.Start(proc.Spec{Path: "cat"})
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(process.Kill)
		return process
	}
	var state engineState
	first := start()
	state.addHelper(first)
	if state.memory() == 0 {
		t.Error("a running helper counts for nothing")
	}
	first.Kill()
	if bytes := state.memory(); bytes != 0 {
		t.Errorf("a helper that has ended counts for %d bytes", bytes)
	}
	state.addHelper(start())
	if len(state.helpers) != 1 {
		t.Errorf("%d helpers are kept; want only the running one", len(state.helpers))
	}
}
