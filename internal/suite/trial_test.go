package suite

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"sextant/internal/fault"
	"sextant/internal/proc"
	"sextant/internal/text"
)

// The outcomes of one edit in a trial.
const (
	outcomeSafe      = "applied, and the checks passed"
	outcomeSilent    = "applied, broke the checks, and listed nothing"
	outcomeMentioned = "applied, broke the checks, and listed mentions"
	outcomeNeeded    = "refused, and the forced edit broke the checks"
	outcomeNeedless  = "refused, though the forced edit passed"
	outcomeDeclined  = "could not be made, even by force"
)

// defaultChecks build and test a project, by the file that marks its kind. Go's test cache skips what an edit does not reach.
var defaultChecks = [][2]string{
	{"go.mod", "go test ./..."},
	{"Cargo.toml", "cargo test --offline --quiet"},
	{"pom.xml", "mvn --offline --quiet test"},
	{"package.json", "npm test"},
	{"pyproject.toml", ".venv/bin/python -m pytest -x -q"},
	{"CMakeLists.txt", "cmake --build build && ctest --test-dir build"},
}

// A trial makes random edits in a repository, and judges each by the project's own checks.
type trial struct {
	*fixture
	command string
	// limit ends checks that an edit has made hang.
	limit time.Duration
}

// newTrial takes the command from a variable, or else from the first of the defaults whose file the repository has.
// The command must pass before any edit.
func newTrial(t *testing.T, variable string, defaults [][2]string) trial {
	t.Helper()
	r := trial{fixture: onRepository(t), command: os.Getenv(variable), limit: time.Hour}
	for _, check := range defaults {
		if text.Exists(r.path(check[0])) {
			r.command = cmp.Or(r.command, check[1])
		}
	}
	if changes := r.changes(); changes != "" || r.command == "" {
		t.Fatalf("the repository must have no changes, and a known kind or a command in %s:\n%s", variable, changes)
	}
	started := time.Now()
	if ok, output := r.passes(); !ok {
		t.Fatalf("%s fails before any edit:\n%s", r.command, tail(output))
	}
	r.limit = time.Minute + 5*time.Since(started)
	return r
}

func (r trial) changes() string { return r.run("git", "status", "--porcelain", "--untracked-files=no") }

func tail(output string) string { return output[max(len(output)-1500, 0):] }

// passes runs the checks.
func (r trial) passes() (ok bool, output string) {
	ctx, cancel := context.WithTimeout(r.t.Context(), r.limit)
	defer cancel()
	printed, err := proc.Output(ctx, proc.Spec{Path: "sh", Args: []string{"-c", r.command + " 2>&1"}, Dir: r.root, Env: userEnvironment})
	return err == nil, string(printed)
}

// judge makes an edit, runs the checks and undoes it.
func (r trial) judge(tool string, given arguments) (outcome, detail string) {
	a := r.callAs(r.client, tool, given)
	refusal := a.Error
	if refusal != nil && refusal.Code == fault.Conflict {
		given["force"] = true
		a = r.callAs(r.client, tool, given)
	}
	if a.Error != nil || !a.Changed {
		return outcomeDeclined, text.Cut(a.text, 300)
	}
	ok, output := r.passes()
	r.call("undo", arguments{"undoId": a.UndoID})
	var listed struct{ Mentions []item }
	r.check(json.Unmarshal([]byte(a.text), &listed))
	switch {
	case refusal != nil && ok:
		return outcomeNeedless, fmt.Sprint(refusal.Message, refusal.Usages[:min(len(refusal.Usages), 2)], refusal.Problems)
	case refusal != nil:
		return outcomeNeeded, ""
	case ok:
		return outcomeSafe, ""
	case len(listed.Mentions) > 0:
		return outcomeMentioned, fmt.Sprintln(listed.Mentions, tail(output))
	default:
		return outcomeSilent, tail(output)
	}
}

// randomEdit deletes a symbol, renames it, or renames a name in its parameter list.
func randomEdit(random *rand.Rand, symbol listedSymbol) (tool string, given arguments) {
	given = symbol.target()
	name := symbol.Name
	_, parameters, _ := strings.Cut(symbol.Signature, symbol.Name+"(")
	parameters, _, _ = strings.Cut(parameters, ")")
	words := slices.DeleteFunc(text.Words(parameters), func(word string) bool { return word != strings.ToLower(word) || word == "self" })
	switch choice := random.IntN(5); {
	case choice == 0:
		return "safe_delete", given
	case choice == 1 && len(words) > 0:
		name = words[0]
		given["symbol"] = name
		given["line"] = symbol.Line
	}
	given["newName"] = name + "Zz"
	return "rename", given
}

// TestTrialOfEdits is a part of `make trial`.
func TestTrialOfEdits(t *testing.T) {
	r := newTrial(t, "SEXTANT_TRIAL_CHECK", defaultChecks)
	count, err := strconv.Atoi(cmp.Or(os.Getenv("SEXTANT_TRIAL_EDITS"), "60"))
	r.check(err)
	random := seeded(t)
	outcomes := map[string]int{}
	made := 0
	var listed struct{ Tests []item }
	r.check(json.Unmarshal([]byte(r.callAs(r.client, "list_tests", arguments{"maxResults": 2000}).text), &listed))
	for _, symbol := range r.symbols(random) {
		// Renaming or deleting a test breaks nothing.
		isListed := slices.ContainsFunc(listed.Tests, func(test item) bool { return test.Path == symbol.Path && test.Line == symbol.Line })
		if made == count || isListed || strings.HasPrefix(strings.ToLower(symbol.Name), "test") {
			continue
		}
		tool, given := randomEdit(random, symbol)
		outcome, detail := r.judge(tool, given)
		outcomes[outcome]++
		if outcome != outcomeDeclined {
			made++
		}
		t.Logf("%s %v: %s %s", tool, given, outcome, detail)
		if changes := r.changes(); changes != "" {
			t.Fatalf("the undo left changes:\n%s", changes)
		}
	}
	for _, outcome := range []string{outcomeSafe, outcomeNeeded, outcomeNeedless, outcomeMentioned, outcomeSilent, outcomeDeclined} {
		t.Logf("RESULT %3d %s", outcomes[outcome], outcome)
	}
	if outcomes[outcomeSilent] > 0 {
		t.Error("an edit broke the project without a warning")
	}
}
