package debug

import (
	"strings"
	"testing"

	"sextant/internal/lang"
	"sextant/internal/syntax"
	"sextant/internal/text"
)

func TestABreakpointOnAFunctionGoesToItsFirstStatement(t *testing.T) {
	for _, c := range []struct {
		grammar *syntax.Grammar
		source  string
		want    int
	}{
		{syntax.Go, "func run(a struct{}) {\n\t// A comment {\n\n\twork()\n}", 4},
		{syntax.Python, "def run(a={1: 2}):\n    r\"\"\"Its\n    documentation.\"\"\"\n    work()", 4},
		{syntax.Java, "abstract void run();", 0},
	} {
		document := text.NewDocument(c.source)
		symbol := lang.Symbol{
			At:     document.AtByte(strings.Index(c.source, "run")),
			Extent: text.Range{End: document.AtByte(len(c.source))},
		}
		got := firstStatement(&lang.Language{Grammar: c.grammar}, document, symbol)
		if got != c.want {
			t.Errorf("%q begins on line %d; want %d", c.source, got, c.want)
		}
	}
}
