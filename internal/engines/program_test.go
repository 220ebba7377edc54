package engines

import "testing"

func TestRanges(t *testing.T) {
	for _, c := range []struct {
		tested  Range
		in, out []string
	}{
		{Range{"21", "22"}, []string{"21", "21.0.0", "21.0.10", "21-ea", "21.0.2+13"},
			[]string{"17.0.15", "1.8.0_402", "22", "22.0.0", "210", ""}},
		{Range{"0.23", "0.24"}, []string{"0.23.0", "0.23.12"}, []string{"0.3", "0.22.9", "0.24.0-pre.1", "(devel)"}},
		{Range{"8.5", "10"}, []string{"8.11.1", "9.0-rc-1"}, []string{"8.4", "10.0"}},
		{Range{Min: "1.21"}, []string{"1.21", "1.26rc1", "2"}, []string{"1.9", "1.20.14"}},
	} {
		for _, version := range c.in {
			if !c.tested.Contains(version) {
				t.Errorf("%q is not %s", version, c.tested)
			}
		}
		for _, version := range c.out {
			if c.tested.Contains(version) {
				t.Errorf("%q is %s", version, c.tested)
			}
		}
	}
}
