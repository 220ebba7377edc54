package suite

import (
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
