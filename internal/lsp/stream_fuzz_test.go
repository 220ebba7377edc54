package lsp

import (
	"bufio"
	"fmt"
	"strings"
	"testing"
)

func FuzzAFrameIsFoundAfterAnyNoise(f *testing.F) {
	for _, seed := range []string{
		"", "Picked up JAVA_TOOL_OPTIONS", "a\n\nb\r\n", "Content-Length: -1\r\n\r\n", "Content-Length: 99999999999\r\n\r\n",
	} {
		f.Add(seed, "{}")
	}
	f.Fuzz(func(t *testing.T, noise, body string) {
		got, err := readFrame(bufio.NewReader(strings.NewReader(fmt.Sprintf("%sContent-Length: %d\r\n\r\n%s", noise, len(body), body))))
		if !strings.Contains(strings.ToLower(noise), "content-length") && (err != nil || string(got) != body) {
			t.Errorf("after %q, %q is read as %q: %v", noise, body, got, err)
		}
	})
}
