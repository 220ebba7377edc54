package typescript

import (
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/tailscale/hujson"

	"sextant/internal/text"
)

// maxConfigDepth bounds a chain of `extends` or `references`, which may be a cycle.
const maxConfigDepth = 8

// A tsconfig is what a tsconfig.json or jsconfig.json says of JavaScript, checks and output, with what it inherits.
// Its paths are absolute.
type tsconfig struct {
	CompilerOptions struct {
		AllowJs, CheckJs, Strict        *bool
		Types                           json.RawMessage
		OutDir, DeclarationDir, RootDir string
	}
	Files, Include, Exclude []string
	References              []struct{ Path string }
	// Extends is a string or a list of them.
	Extends any
	// hasUnreadBase is set if something that it extends is missing or malformed.
	hasUnreadBase bool
}

// A configCache reads each configuration once. It is safe for concurrent use.
type configCache struct {
	// byPath maps a path to its *tsconfig, which is nil if there is no such file.
	byPath sync.Map
}

// checksJavaScript reports whether the nearest configuration that includes a file has checkJs.
func (c *configCache) checksJavaScript(path string) bool {
	for dir := filepath.Dir(path); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		for _, name := range []string{"tsconfig.json", "jsconfig.json"} {
			if config := c.including(filepath.Join(dir, name), path, 0); config != nil {
				return isSet(config.CompilerOptions.CheckJs)
			}
		}
	}
	return false
}

func isSet(option *bool) bool { return option != nil && *option }

// including returns the configuration at a path, or one that it references, if that includes a JavaScript file.
func (c *configCache) including(configPath, path string, depth int) *tsconfig {
	known, found := c.byPath.Load(configPath)
	if !found {
		known, _ = c.byPath.LoadOrStore(configPath, readConfig(configPath, filepath.Dir(configPath), 0))
	}
	config := known.(*tsconfig)
	if config == nil || depth > maxConfigDepth {
		return nil
	}
	if config.includes(configPath, path) {
		return config
	}
	for _, reference := range config.References {
		referenced := filepath.Join(filepath.Dir(configPath), reference.Path)
		if filepath.Ext(referenced) != ".json" {
			referenced = filepath.Join(referenced, "tsconfig.json")
		}
		if other := c.including(referenced, path, depth+1); other != nil {
			return other
		}
	}
	return nil
}

func (t *tsconfig) includes(configPath, path string) bool {
	allowsJavaScript := isSet(t.CompilerOptions.CheckJs) || filepath.Base(configPath) == "jsconfig.json"
	if t.CompilerOptions.AllowJs != nil {
		allowsJavaScript = *t.CompilerOptions.AllowJs
	}
	include := t.Include
	if include == nil && t.Files == nil {
		include = []string{filepath.Dir(configPath)}
	}
	matches := func(pattern string) bool {
		// Of the characters that are special in a glob, TypeScript knows only * and ?.
		glob := strings.NewReplacer("[", `\[`, "{", `\{`).Replace(filepath.ToSlash(pattern))
		return doublestar.MatchUnvalidated(glob, filepath.ToSlash(path)) ||
			doublestar.MatchUnvalidated(glob+"/**", filepath.ToSlash(path))
	}
	// A wildcard passes over hidden files and folders.
	includes := func(pattern string) bool {
		fixed, _, _ := strings.Cut(pattern, "*")
		rest := filepath.ToSlash(strings.TrimPrefix(path, strings.TrimRight(fixed, `/\`)))
		return matches(pattern) && !strings.Contains(rest, "/.")
	}
	isListed := slices.ContainsFunc(include, includes) && !slices.ContainsFunc(t.Exclude, matches)
	return allowsJavaScript && (isListed || slices.Contains(t.Files, path))
}

// readConfig returns nil for a file that is missing or malformed. configDir is the folder of the configuration in use.
func readConfig(path, configDir string, depth int) *tsconfig {
	document, err := text.ReadFile(path, "")
	if err != nil || depth > maxConfigDepth {
		return nil
	}
	config := &tsconfig{}
	standard, err := hujson.Standardize([]byte(cmp.Or(strings.TrimSpace(document.Text), "{}") + "\n"))
	if err != nil || json.Unmarshal(standard, config) != nil {
		return nil
	}
	absolute := func(written string) string {
		if rest, ok := strings.CutPrefix(written, "${configDir}"); ok {
			return filepath.Join(configDir, rest)
		}
		return filepath.Join(filepath.Dir(path), written)
	}
	for _, patterns := range [][]string{config.Files, config.Include, config.Exclude} {
		for i, pattern := range patterns {
			patterns[i] = absolute(pattern)
		}
	}
	options := &config.CompilerOptions
	for _, folder := range []*string{&options.OutDir, &options.DeclarationDir, &options.RootDir} {
		if *folder != "" {
			*folder = absolute(*folder)
		}
	}
	bases, isList := config.Extends.([]any)
	if !isList {
		bases = []any{config.Extends}
	}
	for _, base := range slices.Backward(bases) {
		if name, ok := base.(string); ok {
			config.inherit(readConfig(basePath(filepath.Dir(path), name), configDir, depth+1))
		}
	}
	return config
}

// inherit takes what is not set yet from a base, which may be nil.
func (t *tsconfig) inherit(base *tsconfig) {
	if base == nil || base.hasUnreadBase {
		t.hasUnreadBase = true
	}
	if base == nil {
		return
	}
	t.CompilerOptions.Strict = cmp.Or(t.CompilerOptions.Strict, base.CompilerOptions.Strict)
	if t.CompilerOptions.Types == nil {
		t.CompilerOptions.Types = base.CompilerOptions.Types
	}
	t.CompilerOptions.AllowJs = cmp.Or(t.CompilerOptions.AllowJs, base.CompilerOptions.AllowJs)
	t.CompilerOptions.CheckJs = cmp.Or(t.CompilerOptions.CheckJs, base.CompilerOptions.CheckJs)
	t.CompilerOptions.OutDir = cmp.Or(t.CompilerOptions.OutDir, base.CompilerOptions.OutDir)
	t.CompilerOptions.DeclarationDir = cmp.Or(t.CompilerOptions.DeclarationDir, base.CompilerOptions.DeclarationDir)
	t.CompilerOptions.RootDir = cmp.Or(t.CompilerOptions.RootDir, base.CompilerOptions.RootDir)
	if t.Files == nil {
		t.Files = base.Files
	}
	if t.Include == nil {
		t.Include = base.Include
	}
	if t.Exclude == nil {
		t.Exclude = base.Exclude
	}
}

// basePath returns the file that `extends` names in a folder, or "".
func basePath(dir, name string) string {
	candidates := []string{filepath.Join(dir, name)}
	if !strings.HasPrefix(name, ".") {
		candidates = nil
		for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
			candidates = append(candidates, filepath.Join(dir, "node_modules", name))
		}
	}
	for _, candidate := range candidates {
		for _, path := range []string{candidate, candidate + ".json", filepath.Join(candidate, "tsconfig.json")} {
			if info, err := os.Stat(path); err == nil && !info.IsDir() {
				return path
			}
		}
	}
	return ""
}
