package generic

import (
	"strings"
	"testing"

	"sextant/internal/lang"
	"sextant/internal/lsp"
	"sextant/internal/syntax"
	"sextant/internal/text"
)

func TestTheServerDecidesTheAccessWhereItCan(t *testing.T) {
	for _, c := range []struct {
		code string
		kind lsp.HighlightKind
		want lang.Access
	}{
		{"out = 5;", 0, lang.Write},
		{"out = 5;", lsp.HighlightRead, lang.Read},
		{"f(out);", lsp.HighlightWrite, lang.Write},
		{"out += 5;", lsp.HighlightWrite, lang.ReadWrite},
		{"*out = 5;", lsp.HighlightWrite, lang.Read},
		{"*out += 1;", 0, lang.Read},
		{"*out++ = 1;", 0, lang.ReadWrite},
	} {
		s := &source{text.NewDocument(c.code), func() *syntax.File { return syntax.C.Scan(c.code) }}
		if got := s.access(s.AtByte(strings.Index(c.code, "out")), c.kind); got != c.want {
			t.Errorf("%q with kind %d is a %s; want %s", c.code, c.kind, got, c.want)
		}
	}
}

func TestTheServersKnownErrorsOfAccessAreCorrected(t *testing.T) {
	for _, c := range []struct {
		grammar *syntax.Grammar
		code    string
		kind    lsp.HighlightKind
		want    lang.Access
	}{
		{syntax.Python, "d[self.out] = 2", lsp.HighlightWrite, lang.Read},
		{syntax.Python, "del d[(out + 1)]", lsp.HighlightWrite, lang.Read},
		{syntax.Python, "f(out).x = 1", lsp.HighlightWrite, lang.Read},
		{syntax.Python, "f(out := 1)", lsp.HighlightWrite, lang.Write},
		{syntax.Python, "[a, out] = x", lsp.HighlightWrite, lang.Write},
		{syntax.Python, "for(a, out) in x: pass", lsp.HighlightWrite, lang.Write},
		{syntax.Rust, "a[s.out] = 1;", lsp.HighlightWrite, lang.Read},
		{syntax.C, "a[out++] = 1;", lsp.HighlightWrite, lang.ReadWrite},
		{syntax.TypeScript, "this.out! += 2", lsp.HighlightRead, lang.ReadWrite},
		{syntax.TypeScript, "out! = 1", lsp.HighlightRead, lang.Write},
		{syntax.TypeScript, "out!= 1", lsp.HighlightRead, lang.Read},
		{syntax.TypeScript, "(this.out as any) = 2", lsp.HighlightRead, lang.Write},
		{syntax.TypeScript, "(out as number)++", lsp.HighlightRead, lang.ReadWrite},
		{syntax.TypeScript, "(<any>out) = 1", lsp.HighlightRead, lang.Write},
		{syntax.TypeScript, "[w, ...out] = o", lsp.HighlightRead, lang.Write},
		{syntax.TypeScript, "[w, ...out] == o", lsp.HighlightRead, lang.Read},
	} {
		s := &source{text.NewDocument(c.code), func() *syntax.File { return c.grammar.Scan(c.code) }}
		if got := s.access(s.AtByte(strings.Index(c.code, "out")), c.kind); got != c.want {
			t.Errorf("%q is a %s; want %s", c.code, got, c.want)
		}
	}
}
