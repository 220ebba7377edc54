package typescript

import (
	"context"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"sextant/internal/backend/generic"
	"sextant/internal/backend/typescript/nodejs"
	"sextant/internal/backend/typescript/testrun"
	"sextant/internal/lang"
	"sextant/internal/text"
)

// anything stands in the graph for whatever has changed.
const anything = "*"

var (
	stringLiteral = regexp.MustCompile(`"+`)
	beforeModule  = regexp.MustCompile(
		`(?:\b(?:from|import)|\b(?:import|require|require\.resolve|(?:jest|vi)\s*\.\w*(?:[mM]ock|Actual|Module))\s*(?:<[^()]*>)?\()\s*$`,
	)
	// computedImport matches, in masked code, the loading of what no literal names.
	computedImport = regexp.MustCompile(`\b(?:import|require)\s*\(\s*(?:[^\s"]|"+\s*[^\s",)])|import\.meta\.glob|require\.context`)
	// sharedSource matches the files that a runner loads for every test, or without an import.
	sharedSource = regexp.MustCompile(
		`/__mocks__/|/(?:vite|vitest|jest|babel|\.mocharc)[.-][^/]*$|/\.babelrc[^/]*$|/jest[^/]*/[^/]*config[^/]*$`,
	)
	// launchers can run or read any source, and builtins are the other modules of Node that need no prefix.
	launchers = []string{"child_process", "worker_threads", "cluster", "vm", "module", "execa", "tinyexec", "cross-spawn", "zx"}
	builtins  = strings.Fields(
		`assert async_hooks buffer console constants crypto dgram diagnostics_channel dns events fs http http2 https inspector net os
		path perf_hooks process querystring readline stream string_decoder timers tls tty url util v8 zlib`,
	)
)

// A graph says which files use which. A package's folder stands for all the sources in it.
type graph struct {
	*engine
	users map[string][]string
	// packages maps the names of the project's own to their folders.
	packages map[string]string
	// resolved holds what a module's name means in a folder.
	resolved map[[2]string][]string
}

// Affected goes by files. One whose imports cannot all be followed is taken to use every source.
func (e *engine) Affected(ctx context.Context, changes lang.Changes) (chosen lang.Selection, err error) {
	changed := changes.Paths
	g := graph{e, map[string][]string{}, map[string]string{}, map[[2]string][]string{}}
	dirs := readProject(e.Options).packages
	runners := testrun.NewRunners(e.Options.Root)
	tests, _, err := e.Tests(ctx)
	if err != nil {
		return chosen, err
	}
	var shared []string
	for dir := range dirs {
		g.packages[nodejs.ManifestIn(dir).Name] = dir
		// The settings in a manifest, and the options of its script, name files too.
		if args, ok := runners.ScriptArgs(dir); ok {
			shared = append(shared, namedBy(dir, args...)...)
			if document, err := text.ReadFile(filepath.Join(dir, "package.json"), ""); err == nil && nodejs.ManifestIn(dir).Jest != nil {
				shared = append(shared, namedBy(dir, strings.Split(document.Text[strings.Index(document.Text, `"jest"`)+1:], `"`)...)...)
			}
		}
	}
	for _, path := range e.Sources() {
		isListed := func(test lang.Test) bool { return test.Path == path }
		// Mocha loads its helpers into every test's process, by settings in several formats.
		if isShared(e.Options.Root, path, tests) || e.IsTest(path) && runners.IsMocha(path) && !slices.ContainsFunc(tests, isListed) {
			shared = append(shared, path)
		}
		for dir := filepath.Dir(path); dir != e.Options.Root && text.Within(e.Options.Root, dir); dir = filepath.Dir(dir) {
			if dirs[dir] {
				g.users[path] = append(g.users[path], dir)
			}
		}
		if err := g.read(ctx, path, slices.Contains(shared, path)); err != nil {
			return chosen, err
		}
	}
	reached := lang.Dependents(append([]string{anything, e.Options.Root}, changed...), func(path string) []string {
		return g.users[path]
	})
	if slices.ContainsFunc(shared, func(path string) bool { return reached[path] }) {
		return lang.Selection{All: true}, nil
	}
	for _, test := range tests {
		if reached[test.Path] && test.Handle == "" {
			chosen.Files = append(chosen.Files, test.Path)
		}
	}
	return chosen, nil
}

// isShared leaves out Vite's settings where no test lies below them, as in an example.
func isShared(root, path string, tests []lang.Test) bool {
	below := func(test lang.Test) bool { return text.Within(filepath.Dir(path), test.Path) }
	return sharedSource.MatchString("/"+filepath.ToSlash(text.Relative(root, path))) &&
		(!strings.HasPrefix(filepath.Base(path), "vite.") || slices.ContainsFunc(tests, below))
}

// namedBy returns the files that some words of a runner's settings may be the paths of.
func namedBy(dir string, words ...string) (paths []string) {
	for _, word := range words {
		word = strings.TrimPrefix(word[strings.IndexByte(word, '=')+1:], "<rootDir>")
		if path := fileFor(filepath.Join(dir, word)); strings.Trim(word, "./") != "" && extension.MatchString(path) {
			paths = append(paths, path)
		}
	}
	return paths
}

// read adds what a source uses. Any string in it that leads to a file counts.
func (g graph) read(ctx context.Context, path string, isSettings bool) error {
	code, err := g.ReadMasked(path)
	if err != nil {
		return err
	}
	var used []string
	if computedImport.MatchString(code.Masked) {
		used = append(used, anything)
	}
	for _, at := range stringLiteral.FindAllStringIndex(code.Masked, -1) {
		written := code.Text[at[0]+1 : max(at[0]+1, at[1]-1)]
		if beforeModule.MatchString(code.Masked[max(0, at[0]-lang.MaxSignature):at[0]]) {
			targets, err := g.resolve(ctx, path, code, at[0]+1, written)
			used = append(used, targets...)
			if err != nil {
				return err
			}
		} else if isSettings || strings.HasPrefix(written, ".") || extension.MatchString(written) {
			used = slices.Concat(used, namedBy(filepath.Dir(path), written), namedBy(g.Options.Root, written))
		}
	}
	for _, target := range used {
		g.users[target] = append(g.users[target], path)
	}
	return nil
}

// resolve returns what the import of a module stands for, which is nothing for a library.
func (g graph) resolve(ctx context.Context, path string, code generic.MaskedDocument, offset int, module string) ([]string, error) {
	dir := filepath.Dir(path)
	module, _, _ = strings.Cut(module, "?")
	name := packageName(strings.TrimPrefix(module, "node:"))
	switch {
	case strings.Contains(module, "${") || slices.Contains(launchers, name):
		return []string{anything}, nil
	case strings.HasPrefix(module, "."):
		// A runner chooses among files of the same name by its own order.
		targets := []string{g.standIn(fileFor(filepath.Join(dir, module)))}
		for suffix := range languageIDs {
			targets = append(targets, extension.ReplaceAllString(filepath.Join(dir, module), "")+suffix)
		}
		return targets, nil
	case strings.HasPrefix(module, "node:"):
		return nil, nil
	}
	key := [2]string{dir, module}
	if targets, known := g.resolved[key]; known {
		return targets, nil
	}
	locations, err := g.Definition(ctx, path, code, offset)
	if err != nil {
		return nil, err
	}
	var targets []string
	for _, location := range locations {
		if target, _ := text.PathOf(location.URI); target != path && text.Within(g.Options.Root, target) && !nodejs.IsInstalled(target) {
			targets = append(targets, g.standIn(target))
		}
	}
	if own := g.packages[name]; own != "" && name != "" && (targets == nil || targets[0] == anything) {
		targets = []string{own}
	} else if targets == nil && !slices.Contains(builtins, name) && nodejs.FindPackage(dir, name) == "" {
		targets = []string{anything} // It is an alias that only the runner knows.
	}
	g.resolved[key] = targets
	return targets, nil
}

// standIn returns a file itself, or anything for one whose own imports are not known.
func (g graph) standIn(path string) string {
	opaque := append([]string{"", ".vue", ".svelte", ".mdx"}, otherComponents...)
	if slices.Contains(opaque, filepath.Ext(path)) || strings.Contains(filepath.Base(path), ".d.") || g.Setup.Generated(path) != "" {
		return anything
	}
	return path
}
