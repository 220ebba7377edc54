//go:build peers

package bench

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"sextant/internal/backend/python"
	"sextant/internal/lsp"
	"sextant/internal/text"
)

// The Python benchmark is for SQLAlchemy: it edits a file that nearly all others depend on.
const (
	pythonFolder = "lib"
	pythonCore   = "lib/sqlalchemy/sql/elements.py"
	pythonClass  = "sqlalchemy.orm.session.sessionmaker"
	pythonMethod = "sqlalchemy.orm.session.Session#flush"
	pythonEdits  = 5
)

func timed(work func()) time.Duration {
	started := time.Now()
	work()
	return time.Since(started).Round(10 * time.Millisecond)
}

type pythonAnswer struct {
	Resolved                 json.RawMessage
	Total                    int
	ErrorCount, WarningCount int
	Mark                     string
	Problems                 []struct{ Path, Message string }
	Gaps                     []struct{ Path, Reason string }
}

// measurePython compares Sextant with a cold `ty check`.
func measurePython(a *arena) {
	ty := must(a.engines.Find(a.Context(), python.Ty())).Path
	cold := timed(func() { must(a.command(ty, "check", "--exit-zero", "--quiet", pythonFolder).Output()) })
	fmt.Printf("A cold `ty check %s`: %s\n", pythonFolder, cold)
	report := func(what string, took time.Duration) {
		fmt.Printf("%s: %s (%.2f of that), %.0f MB\n", what, took, float64(took)/float64(cold), megabytes("self"))
	}

	var server caller
	call := func(tool string, arguments lsp.Object) (answer pythonAnswer) {
		reply := server(tool, arguments)
		if json.Unmarshal([]byte(reply), &answer) != nil || strings.HasPrefix(reply, `{"error"`) {
			a.Fatalf("%s failed: %s", tool, text.Cut(reply, 500))
		}
		return answer
	}
	var answer pythonAnswer
	firstReferences := func(a *arena, symbol string) {
		report("First references to "+symbol, timed(func() {
			server = a.serve(nil, program, "stdio", "--home", a.sextantHome())
			answer = call("find_references", lsp.Object{"symbol": symbol})
		}))
		if answer.Total == 0 || string(answer.Resolved) != `"`+symbol+`"` {
			a.Errorf("%s resolved to %s, with %d references", symbol, answer.Resolved, answer.Total)
		}
	}
	a.apart("method", func(a *arena) { firstReferences(a, pythonMethod) })
	firstReferences(a, pythonClass)

	report("The whole project's first problems", timed(func() { answer = call("get_problems", lsp.Object{"paths": []string{"*.py"}}) }))
	fmt.Printf("%d errors and %d warnings\n", answer.ErrorCount, answer.WarningCount)
	for _, gap := range answer.Gaps {
		if strings.Contains(gap.Reason, "does not finish") {
			fmt.Printf("Not finished: %s\n", gap.Path)
		}
	}

	original := string(must(os.ReadFile(a.path(pythonCore))))
	clean := answer.Mark
	var times []time.Duration
	for n := range pythonEdits {
		unknown := fmt.Sprint("unknown", n)
		a.write(a.path(pythonCore), original+"\n"+unknown+"()\n")
		times = append(times, timed(func() {
			answer = call("get_problems", lsp.Object{"pathPrefix": pythonFolder, "since": clean})
		}))
		if len(answer.Problems) != 1 || !strings.Contains(answer.Problems[0].Message, unknown) {
			a.Errorf("want the one new problem; got %v", answer.Problems)
		}
	}
	slices.Sort(times)
	report("Problems after an edit, median", times[len(times)/2])
}
