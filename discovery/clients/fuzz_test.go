package clients

import (
	"strings"
	"testing"
)

func FuzzAnEntryComesOutWithoutATrace(f *testing.F) {
	for _, client := range []string{"codex", "cursor"} {
		for _, sample := range samples(must(Named(client))) {
			f.Add(sample, client == "codex")
		}
	}
	f.Fuzz(func(t *testing.T, content string, isTOML bool) {
		client := must(Named(map[bool]string{true: "codex", false: "cursor"}[isTOML]))
		grown, made, err := client.format.put(content, DefaultName, client.local(byCommand))
		if err != nil || strings.Contains(content, DefaultName) {
			return
		}
		if got, err := client.format.remove(grown, DefaultName, made); got != content {
			t.Errorf("%q became %q: %v", content, got, err)
		}
	})
}
