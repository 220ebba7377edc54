package engines

import (
	"context"
	"errors"
	"path/filepath"
	"regexp"
)

// UVProgram installs wheels where no Python has pip, as on a stock Debian or Ubuntu.
var UVProgram = Program{
	Name: "uv", Title: "uv", Language: "python", Version: "0.12.23", Optional: true, PreferExisting: true,
	Tested:  Range{Min: "0.5"},
	Probe:   Executable{Name: "uv", Args: []string{"--version"}, Version: regexp.MustCompile(`^uv (\d[\d.]*)`)},
	Command: "uv",
	Homes:   []string{"~/.local/bin", "~/.cargo/bin"},
	Recipes: []Recipe{Pip{Package: "uv"}, ArchiveUnder("https://github.com/astral-sh/uv/releases/download/0.12.23/uv-", Archive{
		"darwin/amd64":  {"x86_64-apple-darwin.tar.gz", "960da44cb4b73685206ddd250b19e0a117fa41095710c1038f081f5cb613efb4"},
		"darwin/arm64":  {"aarch64-apple-darwin.tar.gz", "50487ae565ccd96e499056b4674d438f4c53170202617b4c759defe0c6a1b544"},
		"linux/amd64":   {"x86_64-unknown-linux-gnu.tar.gz", "9167d72b3319674b6303c4cbe071854bba13ebdf3d76b1a7cbdc175471fb66d6"},
		"linux/arm64":   {"aarch64-unknown-linux-gnu.tar.gz", "6524bd338177ed50d035d39354e12545e993bbeba2ecbddf0480c5b3a81d313f"},
		"windows/amd64": {"x86_64-pc-windows-msvc.zip", "75d05de6762778c31ee183398de7dd15093fad0ed90b1f236d8205ea5ec00c90"},
		"windows/arm64": {"aarch64-pc-windows-msvc.zip", "13294e232ececbe709c06b74e6ced06f2a225ea5591476685362f22be56a50d5"},
	})},
}

// UV installs a wheel as Pip does, with uv.
type UV struct{ Package string }

func (UV) route(ctx context.Context, j *job) (route, error) {
	route, err := j.routeThrough(ctx, UVProgram)
	// The user's own uv may have a Python that is not on PATH.
	if route == viaNewClient && len(j.pythons()) == 0 {
		return 0, errors.New("there is no uv")
	}
	return route, err
}

func (u UV) follow(ctx context.Context, j *job) (string, error) {
	uv, err := j.provide(ctx, UVProgram)
	if err != nil {
		return "", err
	}
	j.begin(ctx, "with uv")
	target := filepath.Join(j.folder, "uv")
	return target, j.run(ctx, uv.Path, []string{
		"pip", "install", "--target", target, "--only-binary", ":all:", "--no-deps", "--no-python-downloads",
		"--cache-dir", j.scratch(), "--link-mode", "copy", u.Package + "==" + j.program.Version,
	})
}
