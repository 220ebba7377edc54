package tools

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"sextant/internal/fault"
)

func faultOf(t *testing.T, result Result) fault.Error {
	t.Helper()
	var decoded struct{ Error fault.Error }
	if err := json.Unmarshal([]byte(result.Text), &decoded); err != nil || !result.IsError {
		t.Fatalf("got %.300s, %v; want an error", result.Text, err)
	}
	return decoded.Error
}

func TestEveryPartOfAnErrorIsBounded(t *testing.T) {
	long := strings.Repeat("é", 1<<19)
	err := fault.New(fault.NotFound, "the text %q does not occur", long).
		WithHint("Look for %s with search_text.", long).
		WithCandidates(append([]string{long}, slices.Repeat([]string{"Cache#get"}, 50_000)...))
	err.Problems = slices.Repeat([]fault.Place{{Path: "a.go", Line: 1, Message: long, Text: long}}, 20)
	err.Usages = err.Problems

	result := Failure(err)
	if len(result.Text) > 100_000 {
		t.Fatalf("the error has %d bytes", len(result.Text))
	}
	got := faultOf(t, result)
	if !strings.HasPrefix(got.Message, `the text "é`) || !strings.HasSuffix(got.Message, `é" does not occur`) {
		t.Errorf("the message has lost its cause: %s", got.Message)
	}
	if !strings.Contains(got.Hint, "with search_text. Only ") {
		t.Errorf("the hint lacks the next step, or the count: %s", got.Hint)
	}
	if got.Candidates[0] != "Cache#get" || len(got.Problems) == 0 || len(got.Usages) == 0 {
		t.Errorf("the lists have lost their entries: %.300v", got)
	}
	if err.Problems[0].Text != long || err.Candidates[0] != long {
		t.Error("the original error has changed")
	}
}

func TestAnEnginesLastOutputIsKeptWhole(t *testing.T) {
	message := "gopls crashed; its last output:\n" + strings.Repeat("x", 4<<10)
	got := faultOf(t, Failure(fault.New(fault.EngineFailed, "%s", message)))
	if got.Message != message {
		t.Errorf("got %s", got.Message)
	}
}
