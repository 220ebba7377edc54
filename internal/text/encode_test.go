package text

import (
	"bytes"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

var anyFile = rapid.Custom(func(t *rapid.T) []byte {
	start := rapid.SampledFrom([]string{"", "", "\xEF\xBB\xBF", "\xFF\xFE", "\xFE\xFF"}).Draw(t, "mark")
	pieces := rapid.SliceOf(rapid.OneOf(rapid.SliceOf(rapid.Byte()), rapid.Map(rapid.String(), func(s string) []byte { return []byte(s) }))).
		Draw(t, "pieces")
	return append([]byte(start), bytes.Join(pieces, nil)...)
})

func TestEncodingChangesOnlyTheBytesOfWhatWasEdited(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		raw, charset := anyFile.Draw(t, "file"), rapid.SampledFrom([]string{"", "UTF-8", "ISO-8859-1", "Cp1252", "Shift_JIS"}).
			Draw(t, "charset")
		old := Decode(raw, charset)
		same, err := Encode(old.Text, raw, charset)
		if err != nil && encodingOf(raw, charset) != nil {
			return // It is not what its project declares, and is refused.
		}
		if err != nil || !bytes.Equal(same, raw) {
			t.Fatalf("unchanged, it became %q, %v", same, err)
		}
		runes := []rune(old.Text)
		at := rapid.IntRange(0, len(runes)).Draw(t, "place")
		content := string(runes[:at]) + " name " + string(runes[at:])
		edited, err := Encode(content, raw, charset)
		if err != nil {
			t.Fatal(err)
		}
		width := 1
		if old.UTF16 {
			width = 2
		}
		again := Decode(edited, charset)
		if again.Text != content || again.BOM != old.BOM ||
			len(edited) != len(raw)+width*len(" name ") {
			t.Fatalf("%q became %q", raw, edited)
		}
	})
}

func TestEncodingLosesNoCharacter(t *testing.T) {
	for _, c := range []struct{ content, raw, charset, want string }{
		{"€", "a", "ISO-8859-1", "ISO-8859-1, cannot represent '€'"},
		{"café あ", "caf\xE9", "", "Windows-1252 cannot represent 'あ'"},
		{"a", "\xFF\xFEa", "", "not valid UTF-16"},
		{"\uFFFD\uFFFD", "\xF0\x9F\x98", "", "could not be read"},
	} {
		if got, err := Encode(c.content, []byte(c.raw), c.charset); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%q into %q gave %q, %v", c.content, c.raw, got, err)
		}
	}
}
