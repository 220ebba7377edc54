package suite

import (
	"context"
	"strings"
	"testing"

	"sextant/internal/backend/golang"
	"sextant/internal/fault"
	"sextant/internal/lang"
)

func TestALanguageWhoseEngineIsMissingIsAGapInTheOthersAnswers(t *testing.T) {
	absent := lang.Language{
		Name: "absent", Title: "Absent", EngineName: "absentd", Extensions: []string{".absent"},
		Start: func(context.Context, lang.StartOptions) (lang.Engine, error) {
			return nil, fault.New(fault.EngineMissing, "absentd is not installed").WithHint("Install it.")
		},
	}
	f := goSubject.sample(t, "shop", absent, golang.Language())
	f.write("a.absent", "")
	f.replace(goSubject.declaration, goSubject.valid, goSubject.broken)
	problems := f.call("get_problems", nil)
	for _, a := range []answer{problems, f.call("search_symbols", arguments{"query": "Lookup"})} {
		if a.Total == 0 || a.Complete || a.UpToDate || !strings.Contains(a.text, "Absent is not covered: absentd is not installed") {
			t.Errorf("want Go's answer and a gap; got %s", a.text)
		}
	}
	// A whole name leaves no doubt about its language, but an unknown one could be the other's.
	goSubject.wantUses(f, goSubject.uses)
	f.wantFault(fault.EngineMissing, "find_definition", arguments{"symbol": "Unknown"})
	f.wantFault(fault.EngineMissing, "get_outline", arguments{"path": "a.absent"})
}
