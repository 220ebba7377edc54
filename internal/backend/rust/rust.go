// Package rust serves Rust through rust-analyzer, and takes its problems from cargo check.
package rust

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"sextant/internal/backend/generic"
	"sextant/internal/backend/lldb"
	"sextant/internal/engines"
	"sextant/internal/lang"
	"sextant/internal/syntax"
	"sextant/internal/text"
)

const manifestName = "Cargo.toml"

// Language returns the table entry for Rust.
func Language() lang.Language {
	language := lang.Language{
		Name: "rust", Title: "Rust", Extensions: []string{".rs"}, Markers: []string{manifestName}, Grammar: syntax.Rust,
		TreeSitterNames: map[string]string{".rs": "rust"},
		EngineName:      Analyzer().Name, Programs: []engines.Program{Analyzer(), lldb.Program(), llvmTools()},
		TestRunner:  "cargo test",
		Link:        link,
		EntryPoints: []lang.EntryPattern{lang.EntryIn("*.rs", "main", `(?m)^(?:pub )?(?:async )?fn main\(`)},
		IsBuildFile: func(path string) bool {
			name := filepath.Base(path)
			return slices.Contains([]string{manifestName, "Cargo.lock", "rust-toolchain", "rust-toolchain.toml"}, name) ||
				slices.Contains(clippySettings, name) ||
				name == "config.toml" && filepath.Base(filepath.Dir(path)) == ".cargo"
		},
		IsOutputDir: func(dir string) bool {
			return text.Exists(filepath.Join(dir, ".rustc_info.json")) || isVendored(dir) ||
				filepath.Base(dir) == "target" && text.Exists(filepath.Join(filepath.Dir(dir), manifestName)) &&
					!text.Exists(filepath.Join(filepath.Dir(dir), "pom.xml"))
		},
		IsLibraryPath: func(path string) bool {
			folders := []string{"/rustlib/src/", "/registry/src/", "/git/checkouts/", "/" + targetName + "/"}
			return filepath.Ext(path) == ".rs" && slices.ContainsFunc(folders,
				func(part string) bool { return strings.Contains(filepath.ToSlash(path), part) })
		},
	}
	return generic.Entry(language, func(ctx context.Context, options lang.StartOptions) (lang.Engine, error) {
		return start(ctx, language, options)
	})
}

func isVendored(dir string) bool { return text.Exists(filepath.Join(dir, ".cargo-checksum.json")) }
