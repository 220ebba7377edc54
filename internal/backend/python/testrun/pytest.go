package testrun

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/pelletier/go-toml/v2"

	"sextant/internal/testfiles"
	"sextant/internal/text"
)

// Settings are those of pytest, each as its words.
type Settings map[string][]string

// A RootDir is a folder from which pytest is run.
type RootDir struct {
	Path string
	// Settings is nil for a project root that has none.
	Settings Settings
}

// settingsFiles are in pytest's order. One that is pytest's alone counts even when it is empty.
var settingsFiles = []struct{ name, section string }{
	{"pytest.toml", "pytest"}, {".pytest.toml", "pytest"}, {"pytest.ini", "pytest"}, {".pytest.ini", "pytest"},
	{"pyproject.toml", "tool.pytest"}, {"tox.ini", "pytest"}, {"setup.cfg", "tool:pytest"},
}

func settingsIn(dir string) Settings {
	for _, file := range settingsFiles {
		document, err := text.ReadFile(filepath.Join(dir, file.name), "")
		if err != nil {
			continue
		}
		read := iniSection
		if filepath.Ext(file.name) == ".toml" {
			read = tomlSection
		}
		found := read(document.Text, file.section)
		if found != nil {
			return found
		}
		if strings.Contains(file.name, "pytest") {
			return Settings{}
		}
	}
	return nil
}

func tomlSection(content, section string) Settings {
	var table map[string]any
	_ = toml.Unmarshal([]byte(content), &table) // pytest reports a malformed one.
	for key := range strings.SplitSeq(section, ".") {
		table, _ = table[key].(map[string]any)
	}
	if inner, ok := table["ini_options"].(map[string]any); ok {
		table = inner
	} else if len(table) == 0 {
		return nil
	}
	found := Settings{}
	for key, value := range table {
		list, isList := value.([]any)
		if !isList {
			found[key] = splitWords(fmt.Sprint(value))
		}
		for _, entry := range list {
			found[key] = append(found[key], fmt.Sprint(entry))
		}
	}
	return found
}

var iniEntry = regexp.MustCompile(`^(\w+)\s*[=:](.*)`)

func iniSection(content, section string) (found Settings) {
	inside, key := false, ""
	for line := range strings.Lines(content) {
		trimmed := strings.TrimSpace(line)
		switch {
		case strings.HasPrefix(line, "["):
			inside = strings.HasPrefix(line, "["+section+"]")
			if inside {
				found = Settings{}
			}
		case inside && !strings.HasPrefix(trimmed, "#") && !strings.HasPrefix(trimmed, ";"):
			entry := iniEntry.FindStringSubmatch(line)
			if entry != nil {
				key, line = entry[1], entry[2]
			}
			found[key] = append(found[key], splitWords(line)...)
		}
	}
	return found
}

func (s Settings) getOr(key string, fallback ...string) []string {
	if s[key] != nil {
		return s[key]
	}
	return fallback
}

// MatchesName reports whether a name matches a setting of prefixes and patterns.
func (s Settings) MatchesName(key, fallback, name string) bool {
	return slices.ContainsFunc(s.getOr(key, fallback), func(pattern string) bool {
		return strings.HasPrefix(name, pattern) || fnmatch(pattern, name)
	})
}

// HasOption reports whether an option in addopts contains a word.
func (s Settings) HasOption(word string) bool {
	return slices.ContainsFunc(s["addopts"], func(option string) bool { return strings.Contains(option, word) })
}

// Collects reports whether pytest looks for tests in a file of that name.
func (s Settings) Collects(path string) bool {
	matches := func(pattern string) bool {
		if pattern = filepath.ToSlash(pattern); strings.Contains(pattern, "/") {
			return fnmatch("*/"+pattern, filepath.ToSlash(path))
		}
		return fnmatch(pattern, filepath.Base(path))
	}
	return filepath.Ext(path) == ".py" && slices.ContainsFunc(s.getOr("python_files", "test_*.py", "*_test.py"), matches)
}

// RootDirs finds the nearest folder with settings around each file, and caches it. It is not safe for concurrent use.
type RootDirs struct {
	root  string
	known map[string]RootDir
}

// NewRootDirs returns an empty cache for the project at root.
func NewRootDirs(root string) RootDirs { return RootDirs{root, map[string]RootDir{}} }

// Of returns the root directory of a file.
func (r RootDirs) Of(path string) RootDir { return r.nearest(filepath.Dir(path)) }

func (r RootDirs) nearest(dir string) RootDir {
	found, known := r.known[dir]
	if !known {
		found = RootDir{dir, settingsIn(dir)}
		if found.Settings == nil && dir != r.root && text.Within(r.root, dir) {
			found = r.nearest(filepath.Dir(dir))
		}
		r.known[dir] = found
	}
	return found
}

// IsTest reports whether pytest collects a file.
func (r RootDirs) IsTest(path string) bool { return r.Of(path).Settings.Collects(path) }

// Verdict says what the settings decide about a file when pytest is run with no arguments.
func (r RootDirs) Verdict(path string) testfiles.Verdict {
	root := r.Of(path)
	inTestPaths := root.Settings["testpaths"] == nil || slices.ContainsFunc(root.Settings["testpaths"], func(pattern string) bool {
		pattern = filepath.ToSlash(filepath.Clean(pattern))
		relative := text.Relative(root.Path, path)
		return pattern == "." || doublestar.MatchUnvalidated(pattern, relative) || doublestar.MatchUnvalidated(pattern+"/**", relative)
	})
	switch {
	case filepath.Base(path) == "conftest.py" || inTestPaths && root.Settings.Collects(path):
		return testfiles.Collected
	case !inTestPaths || root.Settings["python_files"] != nil:
		return testfiles.NotCollected
	default:
		return testfiles.Undecided
	}
}

// inFullRun returns the folder from which a run of everything would reach a file. Settings at the root apply
// to the whole project.
func (r RootDirs) inFullRun(path string) string {
	if r.nearest(r.root).Settings != nil {
		return r.root
	}
	return r.Of(path).Path
}
