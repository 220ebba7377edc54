package suite

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"sextant/app"
	"sextant/app/folders"
	"sextant/internal/backend/builtin"
	"sextant/internal/backend/python"
	"sextant/internal/lang"
	"sextant/prefs"
)

// endless is a function whose type of x doubles in size with each test, for ty.
func endless() string {
	var source strings.Builder
	source.WriteString("import store\n\n\ndef narrow(x: object):\n")
	for i := range 60 {
		fmt.Fprintf(&source, "    if not (hasattr(x, \"a%d\") or hasattr(x, \"b%d\")):\n        return\n", i, i)
	}
	source.WriteString("    return x.price\n")
	return source.String()
}

func TestAFileThatTyNeverFinishesIsAGapAndTheRestIsAnswered(t *testing.T) {
	t.Parallel()
	s := pythonSubject
	f := s.sample(t, "shop")
	f.write("endless.py", endless())
	for _, errors := range []int{0, 1} {
		a := f.call("get_problems", nil)
		if (a.Total > 0) != (errors > 0) || !a.UpToDate || !slices.Equal(a.Gaps, []item{{Path: "endless.py"}}) {
			t.Fatalf("want a gap for endless.py alone, and errors only after the edit; got %s", a.text)
		}
		s.wantUses(f, s.uses)
		if errors == 0 {
			f.replace(s.declaration, s.valid, s.broken)
		}
	}
	f.write("endless.py", "missing()\n")
	f.wantErrors(s.caller, "endless.py")
}

func TestTheSettingsChoosePyright(t *testing.T) {
	t.Parallel()
	s := pythonSubject
	s.skipUnlessSelected(t)
	options := app.Options{Languages: builtin.Languages(), Folders: folders.Folders{}}
	settings := prefs.Defaults()
	settings.LanguageEngines["python"] = python.Pyright().Name
	languages := options.With(settings).Languages
	at := slices.IndexFunc(languages, func(language lang.Language) bool { return language.Name == s.name })

	f := s.sample(t, "shop", languages[at])
	f.write("old.py", "count: int = ''\n")
	f.commit()
	s.wantUses(f, s.uses)
	f.replace(s.declaration, s.valid, s.broken)
	f.wantErrors(s.caller)
	var problems struct {
		Checkers     []struct{ Name, Version string }
		WarningCount int
	}
	a := f.call("get_problems", nil)
	f.check(json.Unmarshal([]byte(a.text), &problems))
	if problems.WarningCount != 1 || problems.Checkers[0].Name != "pyright" || problems.Checkers[0].Version != python.Pyright().Version {
		t.Errorf("want pyright's word, with the committed finding as a warning; got %s", a.text)
	}
	f.replace(s.declaration, s.broken, s.valid)
	if a := f.call("rename", arguments{"symbol": s.symbol, "newName": "find"}); !a.Changed || !a.Complete {
		t.Errorf("want a complete rename; got %s", a.text)
	}
}
