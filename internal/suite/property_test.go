package suite

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/diff"

	"sextant/internal/workspace"
)

// A wanderer is a file that random steps create, edit, move and delete.
type wanderer struct {
	// paths are the places where it can be, and texts what it can hold.
	paths, texts []string
	// place is an index of paths, or -1 while the file does not exist.
	place, text int
}

func newWanderer(path string, place int, texts ...string) *wanderer {
	return &wanderer{
		paths: []string{path, filepath.Join(filepath.Dir(path), "moved"+filepath.Ext(path))},
		texts: texts,
		place: place,
	}
}

// step does one thing to the file, and says what.
func (w *wanderer) step(f *fixture, random *rand.Rand) string {
	if w.place < 0 {
		w.place, w.text = random.IntN(len(w.paths)), random.IntN(len(w.texts))
		f.write(w.paths[w.place], w.texts[w.text])
		return "create " + w.paths[w.place]
	}
	path, old := w.paths[w.place], w.texts[w.text]
	action := []string{"edit", "edit unnoticeably", "move", "delete"}[random.IntN(4)]
	switch action {
	case "edit":
		w.text = 1 - w.text
		f.write(path, w.texts[w.text])
	case "edit unnoticeably":
		w.text = 1 - w.text
		f.sneak(path, old, w.texts[w.text])
	case "move":
		w.place = 1 - w.place
		f.check(os.Rename(f.path(path), f.path(w.paths[w.place])))
	default:
		w.place, w.text = -1, 0
		f.check(os.Remove(f.path(path)))
		_ = os.Remove(filepath.Dir(f.path(path))) // Its folder goes with it, unless that holds more.
	}
	return action + " " + path
}

// survey returns the answers that are compared.
func (s *testLanguage) survey(f *fixture) string {
	var answers []string
	for _, question := range []struct {
		tool  string
		given arguments
	}{
		{"find_references", arguments{"symbol": s.symbol, "includeDeclaration": true}},
		{"get_problems", nil},
		{"search_symbols", arguments{"query": "*"}},
		{"get_call_hierarchy", arguments{"symbol": s.symbol}},
	} {
		var fields map[string]any
		f.check(json.Unmarshal([]byte(f.callAs(f.client, question.tool, question.given).text), &fields))
		delete(fields, "mark")
		shown, err := json.MarshalIndent(fields, "", " ")
		f.check(err)
		answers = append(answers, string(shown))
	}
	return strings.Join(answers, "\n")
}

// After each step, the warm engine must answer as one that has just started. A state
// that comes again is compared with its first cold answer, which keeps a long run affordable.
// SEXTANT_TEST_SEED picks another run.
func TestWarmAnswersEqualThoseOfAColdStartAfterRandomSteps(t *testing.T) {
	t.Parallel()
	seed, _ := strconv.ParseUint(os.Getenv("SEXTANT_TEST_SEED"), 10, 64)
	for _, s := range []*testLanguage{javaSubject, goSubject, pythonSubject, typescriptSubject} {
		t.Run(s.name, func(t *testing.T) {
			t.Parallel()
			steps, callers := 12, 2
			if s == javaSubject {
				steps, callers = 3, 1 // Each of its cold starts takes seconds.
			}
			if os.Getenv("SEXTANT_TEST_LONG") != "" {
				steps = 1000
			}
			warm, cold := s.sample(t, "shop"), newFixture(t, "unused")
			cold.workspace.Configure(workspace.Config{Projects: []string{warm.root}})
			cold.call("list_projects", nil)
			sound := warm.read(s.declaration)
			files := []*wanderer{newWanderer(s.declaration, 0, sound, strings.Replace(sound, s.valid, s.broken, 1))}
			for n := range callers {
				path, content := s.newCaller(n)
				files = append(
					files,
					newWanderer(path, -1, content, strings.NewReplacer("lookup(", "lookon(", "Lookup(", "Lookon(").Replace(content)),
				)
			}
			random, colds := rand.New(rand.NewPCG(seed, 1)), map[string]string{}
			s.survey(warm)
			for step := range steps {
				var done []string
				for range 1 + random.IntN(3) {
					done = append(done, files[random.IntN(len(files))].step(warm, random))
				}
				got, state := s.survey(warm), ""
				for _, file := range files {
					state += fmt.Sprint(file.place, file.text, ";")
				}
				if colds[state] == "" {
					cold.check(cold.workspace.Restart(warm.root))
					colds[state] = s.survey(cold)
					cold.workspace.StopEngines()
				}
				if got != colds[state] {
					t.Fatalf("step %d of seed %d, %q:\n%s", step, seed, done, diff.Diff("cold", []byte(colds[state]), "warm", []byte(got)))
				}
			}
			t.Logf("%d steps through %d states", steps, len(colds))
		})
	}
}
