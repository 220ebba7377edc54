package suite

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func TestEverySymbolAndPathInAResultIsAcceptedBack(t *testing.T) {
	inEachLanguage(t, func(t *testing.T, s *testLanguage) {
		f := s.sample(t, "shop")
		symbols := slices.Concat(
			f.call("search_symbols", arguments{"query": "*"}).Symbols,
			f.call("search_symbols", arguments{"query": "*Reader", "scope": "libraries", "maxResults": 10}).Symbols,
		)
		for _, match := range s.wantUses(f, s.uses).Matches {
			symbols = append(symbols, item{Symbol: match.EnclosingElement, Path: match.Path})
		}
		if len(symbols) <= 10+s.uses {
			t.Fatalf("found only %v", symbols)
		}
		for _, symbol := range symbols {
			a := f.call("find_definition", arguments{"symbol": symbol.Symbol})
			if !slices.ContainsFunc(a.Definitions, func(d item) bool { return d.Symbol == symbol.Symbol && d.Path == symbol.Path }) {
				t.Errorf("%+v led to %s", symbol, a.text)
			}
			f.call("get_source", arguments{"path": symbol.Path, "endLine": 1})
		}
	})
}

func TestPagesStopAt24KBAndTogetherHoldTheWholeList(t *testing.T) {
	inEachLanguage(t, func(t *testing.T, s *testLanguage) {
		f := s.sample(t, "shop")
		const callers = 210
		for n := range callers {
			f.write(s.newCaller(n))
		}
		whole := f.call("find_references", arguments{"symbol": s.symbol, "maxResults": 2000})
		if len(whole.Matches) != s.uses+callers || whole.Truncated || !whole.Complete {
			t.Fatalf("got %d of %d matches: %.500s", len(whole.Matches), whole.Total, whole.text)
		}
		if lines := strings.Count(whole.text, "\n    {\"path\":"); lines != len(whole.Matches) {
			t.Errorf("%d matches take %d lines", len(whole.Matches), lines)
		}
		var paged []item
		for page := (answer{Truncated: true}); page.Truncated; paged = append(paged, page.Matches...) {
			page = f.call("find_references", arguments{"symbol": s.symbol, "cursor": page.NextCursor})
			if len(page.text) > 24_000 || len(page.Matches) >= 200 || len(page.Matches) == 0 || page.Total != whole.Total {
				t.Fatalf("a page has %d bytes and %d of %d matches", len(page.text), len(page.Matches), page.Total)
			}
		}
		if !slices.Equal(paged, whole.Matches) {
			t.Errorf("the pages hold\n%v\nand the whole list is\n%v", paged, whole.Matches)
		}
	})
}

func TestInTextALargeResultBecomesItsSummary(t *testing.T) {
	inEachLanguage(t, func(t *testing.T, s *testLanguage) {
		if s.name == "rust" || s.name == "cpp" {
			return // The format is the same, and their engines are slow with so many files.
		}
		f := s.sample(t, "shop")
		const callers = 210
		for n := range callers {
			f.write(s.newCaller(n))
		}
		client := f.connectTo(f.url+"?format=text", ".")
		total := fmt.Sprintf("total=%d ", s.uses+callers)
		summary := f.textOf(client, "find_references", arguments{"symbol": s.symbol})
		if !strings.Contains(summary, total) || !strings.Contains(summary, "detail=full") || !strings.Contains(summary, "files:") {
			t.Errorf("the references are\n%s", summary)
		}
		rows := f.textOf(client, "find_references", arguments{"symbol": s.symbol, "detail": "full"})
		if !strings.Contains(rows, total) || !strings.Contains(rows, "nextCursor=") || strings.Contains(rows, "files:") {
			t.Errorf("the first page is\n%s", rows)
		}
		before := f.tree()
		renamed := f.textOf(client, "rename", arguments{"symbol": s.symbol, "newName": "Renamed"})
		id := regexp.MustCompile(`undoId=(\S+)`).FindStringSubmatch(renamed)
		if len(renamed) > 2000 || id == nil || !strings.Contains(renamed, "call undo with dryRun") {
			t.Fatalf("the rename takes %d bytes:\n%s", len(renamed), renamed)
		}
		diff := f.textOf(client, "undo", arguments{"undoId": id[1], "dryRun": true, "detail": "full"})
		undone := f.textOf(client, "undo", arguments{"undoId": id[1]})
		if !strings.Contains(diff, "```diff\n--- a/") || len(undone) > 2000 {
			t.Errorf("the diff is\n%.500s\nand the undo\n%s", diff, undone)
		}
		f.expectTree(before, "after the undo")
	})
}
