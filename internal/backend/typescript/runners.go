package typescript

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"sextant/internal/text"
)

// The test runners, by the names of their packages.
const (
	vitest = "vitest"
	jest   = "jest"
)

// A manifest is a package.json.
type manifest struct {
	Name, Version                 string
	Scripts                       map[string]string
	Dependencies, DevDependencies map[string]any
	Jest                          any
}

func manifestIn(dir string) (m manifest) {
	if document, err := text.ReadFile(filepath.Join(dir, "package.json"), ""); err == nil {
		_ = json.Unmarshal([]byte(document.Text), &m) // A malformed one is reported elsewhere.
	}
	return m
}

// installed returns the folder of a package as Node finds it from a folder, or "".
func installed(dir, name string) string {
	for child := ""; dir != child; dir, child = filepath.Dir(dir), dir {
		if found := filepath.Join(dir, "node_modules", name); text.Exists(filepath.Join(found, "package.json")) {
			return found
		}
	}
	return ""
}

// A runner is Vitest or Jest, as one folder sets it up.
type runner struct {
	name, dir string
	// configured is false if the folder only depends on it.
	configured bool
	// These come from the package's script.
	args, nodeArgs, env []string
}

// runners finds those of a project, and remembers them by folder.
type runners struct {
	root  string
	byDir map[string]*runner
}

func newRunners(root string) runners { return runners{root, map[string]*runner{}} }

// of returns the nearest runner that is configured above a file, or else the nearest that is depended on, or nil.
func (rs runners) of(path string) (nearest *runner) {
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

func (rs runners) in(dir string) *runner {
	if _, known := rs.byDir[dir]; !known {
		rs.byDir[dir] = runnerIn(dir)
	}
	return rs.byDir[dir]
}

var runnerConfig = regexp.MustCompile(`^(vitest|jest)\.(config|workspace)\.\w+$`)

func runnerIn(dir string) *runner {
	m := manifestIn(dir)
	for _, name := range slices.Sorted(maps.Keys(m.Scripts)) {
		if r := scripted(m.Scripts[name]); r != nil && (name == "test" || name == "test:unit") {
			r.dir = dir
			return r
		}
	}
	entries, _ := os.ReadDir(dir) // What cannot be read configures nothing.
	for _, entry := range slices.Backward(entries) {
		if found := runnerConfig.FindStringSubmatch(entry.Name()); found != nil {
			return &runner{name: found[1], dir: dir, configured: true}
		}
	}
	if m.Jest != nil {
		return &runner{name: jest, dir: dir, configured: true}
	}
	for _, name := range []string{vitest, jest} {
		if m.DevDependencies[name] != nil || m.Dependencies[name] != nil {
			return &runner{name: name, dir: dir, configured: name == vitest && slices.ContainsFunc(entries, func(entry os.DirEntry) bool {
				return strings.HasPrefix(entry.Name(), "vite.config.")
			})}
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

// scripted returns the runner that a script starts, or nil.
func scripted(script string) *runner {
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
			switch option, _, hasValue := strings.Cut(words[i], "="); {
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
