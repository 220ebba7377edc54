// Package nodejs knows Node.js and its packages, for both the engine and the test runner.
package nodejs

import (
	"context"
	"encoding/json"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"sextant/internal/engines"
	"sextant/internal/proc"
	"sextant/internal/text"
)

// Command returns Node.js, which is also first on its PATH.
func Command(ctx context.Context, manager *engines.Manager) (proc.Spec, error) {
	found, err := manager.Ensure(ctx, engines.Node("typescript"))
	env := engines.PrependPath(manager.Environ(ctx), filepath.Dir(found.Path))
	return proc.Spec{Path: found.Path, Env: append(env, "NO_COLOR=1", "npm_config_update_notifier=false")}, err
}

// A Manifest is a package.json.
type Manifest struct {
	Name, Version                 string
	Scripts                       map[string]string
	Dependencies, DevDependencies map[string]any
	PeerDependencies              map[string]any
	Jest, Prettier, ESLintConfig  any
	Workspaces                    any
	// Bin is a path, or maps commands to paths.
	Bin any
}

// DependencyNames returns those of every kind, sorted.
func (m Manifest) DependencyNames() []string {
	var names []string
	for _, dependencies := range []map[string]any{m.Dependencies, m.DevDependencies, m.PeerDependencies} {
		names = slices.AppendSeq(names, maps.Keys(dependencies))
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// ScriptOf returns the script behind a command of a package that is installed for a folder, or "".
func ScriptOf(dir, name, command string) string {
	home := FindPackage(dir, name)
	if home == "" {
		return ""
	}
	bin := ManifestIn(home).Bin
	if byCommand, ok := bin.(map[string]any); ok {
		bin = byCommand[command]
	}
	if script, ok := bin.(string); ok {
		return filepath.Join(home, script)
	}
	return ""
}

// ManifestIn reads the manifest in a folder. It is empty if there is none.
func ManifestIn(dir string) (m Manifest) {
	if document, err := text.ReadFile(filepath.Join(dir, "package.json"), ""); err == nil {
		_ = json.Unmarshal([]byte(document.Text), &m) // A malformed one is reported elsewhere.
	}
	return m
}

// FindPackage returns the folder of a package as Node finds it from a folder, or "".
func FindPackage(dir, name string) string {
	for child := ""; dir != child; dir, child = filepath.Dir(dir), dir {
		found := filepath.Join(dir, "node_modules", name)
		if text.Exists(filepath.Join(found, "package.json")) {
			return found
		}
	}
	return ""
}

// IsInstalled reports whether a file is part of an installed package.
func IsInstalled(path string) bool { return strings.Contains(filepath.ToSlash(path), "/node_modules/") }

var stackOrBlank = regexp.MustCompile(`(?m)^\s*(at .*)?\n`)

// WithoutStack removes the stack frames and blank lines from a program's output.
func WithoutStack(output string) string {
	return strings.TrimSpace(stackOrBlank.ReplaceAllString(output+"\n", ""))
}
