package java

import (
	"strings"
	"testing"
)

func TestOnlyLomboksValueAndBuilderAreInert(t *testing.T) {
	for imports, want := range map[string]bool{
		"lombok.Value":        true,
		"lombok.*":            true,
		"lombok.* io.Value":   false,
		"org.framework.Value": false,
		"":                    false,
	} {
		source := sourceMentions{Imports: strings.Fields(imports)}
		if source.isInert("Value") != want {
			t.Errorf("after importing %q, @Value is inert: %v", imports, !want)
		}
	}
}
