package text

import (
	"strings"
	"testing"
)

func TestTheFastFormsOfPositionAndExcerptAgreeWithThePlainOnes(t *testing.T) {
	document := NewDocument("\uFEFFx é x\r\n\tx\n" + strings.Repeat("é😀 x, ", 600) + "\n$x x")
	offsets := GrepOffsets(document.Text, "x")
	if len(offsets) != 605 {
		t.Fatalf("found %d", len(offsets))
	}
	for i, at := range document.PositionsOf(offsets) {
		if at != document.AtByte(offsets[i]) || document.ExcerptAt(offsets[i]) != document.Excerpt(at) {
			t.Fatalf("offset %d is at %v in %q; want %q", offsets[i], at, document.ExcerptAt(offsets[i]), document.Excerpt(at))
		}
	}
}
