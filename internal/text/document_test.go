package text

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"sextant/internal/fault"
)

func TestColumnsCountCharactersWhateverTheEngineCounts(t *testing.T) {
	document := NewDocument("first\r\n" + `s := "é😀"; use(target)` + "\n")
	target := Position{2, 16}
	for unit, character := range map[Unit]int{UTF16: 16, UTF8: 19} {
		if got := document.FromProtocol(1, character, unit); got != target {
			t.Errorf("unit %d: character %d is at %v", unit, character, got)
		}
		if line, got := document.ToProtocol(target, unit); line != 1 || got != character {
			t.Errorf("unit %d: the target is at %d:%d", unit, line, got)
		}
	}
	if word, start := document.WordAt(Position{2, 19}); word != "target" || start != target {
		t.Errorf("the word is %q at %v", word, start)
	}
}

func TestEveryWayOfCountingLeadsBackToTheSamePosition(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		character := rapid.Rune().Filter(func(r rune) bool { return r != '\r' && r != '\uFEFF' })
		piece := rapid.OneOf(rapid.SampledFrom([]string{"é", "😀", "\n", "\r\n"}), rapid.StringOfN(character, 1, 1, -1))
		pieces := rapid.SliceOf(piece).Draw(t, "pieces")
		document := NewDocument(rapid.SampledFrom([]string{"", "\uFEFF"}).Draw(t, "mark") + strings.Join(pieces, ""))
		offset := len(strings.Join(pieces[:rapid.IntRange(0, len(pieces)).Draw(t, "count")], ""))
		at := document.AtByte(offset)
		if got := document.ByteOffset(at); got != offset {
			t.Errorf("byte %d is at %v, which is byte %d", offset, at, got)
		}
		if got := document.AtUTF16(document.UTF16Offset(at)); got != at {
			t.Errorf("%v came back from its UTF-16 offset as %v", at, got)
		}
		for _, unit := range []Unit{UTF16, UTF8} {
			line, character := document.ToProtocol(at, unit)
			if got := document.FromProtocol(line, character, unit); got != at {
				t.Errorf("%v came back from unit %d as %v", at, unit, got)
			}
		}
	})
}

func TestPositionsBeyondTheTextAreHarmless(t *testing.T) {
	document := NewDocument("ab\ncd")
	if got := document.FromProtocol(0, 99, UTF16); got != (Position{1, 3}) {
		t.Errorf("past the line's end is %v", got)
	}
	if got := document.Slice(Range{Position{2, 2}, Position{9, 9}}); got != "d" {
		t.Errorf("past the last line is %q", got)
	}
	if got := document.Excerpt(Position{9, 1}) + document.Line(0) + document.Slice(Range{Position{2, 1}, Position{1, 1}}); got != "" {
		t.Errorf("nothing is %q", got)
	}
}

func TestLines(t *testing.T) {
	for content, want := range map[string][]string{
		"": {""}, "a": {"a"}, "a\n": {"a"}, "a\n\n": {"a", ""}, "a\r\nb\r\n": {"a", "b"}, "a\rb\r": {"a", "b"}, "a\rb\nc": {"a\rb", "c"},
	} {
		document := NewDocument(content)
		var got []string
		for line := range document.LineCount() {
			got = append(got, document.Line(line+1))
		}
		if !slices.Equal(got, want) {
			t.Errorf("the lines of %q are %q", content, got)
		}
	}
}

func TestDecode(t *testing.T) {
	for _, c := range []struct {
		raw, charset, want string
		marked             bool
	}{
		{"café", "", "café", false},
		{"\xEF\xBB\xBFcafé", "ISO-8859-1", "café", true},
		{"\xFF\xFEa\x00\xE9\x00", "", "aé", true},
		{"\xFE\xFF\x00a\x00\xE9", "", "aé", true},
		{"caf\xE9 \x80", "", "café €", false},
		{"caf\xC3\xA9", "ISO-8859-1", "cafÃ©", false},
		{"\x80", "Cp1252", "€", false},
		{"\x82\xA0", "Shift_JIS", "あ", false},
		{"café", "no such charset", "café", false},
		{"\xF0\x9F\x98!", "", "\uFFFD!", false},
	} {
		if got := Decode([]byte(c.raw), c.charset); got.Text != c.want || got.BOM != c.marked {
			t.Errorf("%q as %q is %q, marked %v", c.raw, c.charset, got.Text, got.BOM)
		}
	}
}

func TestReadFileSaysWhyItCannot(t *testing.T) {
	dir := t.TempDir()
	large := filepath.Join(dir, "large")
	if err := os.WriteFile(large, make([]byte, MaxFileSize+1), 0o600); err != nil {
		t.Fatal(err)
	}
	for path, code := range map[string]fault.Code{
		filepath.Join(dir, "missing"): fault.NotFound, dir: fault.InvalidArgument, large: fault.Unsupported,
	} {
		if _, err := ReadFile(path, ""); !fault.Is(err, code) {
			t.Errorf("%s gave %v; want %s", path, err, code)
		}
	}
}

func TestOnlyWholeWordsAreFound(t *testing.T) {
	got := NewDocument("x\nget getter éget get_ $get (get)").FindWord(2, "get")
	if want := []Position{{2, 1}, {2, 28}}; !slices.Equal(got, want) {
		t.Errorf("got %v; want %v", got, want)
	}
}

func TestAnExcerptOfALongLineKeepsThePlace(t *testing.T) {
	filler := strings.Repeat("é ", 500)
	got := NewDocument(filler + "target" + filler).Excerpt(Position{1, 1001})
	if !strings.Contains(got, "target") || !strings.HasPrefix(got, "…") || !strings.HasSuffix(got, "…") ||
		utf8.RuneCountInString(got) > 202 {
		t.Errorf("got %q", got)
	}
	if cut, whole := Cut("é😀x", 2), Cut("é😀", 2); cut != "é😀…" || whole != "é😀" {
		t.Errorf("Cut gave %q and %q", cut, whole)
	}
}
