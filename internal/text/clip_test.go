package text

import (
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestAClipKeepsTheHeadAndTheTailHoweverItIsWritten(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		half, pieces := rapid.IntRange(1, 20).Draw(t, "half"), rapid.SliceOf(rapid.StringMatching("[a-z]{0,50}")).Draw(t, "pieces")
		clip, want := NewClip(2*half), strings.Join(pieces, "")
		for _, piece := range pieces {
			fmt.Fprint(clip, piece)
		}
		if len(want) > 2*half {
			want = fmt.Sprintf("%s\n… %d bytes are left out …\n%s", want[:half], len(want)-2*half, want[len(want)-half:])
		}
		if got := clip.String(); got != want {
			t.Errorf("got %q; want %q", got, want)
		}
	})
}
