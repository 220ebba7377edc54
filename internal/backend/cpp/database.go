package cpp

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"sextant/internal/lang"
	"sextant/internal/text"
)

// A command is one entry of a compilation database.
type command struct {
	Directory string   `json:"directory"`
	File      string   `json:"file"`
	Command   string   `json:"command,omitempty"`
	Arguments []string `json:"arguments,omitempty"`
}

// A database is all those of a project, as one.
type database struct {
	commands []command
	// listed holds the files that have a command, and forced the base names that flags include.
	listed, forced map[string]bool
	// hasFlags is set where a compile_flags.txt stands in for it.
	hasFlags bool
	broken   []lang.Problem
	// folders are where the databases are, and where their first commands run.
	folders []string
}

// readDatabase finds them in any folder, where clangd would look only above a file and
// in build. For a file that several list, the one nearest the root wins.
func readDatabase(startOptions lang.StartOptions) database {
	d := database{listed: map[string]bool{}, forced: map[string]bool{}}
	var paths []string
	for _, file := range startOptions.Files {
		if name := filepath.Base(file.Path); name == databaseName {
			paths = append(paths, file.Path)
		} else if name == flagsName {
			flags, err := os.ReadFile(file.Path)
			d.hasFlags = d.hasFlags || err == nil
			d.noteForced(string(flags))
		}
	}
	// It is often a link to a build folder outside the project, which the tracker leaves out.
	if top := filepath.Join(startOptions.Root, databaseName); text.Exists(top) && !slices.Contains(paths, top) {
		paths = append(paths, top)
	}
	slices.Sort(paths)
	slices.SortStableFunc(paths, func(a, b string) int { return len(a) - len(b) })
	for _, path := range paths {
		var commands []command
		content, err := os.ReadFile(path)
		if err == nil {
			err = json.Unmarshal(content, &commands)
		}
		if err != nil {
			d.broken = append(d.broken, lang.Problem{
				Path:    path,
				At:      text.Position{Line: 1, Column: 1},
				Code:    "settings",
				Message: "it is not a compilation database: " + err.Error(),
			})
			continue
		}
		dir := filepath.Dir(text.Canonical(path))
		d.folders = append(d.folders, dir)
		if len(commands) > 0 {
			d.folders = append(d.folders, absolute(dir, commands[0].Directory))
		}
		for _, c := range commands {
			c.Directory = absolute(dir, c.Directory)
			c.File = absolute(c.Directory, c.File)
			if !d.listed[c.File] {
				d.commands, d.listed[c.File] = append(d.commands, c), true
				d.noteForced(c.Command + " " + strings.Join(c.Arguments, " "))
			}
		}
	}
	return d
}

func absolute(dir, path string) string {
	if !filepath.IsAbs(path) {
		path = filepath.Join(dir, path)
	}
	return text.Canonical(path)
}

func writeDatabase(dir string, commands []command) error {
	content, err := json.Marshal(commands)
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, databaseName), content, 0o600)
}

// buildFolder returns the CMake or Meson build folder that holds a file, or "".
func buildFolder(root, path string) string {
	for dir := filepath.Dir(path); dir != root && text.Within(root, dir); dir = filepath.Dir(dir) {
		if text.Exists(filepath.Join(dir, "CMakeCache.txt")) && !text.Exists(filepath.Join(dir, "CMakeLists.txt")) ||
			text.Exists(filepath.Join(dir, "meson-info")) {
			return dir
		}
	}
	return ""
}

// forced matches a flag that includes a file in a unit that does not name it.
var forced = regexp.MustCompile(`(?:^|[\s"])(?:--?include|-imacros|[-/]FI)[\s="]*([^\s"]+)`)

func (d *database) noteForced(flags string) {
	for _, match := range forced.FindAllStringSubmatch(flags, -1) {
		d.forced[baseName(match[1])] = true
	}
}

// forces reports whether a flag may include the header. CMake's precompiled header is
// in a folder that is not watched, and can include any other.
func (d *database) forces(name string) bool {
	return d.forced[name] || d.forced["cmake_pch.hxx"] || d.forced["cmake_pch.h"]
}
