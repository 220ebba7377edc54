//go:build peers

package bench

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"text/tabwriter"
	"time"
)

const edits = 10

// A course is what is measured in one language.
type course struct {
	symbols  map[string]*symbol
	entrants []entrant
	// baselines name the entrants to which figures are compared: the first that has the figure counts.
	baselines []string
	// broken returns a file's text with a use of an unknown name.
	broken func(original, unknown string) string
}

func (c course) entrant(name string) entrant {
	return c.entrants[slices.IndexFunc(c.entrants, func(e entrant) bool { return e.name == name })]
}

type entrant struct {
	name  string
	start func(*arena) contender
}

// A contender answers questions about the arena. It leaves nil what it has no tool for.
type contender struct {
	// references returns its answer, and the places in that: path:line, or only paths if it gives no exact lines.
	references func(*symbol) (answer string, places []string)
	problems   func(edited string) string
	// blind is set for a bare server, which is told of no change.
	blind bool
}

// A score is what one contender reached. Times are in milliseconds, and 0 is for no figure.
type score struct {
	name                                 string
	first, warm, bytes, memory, problems float64
	wrong, stale, staleProblems          int
	neverRight                           bool
}

func TestAgainstThePeers(t *testing.T) {
	repository := os.Getenv("SEXTANT_BENCH_REPO")
	if _, err := os.Stat(filepath.Join(repository, pythonCore)); err == nil {
		measurePython(newArena(t, repository))
		return
	}
	prepare := goCourse
	if _, err := os.Stat(filepath.Join(repository, "pom.xml")); err == nil {
		prepare = javaCourse
	} else if _, err := os.Stat(filepath.Join(repository, "go.mod")); err != nil {
		t.Fatal("REPO must name a folder with a go.mod or a pom.xml, or a clone of SQLAlchemy")
	}
	a := newArena(t, repository)
	c := prepare(a)
	if len(c.symbols) < 2 || leafOf(c.symbols) == nil {
		t.Fatal("the repository has too few symbols that are used")
	}
	a.apart("eight agents", func(a *arena) { a.share(draw(c.symbols)) })
	var scores []score
	for _, e := range c.entrants {
		a.apart(e.name, func(a *arena) {
			s := a.race(c, e)
			scores = append(scores, s)
			if strings.HasPrefix(e.name, "Sextant") && (s.neverRight || s.wrong+s.stale+s.staleProblems > 0) {
				a.Error("it gave a wrong answer")
			}
		})
	}
	report(c, scores)
}

func since(begun time.Time) float64 { return time.Since(begun).Seconds() * 1000 }

func median(times []float64) float64 { return slices.Sorted(slices.Values(times))[len(times)/2] }

func (a *arena) race(c course, e entrant) score {
	s, begun, leaf := score{name: e.name}, time.Now(), leafOf(c.symbols)
	runner := e.start(a)
	if runner.references != nil {
		a.askReferences(runner, draw(c.symbols), begun, &s)
		s.memory = megabytes("self")
	}
	if runner.references != nil && !runner.blind {
		a.addUsers(runner, leaf, &s)
	}
	if runner.problems != nil {
		a.addErrors(runner, a.path(leaf.file), c.broken, &s)
	}
	return s
}

func (a *arena) askReferences(c contender, symbols []*symbol, begun time.Time, s *score) {
	for try := range 20 {
		_, places := c.references(symbols[0])
		s.neverRight = symbols[0].mistake(places) != ""
		if !s.neverRight || try == 0 {
			s.first = since(begun)
		}
		if !s.neverRight {
			break
		}
	}
	if s.neverRight {
		a.Log("the first question never got its right answer, so its time is that of the first wrong one")
	}
	var times []float64
	var log strings.Builder
	for _, symbol := range symbols[1:] {
		begun = time.Now()
		answer, places := c.references(symbol)
		times, s.bytes = append(times, since(begun)), s.bytes+float64(len(answer))
		fmt.Fprintf(&log, " %s %.0f", symbol.kind, times[len(times)-1])
		if mistake := symbol.mistake(places); mistake != "" {
			s.wrong++
			a.Logf("the answer for the %s %s %s: %.200q", symbol.kind, symbol.name, mistake, answer)
		}
	}
	a.Log("milliseconds:" + log.String())
	s.warm = median(times)
}

// addUsers adds and removes a file that uses the symbol, and asks at once.
func (a *arena) addUsers(c contender, leaf *symbol, s *score) {
	user := filepath.Join(filepath.Dir(leaf.file), "BenchUser"+filepath.Ext(leaf.file))
	used := *leaf
	used.uses = append(slices.Clone(leaf.uses), user+":3")
	ask := func(expected *symbol) {
		if _, places := c.references(leaf); expected.mistake(places) != "" {
			s.stale++
		}
	}
	for range edits / 2 {
		a.write(a.path(user), leaf.user)
		ask(&used)
		must(0, os.Remove(a.path(user)))
		ask(leaf)
	}
}

// addErrors asks for the problems at once after each edit. The first check, of the whole project, is not timed.
func (a *arena) addErrors(c contender, path string, broken func(original, unknown string) string, s *score) {
	original := string(must(os.ReadFile(path)))
	defer a.write(path, original)
	c.problems(path)
	var times []float64
	for range edits {
		// The name is new each time, so that no cache has the answer.
		unknown := fmt.Sprint("lost", time.Now().UnixNano())
		a.write(path, broken(original, unknown))
		begun := time.Now()
		answer := c.problems(path)
		times = append(times, since(begun))
		if !strings.Contains(answer, unknown) {
			s.staleProblems++
		}
	}
	a.Logf("milliseconds after an edit to %s: %.0f", filepath.Base(path), times)
	s.problems = median(times)
}

func report(c course, scores []score) {
	figure := func(s score, of func(score) float64) string {
		base := 0.0
		for _, name := range c.baselines {
			if at := slices.IndexFunc(scores, func(s score) bool { return s.name == name }); at >= 0 {
				base = cmp.Or(base, of(scores[at]))
			}
		}
		if of(s) == 0 {
			return "-"
		}
		return fmt.Sprintf("%.1f (%.2f)", of(s), of(s)/cmp.Or(base, of(s)))
	}
	fmt.Printf("Ratios are to %s.\n", strings.Join(c.baselines, ", or else "))
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 3, ' ', 0)
	fmt.Fprintf(
		table,
		"\tfirst answer, ms\treferences, ms\tkB\tMB\tproblems, ms\twrong of %d\tstale references of %d\tstale problems of %[2]d\n",
		len(draw(c.symbols))-1,
		edits,
	)
	for _, s := range scores {
		fmt.Fprintf(
			table,
			"%s\t%s\t%s\t%s\t%s\t%s\t%d\t%d\t%d\n",
			s.name,
			figure(s, func(s score) float64 { return s.first }),
			figure(s, func(s score) float64 { return s.warm }),
			figure(s, func(s score) float64 { return s.bytes / 1000 }),
			figure(s, func(s score) float64 { return s.memory }),
			figure(s, func(s score) float64 { return s.problems }),
			s.wrong,
			s.stale,
			s.staleProblems,
		)
	}
	_ = table.Flush()
}
