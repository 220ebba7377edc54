package lsp

import (
	"encoding/json"
	"reflect"
	"testing"
)

func TestEachFormOfAReplyIsDecoded(t *testing.T) {
	location := Location{URI: "file:///a", Range: Range{Start: Position{Line: 1, Character: 2}}}
	const span = `{"start":{"line":1,"character":2}}`
	item := CompletionItem{Label: "Len", Kind: CompletionMethod}
	for reply, want := range map[string]any{
		`{"uri":"file:///a","range":` + span + `}`:                        &Locations{location},
		`[{"targetUri":"file:///a","targetSelectionRange":` + span + `}]`: &Locations{location},
		`[{"label":"Len","kind":2}]`:                                      &Completions{Items: []CompletionItem{item}},
		`{"isIncomplete":true,"items":[{"label":"Len","kind":2}]}`:        &Completions{true, []CompletionItem{item}},
		`{"title":"Fix","command":{"command":"fix"}}`:                     &CodeAction{Title: "Fix", Command: &Command{Command: "fix"}},
		`{"title":"Fix","command":"fix"}`:                                 &CodeAction{Title: "Fix", Command: &Command{Command: "fix"}},
	} {
		got := reflect.New(reflect.TypeOf(want).Elem()).Interface()
		if err := json.Unmarshal([]byte(reply), got); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s gave %+v, %v", reply, got, err)
		}
	}
}

func TestTheStoreKeepsTheLatestPublicationOfEachFile(t *testing.T) {
	var store DiagnosticsStore
	store.record([]byte(`{"uri":"file:///a","diagnostics":[{"message":"old"}]}`))
	store.record([]byte(`{"uri":"file:///b","diagnostics":[{"message":"kept"}]}`))
	_, next := store.Latest("/a")
	store.record([]byte(`{"uri":"file:///a","version":4,"diagnostics":[]}`))
	<-next
	if latest, _ := store.Latest("/a"); *latest.Version != 4 || latest.Sequence != 3 {
		t.Errorf("the latest is %+v", latest)
	}
	if all := store.All(); len(all) != 1 || all["/b"][0].Message != "kept" {
		t.Errorf("the store has %v", all)
	}
}

func TestEachFormOfHoverHasItsText(t *testing.T) {
	for contents, want := range map[string]string{
		`null`:                                   "",
		`"Adds."`:                                "Adds.",
		`{"kind": "markdown", "value": "Adds."}`: "Adds.",
		`[{"language": "c", "value": "int add()"}, "Adds."]`: "```c\nint add()\n```\n\nAdds.",
	} {
		if got := (HoverResult{Contents: json.RawMessage(contents)}).Markdown(); got != want {
			t.Errorf("%s gave %q", contents, got)
		}
	}
}

func TestADiagnosticGoesBackAsItCame(t *testing.T) {
	const published = `{"range":{"start":{"line":0,"character":0},"end":{"line":0,"character":1}},"source":"s","message":"m","data":{"fix":1}}`
	var diagnostic Diagnostic
	if err := json.Unmarshal([]byte(published), &diagnostic); err != nil {
		t.Fatal(err)
	}
	if sent, err := json.Marshal(ActionsFor("/a", QuickFix, diagnostic).Context.Diagnostics[0]); string(sent) != published {
		t.Errorf("got %s, %v", sent, err)
	}
}
