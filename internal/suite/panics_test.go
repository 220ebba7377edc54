//go:build unix

package suite

import (
	"context"
	"strings"
	"testing"

	"sextant/internal/backend/golang"
	"sextant/internal/lang"
	"sextant/internal/text"
)

// A buggyEngine resolves names one by one, which the call hierarchy does in goroutines of its own.
type buggyEngine struct {
	lang.Engine
	bug *hook
}

func (e buggyEngine) SymbolsAt(ctx context.Context, path string, at text.Position) ([]lang.Symbol, error) {
	e.bug.run()
	return e.Engine.SymbolsAt(ctx, path, at)
}

func TestAPanicInAChildGoroutineFailsOneCall(t *testing.T) {
	goSubject.skipUnlessSelected(t)
	t.Parallel()
	var scanning, resolving hook
	language := golang.Language()
	language.IsOutputDir = func(string) bool {
		scanning.run()
		return false
	}
	language.Start = func(ctx context.Context, launch lang.StartOptions) (lang.Engine, error) {
		engine, err := golang.Language().Start(ctx, launch)
		return buggyEngine{engine, &resolving}, err
	}
	f := newFixture(t, "shop", language)
	f.write("go.mod", "module shop\n\ngo 1.22\n")
	f.write("calls/calls.go", "package calls\n\nfunc Outer() { Inner() }\n\nfunc Inner() {}\n")
	callees := arguments{"symbol": "Outer", "direction": "callees"}
	for _, bug := range []*hook{&scanning, &resolving} {
		bug.set(func() { panic("a bug") })
		if a := f.callAs(f.client, "get_call_hierarchy", callees); a.Error == nil || !strings.Contains(a.Error.Message, "a bug") {
			t.Errorf("the call that panicked gave %s", a.text)
		}
	}
	if a := f.call("get_call_hierarchy", callees); !a.Complete || !strings.Contains(a.text, "Inner") {
		t.Errorf("the next call gave %s", a.text)
	}
}
