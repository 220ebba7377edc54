package main

import (
	"os"
	"strings"
	"testing"
	"testing/fstest"
)

func TestAnErrorIsFoundOnItsSystemAlone(t *testing.T) {
	dir := t.TempDir()
	err := os.CopyFS(dir, fstest.MapFS{
		"go.mod":       {Data: []byte("module m\n\ngo 1.26\n")},
		"a.go":         {Data: []byte("package m\n\nfunc show(string) {}\n")},
		"a_darwin.go":  {Data: []byte("package m\n\n// #import <Cocoa/Cocoa.h>\nimport \"C\"\n\nfunc f() { C.NSBeep(); show(1) }\n")},
		"a_windows.go": {Data: []byte("package m\n\nfunc f() { show(\"1\") }\n")},
	})
	if err != nil {
		t.Fatal(err)
	}
	if got := check(dir, "darwin/arm64"); len(got) != 1 || !strings.Contains(got[0], "a_darwin.go:6") {
		t.Errorf("macOS has %q", got)
	}
	if got := check(dir, "windows/amd64"); len(got) != 0 {
		t.Errorf("Windows has %q", got)
	}
}
