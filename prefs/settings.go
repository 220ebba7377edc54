// Package prefs reads, checks, saves and watches settings.json. The file belongs to the user: a save changes only the
// values that differ, and an invalid file is reported and left alone.
package prefs

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"
)

// The ports that the server may use.
const (
	MinPort = 1024
	MaxPort = 65535
)

const (
	currentVersion = 1
	// assumedMemory stands in where the system does not say how much it has.
	assumedMemory = 8 << 30
)

// Settings is the content of the file. Paths are as the user typed them; pass
// them through [Expand] before use.
type Settings struct {
	Version             int               `json:"version"`
	Enabled             bool              `json:"enabled"`
	Port                int               `json:"port"`
	NoticeAccepted      bool              `json:"noticeAccepted"`
	TrustedFolders      []string          `json:"trustedFolders"`
	Projects            []string          `json:"projects"`
	PinnedProjects      []string          `json:"pinnedProjects"`
	Toolsets            []string          `json:"toolsets"`
	Tools               map[string]bool   `json:"tools"`
	Profile             string            `json:"profile"`
	Format              string            `json:"format"`
	CallTimeoutSeconds  int               `json:"callTimeoutSeconds"`
	InstallEngines      bool              `json:"installEngines"`
	EnginePaths         map[string]string `json:"enginePaths"`
	LanguageEngines     map[string]string `json:"languageEngines"`
	LanguageServers     []json.RawMessage `json:"languageServers"`
	DormantAfterMinutes int               `json:"dormantAfterMinutes"`
	CloseAfterMinutes   int               `json:"closeAfterMinutes"`
	MinimumActive       int               `json:"minimumActive"`
	MemoryBudgetMB      int               `json:"memoryBudgetMB"`
	HistorySize         int               `json:"historySize"`
	ReadOnly            bool              `json:"readOnly"`
	Theme               string            `json:"theme"`
}

// Defaults returns the settings of an empty file.
func Defaults() Settings {
	return Settings{
		Version:             currentVersion,
		Port:                8642,
		TrustedFolders:      []string{},
		Projects:            []string{},
		PinnedProjects:      []string{},
		Toolsets:            []string{"code", "edit", "test", "debug"},
		Tools:               map[string]bool{},
		Profile:             "native",
		Format:              "json",
		CallTimeoutSeconds:  30,
		InstallEngines:      true,
		EnginePaths:         map[string]string{},
		LanguageEngines:     map[string]string{},
		LanguageServers:     []json.RawMessage{},
		DormantAfterMinutes: 10,
		CloseAfterMinutes:   60,
		MemoryBudgetMB:      int(machineMemory() / 4 >> 20),
		HistorySize:         100,
		Theme:               "system",
	}
}

// Clone returns a copy that can be changed without changing s.
func (s Settings) Clone() Settings {
	s.TrustedFolders = slices.Clone(s.TrustedFolders)
	s.Projects = slices.Clone(s.Projects)
	s.PinnedProjects = slices.Clone(s.PinnedProjects)
	s.Toolsets = slices.Clone(s.Toolsets)
	s.Tools = maps.Clone(s.Tools)
	s.EnginePaths = maps.Clone(s.EnginePaths)
	s.LanguageEngines = maps.Clone(s.LanguageEngines)
	s.LanguageServers = slices.Clone(s.LanguageServers)
	return s
}

// Expand replaces a leading ~ with the home folder and cleans the path.
func Expand(path string) string {
	if path == "~" || strings.HasPrefix(path, "~/") || strings.HasPrefix(path, "~"+string(filepath.Separator)) {
		if home, err := os.UserHomeDir(); err == nil {
			return filepath.Join(home, path[1:])
		}
	}
	if path == "" {
		return ""
	}
	return filepath.Clean(path)
}

// Abbreviate is the reverse of [Expand], for showing a path. Windows users do
// not write ~, so there it changes nothing.
func Abbreviate(path string) string {
	if rest, inHome := strings.CutPrefix(path, Expand("~")+"/"); inHome && filepath.Separator == '/' {
		return "~/" + rest
	}
	return path
}

// key ties a name in the file to its field and its rules.
type key struct {
	name string
	// field points into a Settings.
	field any
	// shape completes "must be" for a value of the wrong type.
	shape string
	// check judges the field's current value. It is nil where any value will do.
	check func() error
}

// keys lists every key in the order in which a save adds them.
func (s *Settings) keys() []key {
	const aYearInMinutes = 365 * 24 * 60
	return []key{
		{"version", &s.Version, "a whole number, without quotes", s.checkVersion},
		switchKey("enabled", &s.Enabled),
		numberKey("port", &s.Port, MinPort, MaxPort),
		switchKey("noticeAccepted", &s.NoticeAccepted),
		foldersKey("trustedFolders", &s.TrustedFolders),
		foldersKey("projects", &s.Projects),
		foldersKey("pinnedProjects", &s.PinnedProjects),
		{"toolsets", &s.Toolsets, `a list of names, such as ["code"]`, nil},
		{"tools", &s.Tools, `an object that maps a tool's name to true or false`, nil},
		choiceKey("profile", &s.Profile, "native", "eclipse"),
		choiceKey("format", &s.Format, "json", "toon", "text"),
		numberKey("callTimeoutSeconds", &s.CallTimeoutSeconds, 1, 24*60*60),
		switchKey("installEngines", &s.InstallEngines),
		{"enginePaths", &s.EnginePaths, `an object that maps an engine's name to a path`, nil},
		{"languageEngines", &s.LanguageEngines, `an object that maps a language to an engine, such as {"python": "pyright"}`, nil},
		{"languageServers", &s.LanguageServers, `a list, such as [{"name": "scala"}]`, s.checkServers},
		numberKey("dormantAfterMinutes", &s.DormantAfterMinutes, 0, aYearInMinutes),
		numberKey("closeAfterMinutes", &s.CloseAfterMinutes, 0, aYearInMinutes),
		numberKey("minimumActive", &s.MinimumActive, 0, 1000),
		numberKey("memoryBudgetMB", &s.MemoryBudgetMB, 0, 1<<30),
		numberKey("historySize", &s.HistorySize, 0, 100_000),
		switchKey("readOnly", &s.ReadOnly),
		choiceKey("theme", &s.Theme, "system", "light", "dark"),
	}
}

func switchKey(name string, field *bool) key {
	return key{name, field, "true or false, without quotes", nil}
}

func numberKey(name string, field *int, lowest, highest int) key {
	return key{name, field, "a whole number, without quotes", func() error {
		if *field < lowest || *field > highest {
			return fmt.Errorf("must be from %d to %d, not %d", lowest, highest, *field)
		}
		return nil
	}}
}

func choiceKey(name string, field *string, choices ...string) key {
	shape := `"` + strings.Join(choices, `" or "`) + `"`
	return key{name, field, shape, func() error {
		if !slices.Contains(choices, *field) {
			return fmt.Errorf("must be %s, not %q", shape, *field)
		}
		return nil
	}}
}

func foldersKey(name string, field *[]string) key {
	return key{name, field, `a list of folders, such as ["~/code"]`, func() error {
		for _, path := range *field {
			if err := checkPath(path); err != nil {
				return err
			}
		}
		return nil
	}}
}

func (s *Settings) checkVersion() error {
	if s.Version != currentVersion {
		return fmt.Errorf("is %d, and this Sextant reads version %d only", s.Version, currentVersion)
	}
	return nil
}

// checkPath refuses a relative path, whose meaning would depend on where
// Sextant was started.
func checkPath(path string) error {
	switch {
	case path == "":
		return errors.New("contains an empty path")
	case strings.ContainsFunc(path, unicode.IsControl):
		// In JSON, "C:\temp\new" is valid and holds a tab and a line break.
		return fmt.Errorf(`contains %q, which has a control character; write each backslash as \\`, path)
	case !filepath.IsAbs(Expand(path)):
		return fmt.Errorf("contains %q, which is not a full path; start it at the root or with ~/", path)
	}
	return nil
}
