package lsp

import (
	"encoding/json"
	"slices"
	"testing"
)

type recorder []string

func (r *recorder) Notify(method string, params any) error {
	encoded, err := json.Marshal(params)
	*r = append(*r, method+" "+string(encoded))
	return err
}

func TestDocumentsSendRisingVersionsAndKeepTheirState(t *testing.T) {
	var sent recorder
	documents := NewDocuments[string](&sent, func(string) string { return "go" })
	first, _ := documents.Send("/a", "one")
	first.State = "held"
	_, _ = documents.Send("/a", "two")
	reopened, _ := documents.Reopen("/a", "three")
	if reopened.State != "held" || reopened.Version != 3 {
		t.Errorf("the reopened document is %+v", reopened)
	}
	_ = documents.Close("/a")
	_ = documents.Close("/a")
	want := recorder{
		`textDocument/didOpen {"textDocument":{"uri":"file:///a","version":1,"languageId":"go","text":"one"}}`,
		`textDocument/didChange {"textDocument":{"uri":"file:///a","version":2},"contentChanges":[{"text":"two"}]}`,
		`textDocument/didClose {"textDocument":{"uri":"file:///a"}}`,
		`textDocument/didOpen {"textDocument":{"uri":"file:///a","version":3,"languageId":"go","text":"three"}}`,
		`textDocument/didClose {"textDocument":{"uri":"file:///a"}}`,
	}
	if !slices.Equal(sent, want) {
		t.Errorf("sent %q", sent)
	}
}

func TestOnlyTheLeastRecentlyUsedIdleDocumentsAreClosed(t *testing.T) {
	documents := NewDocuments[bool](new(recorder), func(string) string { return "go" })
	for _, path := range []string{"/a", "/b", "/c", "/d"} {
		_, _ = documents.Send(path, "")
		documents.MarkIdle(path)
	}
	documents.MarkInUse("/a")
	documents.MarkIdle("/b")
	documents.CloseIdle(1)
	for path, open := range map[string]bool{"/a": true, "/b": true, "/c": false, "/d": false} {
		if (documents.Get(path) != nil) != open {
			t.Errorf("%s should be open: %v", path, open)
		}
	}
}
