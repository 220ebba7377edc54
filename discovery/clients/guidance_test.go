package clients

import (
	"strings"
	"testing"
)

func TestTheUsageTextComesAndGoesWithoutATrace(t *testing.T) {
	for _, own := range []string{"# Mine\n", "no end of line", "\uFEFFcafé\r\n\r\n"} {
		r, client := scratch(t), must(Named("codex"))
		path := client.InstructionsFile(r.Places)
		write(path, own)
		for range 2 {
			must(0, client.SetUsageText(r.Places, true))
		}
		if got := read(path); !strings.HasPrefix(got, own) || strings.Count(got, "find_references") != 1 || !client.HasUsageText(r.Places) {
			t.Errorf("adding gave %q", got)
		}
		must(0, client.SetUsageText(r.Places, false))
		if read(path) != own {
			t.Errorf("%q is left as %q", own, read(path))
		}
	}
}

func TestTheHookJoinsTheUsersOwn(t *testing.T) {
	const theirs = `{"matcher": "Write", "hooks": [{"type": "command", "command": "/opt/astro/sextant hook"}]}`
	for _, own := range []string{`{"model": "x"}`, `{"hooks": {"Stop": []}}`, `{"hooks": {"PostToolUse": [` + theirs + `]}}`} {
		r, client := scratch(t), must(Named(claude))
		path := client.HookFile(r.Places)
		write(path, own)
		must(0, client.SetHook(r.Places, []string{"/it's here/sextant", "hook"}))
		kept := strings.TrimRight(own, "]}")
		if got := read(path); !strings.HasPrefix(got, kept) || !strings.Contains(got, `'/it'\\''s here/sextant' hook`) ||
			!client.HasHook(r.Places) {
			t.Errorf("adding gave %s", got)
		}
		if fault := client.HookFault(r.Places); !strings.Contains(fault, "runs /it's here/sextant, which is no longer") {
			t.Errorf("it %s", fault)
		}
		must(0, client.SetHook(r.Places, nil))
		if got := read(path); !strings.HasPrefix(got, kept) || strings.Contains(got, "here") {
			t.Errorf("removing gave %s", got)
		}
	}
}

func TestAnEarlierUsageTextIsReplacedInPlace(t *testing.T) {
	r, client := scratch(t), must(Named("codex"))
	path := client.InstructionsFile(r.Places)
	write(path, "Before\n"+usageBegins+"\nOld advice.\n"+usageEnds+"\nAfter\n")
	must(0, client.SetUsageText(r.Places, true))
	if got := read(path); got != "Before\n"+usageBegins+"\n"+UsageText+"\n"+usageEnds+"\nAfter\n" {
		t.Errorf("the file has %q", got)
	}
}
