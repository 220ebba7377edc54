package python

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"sextant/internal/backend/generic"
	"sextant/internal/git"
	"sextant/internal/text"
)

// Most projects name mypy's files on its command line, and not in its settings. So that line is looked for.

// scriptGlobs are the files in which projects run their checks.
var scriptGlobs = []string{
	"Makefile", "justfile", "Justfile", "tox.ini", "noxfile.py", "pyproject.toml", "setup.cfg", "Taskfile.y*ml",
	"scripts/*", ".github/workflows/*.y*ml", ".gitlab-ci.yml", ".pre-commit-config.yaml",
}

// maxScriptSize leaves out the data that a folder of scripts may hold.
const maxScriptSize = 1 << 20

func scriptsIn(dir string) []string {
	var scripts []string
	for _, glob := range scriptGlobs {
		names, _ := fs.Glob(os.DirFS(dir), glob) // The globs are well formed.
		for _, name := range names {
			path := filepath.Join(dir, name)
			if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && info.Size() < maxScriptSize {
				scripts = append(scripts, path)
			}
		}
	}
	return scripts
}

// mypyArguments takes the targets from the settings, else from the project's scripts, and else from its packages.
func mypyArguments(e *engine, dir string, settings table, scripts []string) []string {
	if settings["files"] != nil || settings["packages"] != nil || settings["modules"] != nil {
		return nil
	}
	for _, script := range scripts {
		if flags, targets := findMypyCommand(dir, readText(script)); targets != nil {
			return append(flags, targets...)
		}
	}
	return defaultTargets(e, dir)
}

var (
	// mypyCommand matches the arguments of a command in a shell script, or in a list of strings.
	mypyCommand   = regexp.MustCompile(`(?m)^[^#\n]*?(?:^|[\s/}"'@])mypy["']?,?[ \t]([^;&|#\n]*)`)
	scriptWord    = regexp.MustCompile(`\{posargs:?|[^\s"',\[\](){}]+`)
	scriptVarUse  = regexp.MustCompile(`\$[({]?(\w+)[)}]?`)
	installsTools = regexp.MustCompile(`\b(?:install|add|deps|dependencies)\b`)
	// checkFlag matches the flags that change what is reported, have no value, and neither write nor install.
	checkFlag = regexp.MustCompile(
		`^--(?:strict[a-z-]*|ignore-missing-imports|(?:dis)?allow-[a-z-]+|(?:no-)?(?:warn|implicit|strict)-[a-z-]+|` +
			`check-untyped-defs|explicit-package-bases|(?:no-)?namespace-packages|(?:follow-imports|python-version)=[\w.]+)$`,
	)
)

// findMypyCommand returns the arguments of a script's mypy commands that name a file or a package, as far as one run can
// stand for them.
func findMypyCommand(dir, script string) (flags, targets []string) {
	script = strings.NewReplacer("\\\r\n", " ", "\\\n", " ").Replace(script)
	for _, command := range mypyCommand.FindAllStringSubmatch(script, -1) {
		if installsTools.MatchString(strings.TrimSuffix(command[0], command[1])) {
			continue
		}
		expanded := scriptVarUse.ReplaceAllStringFunc(command[1], func(use string) string {
			return scriptVariable(script, scriptVarUse.FindStringSubmatch(use)[1])
		})
		ownFlags, ownTargets := splitMypyArguments(dir, scriptWord.FindAllString(expanded, -1))
		// mypy takes paths or packages, but not both, and one run has one set of flags.
		canJoin := slices.Equal(flags, ownFlags) && !slices.ContainsFunc(slices.Concat(targets, ownTargets), isFlag)
		if targets == nil {
			flags, targets = ownFlags, ownTargets
		} else if canJoin {
			targets = append(targets, generic.Difference(ownTargets, targets)...)
		}
	}
	return flags, targets
}

func isFlag(word string) bool {
	return strings.HasPrefix(word, "-")
}

// scriptVariable returns what a shell script or a Makefile assigns to a variable, or "".
func scriptVariable(script, name string) string {
	assignment := regexp.MustCompile(`(?m)^\s*(?:export\s+)?` + name + `[ \t]*[:?]?=(.*)`)
	if found := assignment.FindStringSubmatch(script); found != nil {
		return found[1]
	}
	return ""
}

func splitMypyArguments(dir string, words []string) (flags, targets []string) {
	for i, word := range words {
		previous := words[max(i-1, 0)]
		switch {
		case checkFlag.MatchString(word):
			flags = append(flags, word)
		case isFlag(word):
		case slices.Contains([]string{"-p", "--package", "-m", "--module"}, previous):
			targets = append(targets, previous, word)
		case previous == "--exclude" || previous == "--python-version" || previous == "--follow-imports":
			flags = append(flags, previous+"="+word)
		case strings.HasSuffix(previous, "-dir") || strings.HasSuffix(previous, "-report") || strings.HasPrefix(previous, "--config"):
		default:
			targets = append(targets, sourcesMatching(dir, word)...)
		}
	}
	return flags, targets
}

// sourcesMatching returns the folders and the sources that a word of a command names.
func sourcesMatching(dir, glob string) []string {
	names, _ := fs.Glob(os.DirFS(dir), filepath.ToSlash(filepath.Clean(glob))) // Other words name nothing.
	var paths []string
	for _, name := range names {
		path := filepath.Join(dir, name)
		if info, err := os.Stat(path); err == nil && (info.IsDir() || isSource(path)) {
			paths = append(paths, path)
		}
	}
	return paths
}

// unchecked are the folders of a project that hold neither its packages nor its program.
var unchecked = []string{"doc", "docs", "example", "examples", "benchmarks", "scripts", "tools", "build"}

// defaultTargets returns the top-level packages and modules of the project in a folder, without its tests.
func defaultTargets(e *engine, dir string) []string {
	roots := append([]string{dir}, e.importRoots...)
	ignores := git.NewIgnores(e.Options.Folders())
	var targets []string
	for _, path := range e.Sources() {
		root := innermost(roots, path)
		if !text.Within(dir, path) || e.IsTest(path) || ignores.Match(path, false) || root != dir && isProject(root) {
			continue
		}
		head, _, _ := strings.Cut(filepath.ToSlash(text.Relative(root, path)), "/")
		target := filepath.Join(root, head)
		isWanted := isWord(stemOf(head)) && !slices.Contains(scripts, stemOf(head)) && !slices.Contains(unchecked, head)
		if isWanted && !slices.Contains(targets, target) {
			targets = append(targets, target)
		}
	}
	return targets
}
