package adapter

import (
	"encoding/json"
	"testing"

	protocol "github.com/google/go-dap"
)

func TestEachReasonOfTheProtocolIsNamed(t *testing.T) {
	for reason, want := range map[string]string{
		"step": "step", "goto": "step", "pause": "pause", "entry": "pause", "exception": "exception", "panic": "exception",
		"breakpoint": "breakpoint", "function breakpoint": "exception", "data breakpoint": "breakpoint",
	} {
		if got := StopOf(protocol.StoppedEventBody{Reason: reason}).Reason; got != want {
			t.Errorf("%s is %s, want %s", reason, got, want)
		}
	}
}

func TestABreakpointThatTheAdapterRemovesIsNotVerified(t *testing.T) {
	d := &Debugger{
		bound:   map[string][]protocol.Breakpoint{"a.go": {{Id: 1, Verified: true}}},
		revised: map[int]protocol.Breakpoint{},
	}
	d.notified("breakpoint", json.RawMessage(`{"reason": "removed", "breakpoint": {"id": 1, "verified": true}}`))
	if got := d.Bindings("a.go"); len(got) != 1 || got[0].Verified || got[0].Message == "" {
		t.Errorf("got %+v", got)
	}
}
