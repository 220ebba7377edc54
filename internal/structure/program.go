package structure

import (
	"context"
	"fmt"
	"regexp"
	"slices"

	"sextant/internal/engines"
)

// Program is ast-grep.
func Program() engines.Program {
	return engines.Program{
		Name:     "ast-grep",
		Title:    "ast-grep",
		Language: "any",
		Version:  "0.41.0",
		Optional: true,
		Tested:   engines.Range{Min: "0.41", Below: "0.52"},
		SelfTest: selfTest,
		Probe:    engines.Executable{Name: "ast-grep", Args: []string{"--version"}, Version: regexp.MustCompile(`ast-grep (\d[\d.]*)`)},
		Command:  "ast-grep",
		Homes:    []string{"~/.cargo/bin", "/opt/homebrew/opt/ast-grep", "/usr/local/opt/ast-grep"},
		Recipes: []engines.Recipe{
			engines.NPM{Node: engines.Node("any"), Package: "@ast-grep/cli", Within: "@ast-grep/cli-*"},
			engines.Conda{Package: "ast-grep"},
			engines.Homebrew{Formula: "ast-grep"},
			archive,
		},
	}
}

var archive = engines.ArchiveUnder("https://github.com/ast-grep/ast-grep/releases/download/0.43.0/app-", engines.Archive{
	"darwin/amd64":  {URL: "x86_64-apple-darwin.zip", SHA256: "6d703090b106747b2f56086b6ccc7e798fe78bcae70257aa20519b220153555b"},
	"darwin/arm64":  {URL: "aarch64-apple-darwin.zip", SHA256: "8c847d0a29aa4b3101b3361e0b3ee7fb53c7e497adc9ed1afc9615538cd40782"},
	"linux/amd64":   {URL: "x86_64-unknown-linux-gnu.zip", SHA256: "a26253a9c821d935f7e383e40f0de7c2ca62a4121de1f73a6d81ec32eae631e0"},
	"linux/arm64":   {URL: "aarch64-unknown-linux-gnu.zip", SHA256: "e706846148493967f3ab8011334817edd86ce5acbec10718b2a7b40799c640ff"},
	"windows/amd64": {URL: "x86_64-pc-windows-msvc.zip", SHA256: "a4febbc8c48671e5729d85e29e4ebe5a051b7250d19545bca18e725ccf40ef61"},
	"windows/arm64": {URL: "aarch64-pc-windows-msvc.zip", SHA256: "a519fdd90324bf6858fde2d3feb2b862d67b834dc11af8f5b6c2c8143ab6a6c5"},
})

// selfTest checks a replacement, and that its offsets count bytes.
func selfTest(ctx context.Context, programs *engines.Manager) error {
	replacement := "new($$$ARGS)"
	query := Query{Grammar: "python", Pattern: "old($$$ARGS)", Kind: "call", Replacement: &replacement}
	got, err := Find(ctx, programs, query, []string{"# old(0)\n", "é = old(1, 2)\n"})
	if err != nil {
		return err
	}
	if want := []Match{{Source: 1, Start: 5, End: 14, Replacement: "new(1, 2)"}}; !slices.Equal(got, want) {
		return fmt.Errorf("it matched %v instead of %v", got, want)
	}
	return nil
}
