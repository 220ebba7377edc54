package python

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"sextant/internal/backend/generic"
	"sextant/internal/text"
)

// Most projects name a checker's files on its command line, and not in its settings. So that line is looked for.

// scriptGlobs are the files in which projects run their checks.
var scriptGlobs = []string{
	"Makefile", "justfile", "Justfile", "tox.ini", "tox.toml", "noxfile.py", "pyproject.toml", "setup.cfg", "Taskfile.y*ml",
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

// An invocation is how a project's scripts run a checker.
type invocation struct {
	// flags are those of checkFlag. targets are absolute paths, or mypy's -p and -m with their names.
	flags, targets []string
	// isOtherUse is set if the program is run, but never to check the code.
	isOtherUse bool
}

// names reports whether a file is among the targets, or below one.
func (run invocation) names(path string) bool {
	return slices.ContainsFunc(run.targets, func(target string) bool { return text.Within(target, path) })
}

// findInvocation takes the first script that gives a program a target. program is a pattern.
func findInvocation(dir string, scripts []string, program string) invocation {
	var others invocation
	for _, script := range scripts {
		content := readText(script)
		if !checkerName.MatchString(content) {
			continue
		}
		found := invocationIn(dir, content, program)
		if found.targets != nil {
			return found
		}
		others.isOtherUse = others.isOtherUse || found.isOtherUse
	}
	return others
}

var (
	checkerName   = regexp.MustCompile(`mypy|pyright|\bty\b`)
	scriptWord    = regexp.MustCompile(`\{posargs:?|[^\s"',\[\](){}]+`)
	scriptVarUse  = regexp.MustCompile(`\$[({]?(\w+)[)}]?`)
	installsTools = regexp.MustCompile(`\b(?:install|add|deps|dependencies)\b`)
	// checkFlag matches the flags that change what is reported, have no value, and neither write nor install.
	checkFlag = regexp.MustCompile(
		`^--(?:strict[a-z-]*|ignore-missing-imports|(?:dis)?allow-[a-z-]+|(?:no-)?(?:warn|implicit|strict)-[a-z-]+|` +
			`check-untyped-defs|explicit-package-bases|(?:no-)?namespace-packages|(?:follow-imports|python-version)=[\w.]+|` +
			`warnings|error-on-warning|exit-zero-on-warning)$`,
	)
)

// invocationIn joins a script's commands, as far as one run can stand for them. They may be lines of a shell, or
// lists of strings.
func invocationIn(dir, script, program string) invocation {
	command := regexp.MustCompile(`(?m)^([^#\n]*?(?:^|[\s/}"'@]))` + program + `(?:["']?,?[ \t]([^;&|#\n]*)|["']\s*[\])]|\r?$)`)
	script = strings.NewReplacer("\\\r\n", " ", "\\\n", " ").Replace(script)
	var all invocation
	checks := false
	for _, found := range command.FindAllStringSubmatch(script, -1) {
		if installsTools.MatchString(found[1]) {
			continue
		}
		if strings.Contains(found[2], "--verifytypes") {
			all.isOtherUse = true
			continue
		}
		checks = checks || runsCommand.MatchString(found[1])
		expanded := scriptVarUse.ReplaceAllStringFunc(found[2], func(use string) string {
			return scriptVariable(script, scriptVarUse.FindStringSubmatch(use)[1])
		})
		flags, targets := splitArguments(dir, scriptWord.FindAllString(expanded, -1))
		// mypy takes paths or packages, but not both.
		canJoin := slices.Equal(all.flags, flags) && !slices.ContainsFunc(slices.Concat(all.targets, targets), isFlag)
		if all.targets == nil {
			all.flags = flags
			all.targets = targets
		} else if canJoin {
			all.targets = append(all.targets, generic.Difference(targets, all.targets)...)
		}
	}
	all.isOtherUse = all.isOtherUse && !checks && all.targets == nil
	return all
}

// runsCommand matches what stands before a command that is run, and not before an item in a list of dependencies.
var runsCommand = regexp.MustCompile(`(?:\[\s*["']|\brun\b.*|^\t.*)$`)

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

func splitArguments(dir string, words []string) (flags, targets []string) {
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
