package golang

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"sextant/internal/engines"
	"sextant/internal/fault"
)

func TestEachLaterReleaseHasItsOwnGopls(t *testing.T) {
	for version, want := range map[string]string{
		"": "", "go1.21.0": "", "go1.26.8": "", "go1.27rc1": "go1.27", "go1.27.3 X:jsonv2": "go1.27", "devel go1.31-abcdef": "go1.31",
	} {
		if got := goplsFor(release{GOVERSION: version}).Variant; got != want {
			t.Errorf("the variant for %q is %q, want %q", version, got, want)
		}
	}
}

func TestAGoplsBuiltWithAnOlderGoIsSkipped(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the stand-in is a shell script")
	}
	program := goplsFor(release{GOVERSION: "go1.28.1"})
	program.Command = ""
	program.Homes = []string{filepath.ToSlash(t.TempDir())}
	script := "#!/bin/sh\necho 'golang.org/x/tools/gopls v0.24.0'\necho 'go: go1.27.3'\n"
	if err := os.WriteFile(filepath.Join(program.Homes[0], "gopls"), []byte(script), 0o700); err != nil {
		t.Fatal(err)
	}
	_, err := engines.NewManager(engines.Options{Dir: t.TempDir()}).Find(t.Context(), program)
	if err == nil || !strings.Contains(err.Error(), "built with go1.27.3, and cannot read Go 1.28") ||
		!strings.Contains(fault.From(err).Hint, "`GOTOOLCHAIN=go1.28.1 sextant engines install go`") {
		t.Errorf("got %+v", err)
	}
}
