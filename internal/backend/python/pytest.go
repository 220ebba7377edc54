package python

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/pelletier/go-toml/v2"

	"sextant/internal/backend/generic"
	"sextant/internal/text"
)

// settings are those of pytest, each as its words.
type settings map[string][]string

// A home is a folder from which pytest is run.
type home struct {
	dir string
	// settings is nil for a root that has none.
	settings settings
}

// settingsFiles are in pytest's order. One that is pytest's alone counts even when it is empty.
var settingsFiles = []struct{ name, section string }{
	{"pytest.toml", "pytest"}, {".pytest.toml", "pytest"}, {"pytest.ini", "pytest"}, {".pytest.ini", "pytest"},
	{"pyproject.toml", "tool.pytest"}, {"tox.ini", "pytest"}, {"setup.cfg", "tool:pytest"},
}

func settingsIn(dir string) settings {
	for _, file := range settingsFiles {
		document, err := text.ReadFile(filepath.Join(dir, file.name), "")
		if err != nil {
			continue
		}
		read := iniSection
		if filepath.Ext(file.name) == ".toml" {
			read = tomlSection
		}
		if found := read(document.Text, file.section); found != nil {
			return found
		} else if strings.Contains(file.name, "pytest") {
			return settings{}
		}
	}
	return nil
}

func tomlSection(content, section string) settings {
	var table map[string]any
	_ = toml.Unmarshal([]byte(content), &table) // pytest reports a malformed one.
	for key := range strings.SplitSeq(section, ".") {
		table, _ = table[key].(map[string]any)
	}
	if inner, found := table["ini_options"].(map[string]any); found {
		table = inner
	} else if table == nil {
		return nil
	}
	found := settings{}
	for key, value := range table {
		list, isList := value.([]any)
		if !isList {
			list = []any{value}
		}
		for _, entry := range list {
			found[key] = append(found[key], strings.Fields(fmt.Sprint(entry))...)
		}
	}
	return found
}

var iniEntry = regexp.MustCompile(`^(\w+)\s*[=:](.*)`)

func iniSection(content, section string) (found settings) {
	inside, key := false, ""
	for line := range strings.Lines(content) {
		switch trimmed := strings.TrimSpace(line); {
		case strings.HasPrefix(line, "["):
			inside = strings.HasPrefix(line, "["+section+"]")
			if inside {
				found = settings{}
			}
		case inside && !strings.HasPrefix(trimmed, "#") && !strings.HasPrefix(trimmed, ";"):
			if entry := iniEntry.FindStringSubmatch(line); entry != nil {
				key, line = entry[1], entry[2]
			}
			found[key] = append(found[key], strings.Fields(line)...)
		}
	}
	return found
}

func (s settings) or(key string, usual ...string) []string {
	if words := s[key]; words != nil {
		return words
	}
	return usual
}

// names reports whether a name fits a setting of prefixes and patterns.
func (s settings) names(key, usual, name string) bool {
	return slices.ContainsFunc(s.or(key, usual), func(pattern string) bool {
		fits, _ := filepath.Match(pattern, name) // A malformed one fits nothing.
		return fits || strings.HasPrefix(name, pattern)
	})
}

func (s settings) mention(word string) bool {
	return slices.ContainsFunc(s["addopts"], func(option string) bool { return strings.Contains(option, word) })
}

// collects reports whether pytest looks for tests in a file of that name.
func (s settings) collects(path string) bool {
	parts := strings.Split(filepath.ToSlash(path), "/")
	return filepath.Ext(path) == ".py" &&
		slices.ContainsFunc(s.or("python_files", "test_*.py", "*_test.py"), func(pattern string) bool {
			fits, _ := filepath.Match(filepath.FromSlash(pattern), filepath.Join(parts[max(len(parts)-1-strings.Count(pattern, "/"), 0):]...))
			return fits
		})
}

// homes finds the nearest folder with settings around each file, and remembers it.
type homes struct {
	root  string
	known map[string]home
}

func (e *engine) homes() homes { return homes{e.Options.Root, map[string]home{}} }

func (h homes) of(path string) home { return h.around(filepath.Dir(path)) }

func (h homes) around(dir string) home {
	found, known := h.known[dir]
	if !known {
		found = (home{dir, settingsIn(dir)})
		if found.settings == nil && dir != h.root && text.Within(h.root, dir) {
			found = h.around(filepath.Dir(dir))
		}
		h.known[dir] = found
	}
	return found
}

func (h homes) isTest(path string) bool { return h.of(path).settings.collects(path) }

// collectedByPytest returns an isTest that is safe for concurrent use.
func (e *engine) collectedByPytest(*generic.Engine) func(path string) bool {
	var mu sync.Mutex
	homes := e.homes()
	return func(path string) bool {
		mu.Lock()
		defer mu.Unlock()
		return homes.isTest(path)
	}
}

// inFullRun returns the folder from which a run of everything would reach a file. Settings at the root speak for the whole project.
func (h homes) inFullRun(path string) string {
	if h.around(h.root).settings != nil {
		return h.root
	}
	return h.of(path).dir
}
