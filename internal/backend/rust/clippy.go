package rust

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"sextant/internal/backend/generic"
	"sextant/internal/lang"
	"sextant/internal/proc"
	"sextant/internal/text"
)

var (
	clippySettings = []string{"clippy.toml", ".clippy.toml"}
	// clippyUse matches a table of lints, a toolchain's component, a lint's level and a step of a workflow.
	clippyUse = regexp.MustCompile(
		`(?m)^\s*(?:\[(?:workspace\.)?lints\.clippy|clippy(?:\.[\w-]+)?\s*=|components\b.*\bclippy)|` +
			`(?:#!\[\w+\([^\]]*|-[WD] ?|")clippy::|\bcargo (?:\+\S+ )?clippy\b`,
	)
)

// usesClippy reports whether the project configures Clippy, or runs it in a workflow.
func (e *engine) usesClippy(root string) bool {
	files, _ := fs.Glob(os.DirFS(root), ".github/workflows/*.y*ml") // The pattern is well formed.
	for i, file := range files {
		files[i] = filepath.Join(root, file)
	}
	var dirs []string
	for _, w := range e.loaded() {
		dirs = append(dirs, w.Root)
		for _, p := range w.Packages {
			dirs = append(dirs, p.dir())
			files = append(files, filepath.Join(p.dir(), "src", "lib.rs"), filepath.Join(p.dir(), "src", "main.rs"))
		}
	}
	for _, dir := range dirs {
		if slices.ContainsFunc(clippySettings, func(name string) bool { return text.Exists(filepath.Join(dir, name)) }) {
			return true
		}
		for _, name := range []string{manifestName, "rust-toolchain.toml", ".cargo/config.toml"} {
			files = append(files, filepath.Join(dir, name))
		}
	}
	return slices.ContainsFunc(files, func(file string) bool {
		content, _ := os.ReadFile(file) // A missing file configures nothing.
		return clippyUse.Match(content)
	})
}

// isFromClippy tells Clippy's messages from the compiler's, which it repeats.
func isFromClippy(m message) bool {
	return m.Message.Code != nil && strings.HasPrefix(m.Message.Code.Code, "clippy::")
}

func (e *engine) runClippy(ctx context.Context, _ *generic.Engine) (findings []lang.Problem, version string, err error) {
	spec := proc.Spec{Path: e.toolchain.cargo, Args: []string{"clippy", "--version"}, Dir: e.Options.DataDir, Env: e.toolchain.env}
	output, err := proc.Output(ctx, spec)
	if err != nil {
		return nil, "", errors.New("the toolchain lacks it; run `rustup component add clippy`")
	}
	for i, w := range e.loaded() {
		messages, exit, err := e.messages(ctx, "clippy", w, i)
		if err != nil {
			return nil, "", err
		}
		if exit != nil {
			return nil, "", clippyFailure(messages, exit)
		}
		for _, m := range messages {
			// A library is checked once more for its tests.
			if finding, located := e.problem(w, m); located && isFromClippy(m) && !slices.Contains(findings, finding) {
				findings = append(findings, finding)
			}
		}
	}
	return findings, versionNumber.FindString(string(output)), nil
}

func clippyFailure(messages []message, exit *proc.ExitError) error {
	for _, m := range messages {
		if m.Message.Level == "error" {
			return fmt.Errorf("it stops at the error %q", m.Message.Message)
		}
	}
	return errors.New(exit.Tail)
}
