package suite

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"sextant/internal/backend/golang"
	"sextant/internal/backend/java"
	"sextant/internal/fault"
	"sextant/internal/lang"
	"sextant/internal/workspace"
)

// A sleeper is a project whose engine can be kept from starting, so that any answer is from the saved index.
type sleeper struct {
	*fixture
	refuses atomic.Bool
	dataDir atomic.Pointer[string]
}

func newSleeper(t *testing.T, s *testLanguage, language lang.Language) *sleeper {
	z, start := &sleeper{}, language.Start
	language.Start = func(ctx context.Context, options lang.StartOptions) (lang.Engine, error) {
		if z.refuses.Load() {
			return nil, fault.New(fault.EngineMissing, "the engine was asked").WithHint("Let it start.")
		}
		z.dataDir.Store(&options.DataDir)
		return start(ctx, options)
	}
	z.fixture = s.sample(t, "shop", language)
	return z
}

// doze lets the idle time run out, and then ends the watching too, as a restart of Sextant does.
func (z *sleeper) doze() {
	z.workspace.Configure(workspace.Config{Projects: []string{z.root}, Lifecycle: workspace.Lifecycle{DormantAfter: time.Nanosecond}})
	for deadline := time.After(patience); strings.Contains(z.call("list_projects", nil).text, `"active"`); {
		select {
		case <-time.After(20 * time.Millisecond):
		case <-deadline:
			z.t.Fatal("the project stays awake")
		}
	}
	z.workspace.Configure(workspace.Config{Projects: []string{z.root}})
	z.workspace.StopEngines()
	z.refuses.Store(true)
}

type question struct {
	tool  string
	given arguments
}

func (z *sleeper) answers(questions []question) (texts []string) {
	for _, q := range questions {
		texts = append(texts, z.callAs(z.client, q.tool, q.given).text)
	}
	return texts
}

// wantSaved checks that each question gets the engine's answer. With orNone, it may wait for the engine instead.
func (z *sleeper) wantSaved(when string, questions []question, want []string, orNone bool) {
	z.t.Helper()
	for i, got := range z.answers(questions) {
		declined := orNone && strings.Contains(got, "the engine was asked")
		if got != want[i] && !declined {
			z.t.Errorf("%s, %v gives\n%s\nand the engine gave\n%s", when, questions[i], got, want[i])
		}
	}
}

func (z *sleeper) wantNoneSaved(when string, questions []question) {
	z.t.Helper()
	z.wantSaved(when, questions, make([]string, len(questions)), true)
}

func TestASavedIndexAnswersAsTheEngineDidOrNotAtAll(t *testing.T) {
	t.Parallel()
	for s, language := range map[*testLanguage]lang.Language{goSubject: golang.Language(), javaSubject: java.Language()} {
		t.Run(s.name, func(t *testing.T) {
			t.Parallel()
			z := newSleeper(t, s, language)
			questions := []question{
				{"get_outline", arguments{"path": s.declaration}},
				{"search_symbols", arguments{"query": "o"}},
				{"search_symbols", arguments{"query": "lookup"}},
				{"get_source", arguments{"symbol": s.symbol}},
				{"get_source", arguments{"path": s.caller, "startLine": 3}},
			}
			if s == javaSubject {
				questions = append(questions, z.javaSearches()...)
			}
			var want []string
			for _, q := range questions {
				// After a change Java searches excerpts of the files, and the saved references are from their whole text.
				z.write(s.caller, z.read(s.caller))
				want = append(want, z.callAs(z.client, q.tool, q.given).text)
			}
			z.doze()
			z.wantSaved("after a sleep", questions, want, false)
			few := min(len(questions), 7)
			z.checkChangesWhileAsleep(s, questions[:few], want)
			z.checkDamage(questions[:few], want)

			// The engine takes over, and with it whatever it has kept itself.
			z.refuses.Store(false)
			z.sneak(s.declaration, "ookup(", "ookUp(")
			if a := z.call("search_symbols", arguments{"query": "lookup"}); !strings.Contains(a.text, "ookUp") {
				t.Errorf("after an edit, the search gives %s", a.text)
			}
		})
	}
}

// javaSearches adds the constructs that the search in excerpts treats apart, and asks about each declaration.
func (z *sleeper) javaSearches() (questions []question) {
	const path = "store/src/main/java/shop/store/Shelf.java"
	z.write(path, `package shop.store;

import static java.util.Objects.hash;
import java.util.ArrayList;
import java.util.List;

/** Has a {@link #size()}. Its size is no {@link Box#size}. */
public class Shelf extends Box implements Sized {
  @interface Mark { int value(); }
  enum Side { LEFT(1), RIGHT(2); Side(int size) {} }
  record Slot(int size) {}
  final List<Box> boxes = new ArrayList<>(List.of(new Box())), none = List.of();
  final Object first = String.valueOf(boxes.get(0).size);

  void calls() { hash(1); ((Object) this).toString(); hash(size()); boxes.forEach(box -> hash(box.size)); }
  Shelf() { this(1); }
  Shelf(int count) {}

  @Override public int size() { return super.size + new Slot(2).size(); }
  void marks() { @Mark(3) int unused = 0; }
  int viaSupertype(Sized sized) { return sized.size(); }
  int local() { class Inner extends Box { int twice() { return 2 * size; } } return new Inner().twice(); }
  int escaped() { return s\u0069ze(); }
  int unresolved(Missing missing) { return missing.size(); }
}

interface Sized { int size(); }

class Box { int size; Box() {} }
`)
	z.write("store/src/main/java/shop/store/Mover.java",
		"package shop.store;\n\nclass Mover { int move(Box box) { return box.size++; } }\n")
	for _, symbol := range z.call("get_outline", arguments{"path": path}).Symbols {
		questions = append(questions, question{"find_references", arguments{"symbol": symbol.Symbol}})
	}
	if a := z.call("find_references", arguments{"symbol": "Box#size"}); len(questions) < 20 || a.Total != 6 {
		z.t.Errorf("the outline has %d symbols, and the field has %s", len(questions), a.text)
	}
	return append(questions, question{"find_references", arguments{"symbol": javaSubject.symbol}})
}

func (z *sleeper) checkChangesWhileAsleep(s *testLanguage, questions []question, want []string) {
	z.t.Helper()
	added, content := s.newCaller(1)
	buildFile := map[*testLanguage]string{goSubject: "go.mod", javaSubject: "store/pom.xml"}[s]
	for _, c := range []struct {
		name, path string
		change     func()
	}{
		{"an edit", s.declaration, func() { z.write(s.declaration, "\n"+z.read(s.declaration)) }},
		{"an edit with the same size and time", s.declaration, func() { z.sneak(s.declaration, s.valid, s.broken) }},
		{"a deletion", s.declaration, func() { z.check(os.Remove(z.path(s.declaration))) }},
		{"a new file", "", func() { z.write(added, content) }},
		{"a changed build file", buildFile, func() { z.write(buildFile, z.read(buildFile)+"\n") }},
	} {
		restore := func() { z.check(os.Remove(z.path(added))) }
		if c.path != "" {
			original := z.read(c.path)
			restore = func() { z.write(c.path, original) }
		}
		c.change()
		z.wantNoneSaved("after "+c.name, questions[1:]) // The outline of a deleted file needs no engine to fail.
		restore()
		z.wantSaved("after undoing "+c.name, questions, want, false)
		z.workspace.StopEngines()
	}
}

func (z *sleeper) checkDamage(questions []question, want []string) {
	z.t.Helper()
	found, err := filepath.Glob(filepath.Join(filepath.Dir(*z.dataDir.Load()), "*.saved"))
	if err != nil || len(found) != 1 {
		z.t.Fatalf("the saved indexes are %q: %v", found, err)
	}
	original := z.read(found[0])
	for _, length := range []int{0, 7, len(original) / 2, len(original) - 1} {
		z.write(found[0], original[:length])
		z.wantNoneSaved(fmt.Sprint("cut to ", length, " bytes"), questions)
	}
	for at := 0; at < len(original); at += len(original)/50 + 1 {
		damaged := slices.Clone([]byte(original))
		damaged[at] ^= 1
		z.write(found[0], string(damaged))
		z.wantSaved(fmt.Sprint("with another byte at ", at), questions, want, true)
	}
	z.write(found[0], original)
}

func TestAJavaEngineReusesItsBuildOnlyWhileNothingItMayReadHasChanged(t *testing.T) {
	t.Parallel()
	z := newSleeper(t, javaSubject, java.Language())
	z.replace("store/pom.xml", "</project>", `<profiles><profile><id>old</id>
  <activation><file><exists>old.txt</exists></file></activation>
  <properties><maven.compiler.release>8</maven.compiler.release></properties>
</profile></profiles></project>`)
	const modern = "store/src/main/java/shop/store/Pair.java"
	z.write(modern, "package shop.store;\n\nclass Pair { boolean blank = \"\".isBlank(); }\n")
	z.wantErrors()
	// Maven writes this each time that it runs.
	report := filepath.Join(*z.dataDir.Load(), "maven-report.json")
	restart := func(when string, wantRun bool, errors ...string) {
		t.Helper()
		z.workspace.StopEngines()
		z.check(os.RemoveAll(report))
		z.wantErrors(errors...)
		if _, err := os.Stat(report); (err == nil) != wantRun {
			t.Errorf("%s, Maven's report gives %v", when, err)
		}
	}
	z.replace(modern, "blank =", "empty =")
	restart("after an edit to a source", false)
	z.write("store/old.txt", "")
	restart("after a profile was activated", true, modern)
	saved := filepath.Join(*z.dataDir.Load(), "build.json")
	z.write(saved, strings.ReplaceAll(z.read(saved), `"Level":"8"`, `"Level":"17"`))
	restart("after the saved build was damaged", true, modern)
	z.check(os.Remove(report))
	z.call("manage_project", arguments{"action": "reload"})
	if _, err := os.Stat(report); err != nil {
		t.Errorf("after a reload, Maven's report gives %v", err)
	}
}
