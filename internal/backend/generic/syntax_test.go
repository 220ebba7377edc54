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
