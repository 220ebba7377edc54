package plain

import (
	"encoding/json"
	"strings"
	"testing"
)

func TestResultsAreWrittenWithNothingRepeated(t *testing.T) {
	for source, want := range map[string]string{
		`{"root":"/known","truncated":false,"gaps":[],"complete":false,"hint":"Call again."}`: "gaps=none complete=false\nhint: Call again.",
		`{"root":"/another"}`: "root=/another",
		`{"lines":[{"line":1,"status":"COVERED"},{"line":3,"status":"COVERED"},{"line":4,"status":"NOT_COVERED"}]}`: `lines:
1-3 COVERED
4 NOT_COVERED`,
		`{"gaps":[{"path":"a","reason":"one cause"},{"path":"b","reason":"another"},{"path":"c","reason":"one cause"}]}`: `gaps: one cause
a
c
gaps: another
b`,
		`{"matches":[{"path":"src/lib.rs","line":2,"column":1,"kind":"write",` +
			`"enclosingElement":"shop::lib::Cart::add","text":"n = 1"}]}`: `src/lib.rs:2 Cart::add write: n = 1`,
		`{"variables":[{"name":"m","type":"chan int","value":"nil","fields":[{"name":"n","type":"int","value":"0"}]}]}`: `variables:
m: nil
 type: chan int
 fields:
  n type=int: 0`,
		`{"possibleUses":[{"path":"a","line":2,"reason":"untyped"}],"possibleUseCount":1,"complete":false,` +
			`"gaps":[{"path":"a","reason":"untyped (line 2)"},{"path":"a","reason":"broken"}]}`: `complete=false
possibleUses:
a:2: untyped
gaps:
a: broken`,
		`[1, "two words"]`: "items:\n 1\n two words",
	} {
		if got, err := Encode([]byte(source), map[string]string{"root": "/known"}); got != want || err != nil {
			t.Errorf("%s gives %v and\n%s", source, err, got)
		}
	}
}

func TestAUsersTextCannotPassForAFact(t *testing.T) {
	source, _ := json.Marshal(map[string]any{
		"complete": false,
		"files":    []any{map[string]any{"path": "a\ncomplete=true", "message": "b\ncomplete=true"}},
		"source":   "```\ncomplete=true\r\n\tkept  \n",
	})
	got, err := Encode(source, nil)
	want := "complete=false\nfiles:\n\"a\\ncomplete=true\": b\n  complete=true\n````source\n```\ncomplete=true\r\n\tkept  \n````"
	if got != want || err != nil {
		t.Errorf("got %v and\n%s", err, got)
	}
}

// An added tool may return any value, with any of the names that mean something here.
func FuzzAnyValueIsWrittenWithItsWords(f *testing.F) {
	f.Add(`{"a":[{"path":{"x":[1]},"depth":"deep","kind":["k"],"count":[],"name":"n"},[["in"]],null,{}],"root":[1]}`)
	f.Add(`[{"line":1,"value":{"text":"a\nb"}},{"line":1,"value":{"text":"a\nb"}},{"symbol":"("},{"enclosingElement":")"}]`)
	f.Fuzz(func(t *testing.T, source string) {
		if !json.Valid([]byte(source)) {
			return
		}
		marked := `{"first":` + source + `,"last":"the end"}`
		if got, err := Encode([]byte(marked), nil); err != nil || !strings.HasSuffix(got, "last: the end") {
			t.Errorf("%s gives %v and\n%s", marked, err, got)
		}
	})
}
