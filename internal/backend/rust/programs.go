package rust

import (
	"context"
	_ "embed"
	"regexp"
	"strings"

	"sextant/internal/backend/rust/testrun"
	"sextant/internal/backend/selftest"
	"sextant/internal/engines"
)

// testedRelease is the Rust release whose toolchain and rust-analyzer were tested together.
var testedRelease = engines.Range{Min: "1.95", Below: "1.96"}

var components = engines.Rustup{Components: []string{"rust-analyzer", "rust-src"}}

// Analyzer is the Rust language server, for the toolchain that is used outside any project.
func Analyzer() engines.Program {
	p := analyzerFor(toolchain{})
	p.Resolve = func(ctx context.Context, m *engines.Manager) engines.Program {
		return analyzerFor(findToolchain(ctx, m.Environ(ctx), ""))
	}
	return p
}

// analyzerFor returns the server for a toolchain. It reads that toolchain's standard library and runs its macros,
// so each pair is tested, not only each server.
func analyzerFor(t toolchain) engines.Program {
	p := engines.Program{
		Name:           "rust-analyzer",
		Title:          "rust-analyzer",
		Language:       "rust",
		Version:        "1.95.0",
		PreferExisting: true,
		Tested:         testedRelease,
		SelfTest:       selfTestWith(t),
		Probe: engines.Executable{
			Name:    "rust-analyzer",
			Args:    []string{"--version"},
			Env:     []string{noRustupInstall},
			Version: regexp.MustCompile(`^rust-analyzer (\d[\d.-]*\b)`),
		},
		Command: "rust-analyzer",
		Homes: []string{
			"$RUSTUP_HOME/toolchains/*", "~/.rustup/toolchains/*", "/opt/homebrew/opt/rust-analyzer", "/usr/local/opt/rust-analyzer",
			"~/.vscode/extensions/rust-lang.rust-analyzer-*/server", "~/.cursor/extensions/rust-lang.rust-analyzer-*/server",
			"~/.local/share/nvim/mason/bin",
		},
		// This package also holds a toolchain and the standard library's source, which stand in where the user has none.
		Recipes: []engines.Recipe{engines.Conda{Package: "rust", With: []string{"rust-src"}}},
		Advice:  "Install Rust with rustup, from https://rustup.rs.",
	}
	if t.sysroot == "" {
		return p
	}
	p.Toolchain = t.sysroot
	if !testedRelease.Contains(t.version) {
		p.UntestedWith = t.version
	}
	p.Recipes = []engines.Recipe{components, p.Recipes[0], engines.Homebrew{Formula: "rust-analyzer"}, analyzerArchive}
	p.Advice = "Install the rust-analyzer of Rust " + t.version + ": `rustup component add rust-analyzer rust-src`, " +
		"or your package manager's."
	return p
}

var analyzerArchive = engines.ArchiveUnder(
	"https://github.com/rust-lang/rust-analyzer/releases/download/2026-07-06/rust-analyzer-", engines.Archive{
		"darwin/amd64":  {URL: "x86_64-apple-darwin.gz", SHA256: "3a6bc5b42c27d3f8d308dacb25fdbe9bba0577be2970500cdb936e53c21c3496"},
		"darwin/arm64":  {URL: "aarch64-apple-darwin.gz", SHA256: "0fb2229496105666460d22d062a55e154c862bb8004c464a38c6ffaff6fd68fe"},
		"linux/amd64":   {URL: "x86_64-unknown-linux-gnu.gz", SHA256: "2fb596e12676e512de5dbf1c322dd591127ee089a1cca47995605593f2fc8850"},
		"linux/arm64":   {URL: "aarch64-unknown-linux-gnu.gz", SHA256: "7e2627d96c6f1614115d212b61fd5f8dc9279853054b800f2b023c883e3ae056"},
		"windows/amd64": {URL: "x86_64-pc-windows-msvc.zip", SHA256: "b046120af10d0cb7c735bbd377a53007d97048666fe967e95ea88a9fc177fa09"},
		"windows/arm64": {URL: "aarch64-pc-windows-msvc.zip", SHA256: "9429a8d2c6309b78bc8a944fdd3ac036fd3ec022266a92836cab02de56d69b65"},
	})

// sourceFor returns the source of a toolchain's standard library. Its path is the toolchain's.
func sourceFor(t toolchain) engines.Program {
	return engines.Program{
		Name: "rust-src", Title: "Rust's standard library source", Language: "rust", Version: t.version, Toolchain: t.sysroot,
		Probe:   engines.Folder{VersionFile: sourceDir + "/std/Cargo.toml", Version: regexp.MustCompile(`version = "(.*?)"`)},
		Recipes: []engines.Recipe{components},
	}
}

// llvmTools reads coverage, for the toolchain that is used outside any project.
func llvmTools() engines.Program {
	p := testrun.Compiler{}.LLVMTools()
	p.Resolve = func(ctx context.Context, m *engines.Manager) engines.Program {
		t := findToolchain(ctx, m.Environ(ctx), "")
		if t.sysroot == "" {
			return p
		}
		compiler, _ := testrun.ReadCompiler(ctx, t.sysroot, t.env) // The zero value stands for the tested release.
		return compiler.LLVMTools()
	}
	return p
}

//go:embed selftest.txtar
var sample string

var lineWithStd = regexp.MustCompile(`(?m)^.*// STD\r?$`)

func selfTestWith(t toolchain) engines.SelfTest {
	return func(ctx context.Context, m *engines.Manager) error {
		server, err := m.Find(ctx, analyzerFor(t))
		if err != nil {
			return err
		}
		source := strings.ReplaceAll(sample, "// STD", "// USE")
		if t.orBeside(ctx, m.Environ(ctx), server).sourceWith(server) == "" {
			source = lineWithStd.ReplaceAllString(sample, "")
		}
		return selftest.Of(Language, source)(ctx, m)
	}
}
