package app

import "testing"

func TestAResultIsLaidOutForAPerson(t *testing.T) {
	got := Readable(`{"total": 1, "gaps": [], "references": [{"path": "a.go", "line": 3, "text": "f()", "write": true}], "diff": "-a\n+b\n"}`)
	const want = "total: 1\ngaps: none\nreferences:\n  a.go:3  f()  write true\ndiff:\n  -a\n  +b"
	if got != want {
		t.Errorf("got\n%s", got)
	}
	for _, other := range []string{"", "total: 1", `{"cut": "sho`} {
		if Readable(other) != other {
			t.Errorf("%q became %q", other, Readable(other))
		}
	}
}
