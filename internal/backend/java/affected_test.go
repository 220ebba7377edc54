package java

import "testing"

func TestOnlyLomboksValueAndBuilderAreInert(t *testing.T) {
	for head, want := range map[string]bool{
		"import lombok.Value;":              true,
		"import lombok.*;":                  true,
		"import lombok.*; import io.Value;": false,
		"import org.framework.Value;":       false,
		"":                                  false,
	} {
		if isInert("Value", head) != want {
			t.Errorf("after %q, @Value is inert: %v", head, !want)
		}
	}
}
