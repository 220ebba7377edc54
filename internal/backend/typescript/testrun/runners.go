package testrun

import (
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"sextant/internal/backend/typescript/nodejs"
	"sextant/internal/text"
)

// The test runners, by the names of their packages.
const (
	vitest   = "vitest"
	jest     = "jest"
	mocha    = "mocha"
	nodeTest = "node:test"
)

// Supported names them for people.
const Supported = "Vitest, Jest, Mocha and node:test"

// otherFrameworks are the packages of the runners that Sextant knows only by name.
var otherFrameworks = []string{"ava", "jasmine", "karma", "tap", "tape", "uvu", "qunit", "@hapi/lab", "cypress", "@playwright/test"}

// A runner is a test runner, as one folder sets it up.
type runner struct {
	name, dir string
	// configured is false if the folder only depends on it.
	configured bool
	// These come from the package's script.
	args, nodeArgs, env []string
	// specs are the files and patterns that the script gives node:test.
	specs []string
}

// Runners finds the runners of a project, and caches them by folder. It is not safe for concurrent use.
type Runners struct {
	root  string
	byDir map[string]*runner
	// bare runs the files that import node:test where no script does.
	bare *runner
}

// NewRunners returns an empty cache for the project at root.
func NewRunners(root string) Runners {
	return Runners{root, map[string]*runner{}, &runner{name: nodeTest, dir: root}}
}

// CanRun reports whether a file is in a package that uses a supported runner.
func (rs Runners) CanRun(path string) bool { return rs.of(path) != nil }

// IsMocha reports whether a file's runner is Mocha.
func (rs Runners) IsMocha(path string) bool {
	r := rs.ofPackage(path)
	return r != nil && r.name == mocha
}

// OtherFramework names an unsupported runner on which a package around a file depends, or is "".
func (rs Runners) OtherFramework(path string) string {
	for dir := filepath.Dir(path); text.Within(rs.root, dir) && dir != path; dir, path = filepath.Dir(dir), dir {
		names := nodejs.ManifestIn(dir).DependencyNames()
		if at := slices.IndexFunc(otherFrameworks, func(name string) bool { return slices.Contains(names, name) }); at >= 0 {
			return otherFrameworks[at]
		}
	}
	return ""
}

// ScriptArgs returns the options that a folder's test script gives its runner, and whether the folder has a runner.
func (rs Runners) ScriptArgs(dir string) (args []string, ok bool) {
	r := rs.in(dir)
	if r == nil {
		return nil, false
	}
	return r.args, true
}

// of returns the runner of a file, or nil.
func (rs Runners) of(path string) *runner {
	r := rs.ofPackage(path)
	// A test of Mocha's may take its mocks from node:test.
	if (r == nil || r.name == jest || r.name == vitest) && isForNodeTest(path) {
		return rs.bare
	}
	return r
}

// ofPackage returns the nearest runner that is configured above a file, or else the nearest that is depended on, or nil.
func (rs Runners) ofPackage(path string) (nearest *runner) {
	for dir := filepath.Dir(path); text.Within(rs.root, dir) && dir != path; dir, path = filepath.Dir(dir), dir {
		r := rs.in(dir)
		switch {
		case r == nil:
		case r.configured && (nearest == nil || nearest.name == r.name):
			return r
		case nearest == nil:
			nearest = r
		}
	}
	return nearest
}

func (rs Runners) in(dir string) *runner {
	if _, ok := rs.byDir[dir]; !ok {
		rs.byDir[dir] = runnerIn(dir)
	}
	return rs.byDir[dir]
}

var runnerConfig = regexp.MustCompile(`^(?:(vitest|jest)\.(?:config|workspace)|\.(mocha)rc)\.\w+$`)

func runnerIn(dir string) *runner {
	m := nodejs.ManifestIn(dir)
	for _, name := range slices.Sorted(maps.Keys(m.Scripts)) {
		r := runnerOfScript(m.Scripts[name])
		if r != nil && (name == "test" || name == "test:unit") {
			r.dir = dir
			return r
		}
	}
	entries, _ := os.ReadDir(dir) // What cannot be read configures nothing.
	for _, entry := range slices.Backward(entries) {
		found := runnerConfig.FindStringSubmatch(entry.Name())
		if found != nil {
			return &runner{name: found[1] + found[2], dir: dir, configured: true}
		}
	}
	if m.Jest != nil {
		return &runner{name: jest, dir: dir, configured: true}
	}
	for _, name := range []string{vitest, jest, mocha} {
		if m.DevDependencies[name] != nil || m.Dependencies[name] != nil {
			hasViteConfig := slices.ContainsFunc(entries, func(entry os.DirEntry) bool {
				return strings.HasPrefix(entry.Name(), "vite.config.")
			})
			return &runner{name: name, dir: dir, configured: name == vitest && hasViteConfig}
		}
	}
	return nil
}

var (
	commandEnd  = regexp.MustCompile(`&&|\|\||;`)
	scriptWord  = regexp.MustCompile(`(?:"[^"]*"|'[^']*'|\S)+`)
	runnerWord  = regexp.MustCompile(`^(?:.*node_modules/.*/)?_?(vitest|jest|mocha)(?:\.m?js)?$`)
	redirection = regexp.MustCompile(`^\d?[|<>]`)
	assignment  = regexp.MustCompile(`^\w+=[^$]*$`)
	// The options of a script that say how tests are found and loaded, with a value and without.
	valuedOptions = []string{"--config", "-c", "--root", "--rootDir", "--dir", "--env", "--environment", "--project"}
	plainOptions  = []string{"--globals", "--dom", "--runInBand", "-i", "--no-file-parallelism", "--forceExit"}
)

// runnerOfScript returns the runner that a script starts, or nil.
func runnerOfScript(script string) *runner {
	for _, command := range commandEnd.Split(script, -1) {
		words := scriptWord.FindAllString(command, -1)
		for i, word := range words {
			words[i] = strings.NewReplacer(`"`, "", "'", "").Replace(word)
		}
		at := slices.IndexFunc(words, runnerWord.MatchString)
		r := &runner{name: nodeTest, configured: true}
		if at >= 0 {
			r.name = runnerWord.FindStringSubmatch(words[at])[1]
		} else if slices.Contains(words, "--test") {
			at = slices.IndexFunc(words, func(word string) bool { return word == "node" || word == "tsx" })
		}
		if at < 0 {
			continue
		}
		for _, word := range words[:at] {
			if assignment.MatchString(word) {
				r.env = append(r.env, word)
			} else if strings.HasPrefix(word, "--experimental-") || word == "--expose-gc" {
				r.nodeArgs = append(r.nodeArgs, word)
			}
		}
		if words[at] == "tsx" {
			r.args = []string{"--import=tsx"}
		}
		r.takeWords(words[at+1:])
		return r
	}
	return nil
}

// takeWords keeps what matters of the words that follow a runner in a script.
func (r *runner) takeWords(words []string) {
	if end := slices.IndexFunc(words, redirection.MatchString); end >= 0 {
		words = words[:end]
	}
	switch r.name {
	case nodeTest:
		r.takeNodeWords(words)
	case mocha:
		r.args = slices.DeleteFunc(words, func(word string) bool { return strings.HasPrefix(word, "--inspect") })
	default:
		for i, word := range words {
			option, _, hasValue := strings.Cut(word, "=")
			switch {
			case slices.Contains(plainOptions, option), slices.Contains(valuedOptions, option) && hasValue:
				r.args = append(r.args, word)
			case slices.Contains(valuedOptions, option) && i+1 < len(words):
				r.args = append(r.args, option, words[i+1])
			}
		}
	}
}
