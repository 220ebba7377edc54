package run

import "testing"

func TestOnlyAPortOnLoopbackCanBeAttachedTo(t *testing.T) {
	for written, want := range map[string]string{
		"5005": "127.0.0.1:5005", ":5005": "127.0.0.1:5005", "localhost:5005": "127.0.0.1:5005", "[::1]:5005": "[::1]:5005",
		"192.0.2.1:5005": "", "0.0.0.0:5005": "", "localhost.example:5005": "", "127.0.0.1": "", "0": "", "70000": "",
	} {
		if got, err := loopbackAddress(written); got != want || (err == nil) != (want != "") {
			t.Errorf("%s gives %q, %v; want %q", written, got, err, want)
		}
	}
}
