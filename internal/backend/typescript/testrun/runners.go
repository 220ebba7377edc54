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
	vitest = "vitest"
	jest   = "jest"
)

// A runner is Vitest or Jest, as one folder sets it up.
type runner struct {
	name, dir string
	// configured is false if the folder only depends on it.
	configured bool
	// These come from the package's script.
	args, nodeArgs, env []string
}

// Runners finds the runners of a project, and caches them by folder. It is not safe for concurrent use.
type Runners struct {
	root  string
	byDir map[string]*runner
}

// NewRunners returns an empty cache for the project at root.
func NewRunners(root string) Runners { return Runners{root, map[string]*runner{}} }

// CanRun reports whether a file is in a package that uses Vitest or Jest.
func (rs Runners) CanRun(path string) bool { return rs.of(path) != nil }

// ScriptArgs returns the options that a folder's test script gives its runner, and whether the folder has a runner.
func (rs Runners) ScriptArgs(dir string) (args []string, ok bool) {
	r := rs.in(dir)
	if r == nil {
		return nil, false
	}
	return r.args, true
}

// of returns the nearest runner that is configured above a file, or else the nearest that is depended on, or nil.
func (rs Runners) of(path string) (nearest *runner) {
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

var runnerConfig = regexp.MustCompile(`^(vitest|jest)\.(config|workspace)\.\w+$`)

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
			return &runner{name: found[1], dir: dir, configured: true}
		}
	}
	if m.Jest != nil {
		return &runner{name: jest, dir: dir, configured: true}
	}
	for _, name := range []string{vitest, jest} {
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
	commandEnd = regexp.MustCompile(`&&|\|\||;`)
	scriptWord = regexp.MustCompile(`(?:"[^"]*"|'[^']*'|\S)+`)
	runnerWord = regexp.MustCompile(`^(?:.*node_modules/.*/)?(vitest|jest)(?:\.m?js)?$`)
	assignment = regexp.MustCompile(`^\w+=[^$]*$`)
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
		if at < 0 {
			continue
		}
		r := &runner{name: runnerWord.FindStringSubmatch(words[at])[1], configured: true}
		for _, word := range words[:at] {
			if assignment.MatchString(word) {
				r.env = append(r.env, word)
			} else if strings.HasPrefix(word, "--experimental-") || word == "--expose-gc" {
				r.nodeArgs = append(r.nodeArgs, word)
			}
		}
		for i := at + 1; i < len(words); i++ {
			option, _, hasValue := strings.Cut(words[i], "=")
			switch {
			case slices.Contains(plainOptions, option), slices.Contains(valuedOptions, option) && hasValue:
				r.args = append(r.args, words[i])
			case slices.Contains(valuedOptions, option) && i+1 < len(words):
				r.args = append(r.args, option, words[i+1])
			}
		}
		return r
	}
	return nil
}
