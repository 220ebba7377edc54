package rust

import (
	"slices"
	"strings"
	"testing"
)

func TestATraitsHeaderEndsAtItsBody(t *testing.T) {
	header := traitHeader("<const N: bool = {1 > 0}>: Send + Fn(u8) -> u8 { fn f(); }")
	if got := strings.Fields(header); !slices.Equal(got, []string{":", "Send", "+", "Fn", "->", "u8"}) {
		t.Errorf("the header is %q", header)
	}
}
