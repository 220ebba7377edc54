//go:build peers

package bench

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"sextant/internal/lsp"
)

// A question is a call that is timed as the first of a project.
type question struct {
	tool  string
	given lsp.Object
	// cold is with no saved state of the project, woken after a sleep, and restarted in a new process.
	cold, woken, restarted series
}

// TestWaking asks about SYMBOL. A cold start has the caches that all projects share: Maven's downloads, the indexes of
// jars, the JVM's class archive, and those of gopls and the go command.
func TestWaking(t *testing.T) {
	name := os.Getenv("SEXTANT_BENCH_SYMBOL")
	if name == "" {
		t.Skip("it needs SYMBOL")
	}
	a := newArena(t, repositoryWith(t, "pom.xml", "go.mod"))
	isJava := exists(a.path("pom.xml"))
	if isJava {
		a.keepMavenDownloads()
	} else {
		a.shareGoCaches()
	}
	const settings = `{"callTimeoutSeconds": 900, "projects": [%q], "dormantAfterMinutes": 1, "minimumActive": 0, "toolsets": ["all"]}`
	home := filepath.Dir(a.write(filepath.Join(t.TempDir(), "settings.json"), fmt.Sprintf(settings, a.root)))
	call := a.serve(nil, program, "stdio", "--home", home)
	var found struct{ Definitions []struct{ Path string } }
	definition := call("find_definition", lsp.Object{"symbol": name})
	if json.Unmarshal([]byte(definition), &found) != nil || found.Definitions == nil {
		t.Fatalf("%s has no definition: %s", name, definition)
	}
	path := found.Definitions[0].Path
	questions := []*question{
		{tool: "get_outline", given: lsp.Object{"path": path}},
		{tool: "search_symbols", given: lsp.Object{"query": name[strings.LastIndexAny(name, ".#")+1:]}},
		{tool: "get_source", given: lsp.Object{"symbol": name}},
	}
	if isJava {
		questions = append(questions, &question{tool: "find_references", given: lsp.Object{"symbol": name, "maxResults": 2000}})
		call("find_references", questions[3].given)
	}
	for !strings.Contains(call("list_projects", lsp.Object{}), `"dormant"`) {
		time.Sleep(time.Second)
	}
	for range rounds() {
		for _, q := range questions {
			a.askThreeWays(q, call, home)
		}
	}
	for _, q := range questions {
		printRatio(q.tool+" after a sleep", &q.woken, &q.cold)
		printRatio(q.tool+" after a restart", &q.restarted, &q.cold)
	}
	// No saved answer holds now, so this waits for the engine.
	a.write(a.path(path), "\n"+string(must(os.ReadFile(a.path(path)))))
	last := questions[len(questions)-1]
	edited := &question{tool: last.tool, given: last.given}
	var answer string
	edited.woken.measure(func() { answer = call(edited.tool, edited.given) })
	call("manage_project", lsp.Object{"action": "close"})
	a.wantSame(edited, answer, a.askAtStart(edited, &edited.cold, a.sextantHome()))
	printRatio(edited.tool+" after a sleep and an edit", &edited.woken, &edited.cold)
}

func (a *arena) askThreeWays(q *question, sleeper caller, home string) {
	cold := a.askAtStart(q, &q.cold, a.sextantHome())
	var woken string
	q.woken.measure(func() { woken = sleeper(q.tool, q.given) })
	sleeper("manage_project", lsp.Object{"action": "sleep"})
	a.wantSame(q, woken, cold)
	a.wantSame(q, a.askAtStart(q, &q.restarted, home), cold)
}

// askAtStart times a new process up to its answer.
func (a *arena) askAtStart(q *question, times *series, home string) (answer string) {
	a.apart(q.tool, func(a *arena) {
		times.measure(func() { answer = a.serve(nil, program, "stdio", "--home", home)(q.tool, q.given) })
	})
	return answer
}

func (a *arena) wantSame(q *question, answer, cold string) {
	if answer != cold || strings.Contains(cold, `"error": {`) {
		a.Errorf("%s gives %.300s\nand after a cold start %.300s", q.tool, cmp.Or(answer, "nothing"), cold)
	}
}
