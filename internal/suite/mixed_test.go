package suite

import (
	"context"
	"strings"
	"sync/atomic"
	"testing"

	"sextant/internal/backend/golang"
	"sextant/internal/fault"
	"sextant/internal/lang"
	"sextant/internal/workspace"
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

func TestProblemsOfSomePathsStartOnlyTheirEngines(t *testing.T) {
	var starts atomic.Int32
	absent := lang.Language{
		Name: "absent", Title: "Absent", EngineName: "absentd", Extensions: []string{".absent"},
		Start: func(context.Context, lang.StartOptions) (lang.Engine, error) {
			starts.Add(1)
			return nil, fault.New(fault.EngineMissing, "absentd is not installed").WithHint("Install it.")
		},
	}
	f := goSubject.sample(t, "shop", absent, golang.Language())
	f.write("other/a.absent", "")
	f.wantFault(fault.EngineMissing, "get_problems", arguments{"paths": []string{"other"}})
	for _, engine := range f.workspace.Status()[0].Engines {
		if engine.Language == "go" && engine.State != workspace.Stopped {
			t.Errorf("gopls is %s", engine.State)
		}
	}
	f.replace(goSubject.declaration, goSubject.valid, goSubject.broken)
	narrow := f.call("get_problems", arguments{"paths": []string{"*.go"}})
	if narrow.Total == 0 || !narrow.Complete || !narrow.UpToDate || starts.Load() != 1 {
		t.Errorf("after %d starts of the other engine, got %s", starts.Load(), narrow.text)
	}
	// Neither the last check nor its mark stands for the language that it left out.
	wide := f.call("get_problems", arguments{"refresh": false, "since": narrow.Mark})
	if wide.Total != 0 || !strings.Contains(wide.text, "Absent is not covered") || !strings.Contains(wide.text, "with no Absent file") {
		t.Errorf("got %s", wide.text)
	}
}
