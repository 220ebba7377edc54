// Package build reads how a Java project is compiled: its source folders, class
// paths and language levels. It asks Maven or Gradle, or reads Eclipse's files, and
// compiles nothing, so it does not disturb the user's own build.
package build

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"sextant/internal/text"
)

// Report is what the builds of a project say. Paths are absolute.
type Report struct {
	Units    []Unit
	Failures []Failure
	// Inputs are files outside the project, present or not, on which it depends.
	Inputs []string
	// Covered are the build files that it accounts for.
	Covered []string
	// Unread are the build files of which nothing could be learnt.
	Unread []string
}

// Unit is a set of sources that are compiled together.
type Unit struct {
	Name      string
	BuildFile string
	Roots     []Root
	// Classpath holds libraries, and the Outputs of other units.
	Classpath []string
	// Outputs are the names under which other units have this one on their class path.
	Outputs []string
	// Sources gives the source archive of a library, where the build names one.
	Sources map[string]string
	// Arguments are those for javac.
	Arguments []string
	// Options are those for Eclipse's compiler.
	Options map[string]string
	// Generators names the steps of the build that may write sources.
	Generators []string
	// Level is the version of the language, and Release says that it limits the API too.
	Level    string
	Release  bool
	Encoding string
}

// Root is a source folder. Its patterns are Ant's.
type Root struct {
	Dir                string
	Test               bool
	Includes, Excludes []string
}

// Failure is a part of a build that could not be read or had.
type Failure struct {
	File         string
	Line, Column int
	Message      string
}

// Admits reports whether the root's patterns let in a file below it.
func (r Root) Admits(path string) bool {
	matches := func(pattern string) bool {
		if pattern = strings.TrimPrefix(filepath.ToSlash(pattern), "/"); strings.HasSuffix(pattern, "/") {
			pattern += "**"
		}
		relative := text.Relative(r.Dir, path)
		return doublestar.MatchUnvalidated(pattern, relative) || doublestar.MatchUnvalidated(pattern+"/**", relative)
	}
	return (len(r.Includes) == 0 || slices.ContainsFunc(r.Includes, matches)) && !slices.ContainsFunc(r.Excludes, matches)
}

// add takes in the report of one build. A build that failed as a whole is unread.
func (r *Report) add(file string, other Report) {
	for _, unit := range other.Units {
		unit.BuildFile = existing(text.Canonical(unit.BuildFile), file)
		for i, root := range unit.Roots {
			unit.Roots[i].Dir = text.Canonical(root.Dir)
		}
		// Two builds may both hold a module.
		if !slices.ContainsFunc(r.Units, func(u Unit) bool { return slices.Equal(u.Outputs, unit.Outputs) }) {
			r.Units = append(r.Units, unit)
		}
	}
	for _, failure := range other.Failures {
		failure.File = existing(failure.File, file)
		if !slices.Contains(r.Failures, failure) {
			r.Failures = append(r.Failures, failure)
		}
	}
	if len(other.Covered) == 0 {
		r.Unread = append(r.Unread, file)
	}
	r.Inputs = append(r.Inputs, other.Inputs...)
	r.Covered = append(r.Covered, file)
	for _, covered := range other.Covered {
		r.Covered = append(r.Covered, text.Canonical(covered))
	}
}

// existing returns path, or the fallback if there is no such file. A Gradle
// project need not have the build file that it names.
func existing(path, fallback string) string {
	if !exists(path) {
		return fallback
	}
	return path
}

func failed(file string, err error) Report {
	return Report{Failures: []Failure{{File: file, Message: err.Error()}}}
}

// Produces reports whether a class path entry is the output of a unit.
func (r *Report) Produces(entry string) bool {
	return slices.ContainsFunc(r.Units, func(unit Unit) bool { return slices.Contains(unit.Outputs, entry) })
}
