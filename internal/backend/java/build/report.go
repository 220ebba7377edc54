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
	// Inputs are files, present or not, on which it depends besides those that IsFile knows.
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
	// Generators names the steps of the build that may write sources or classes.
	Generators []string
	// Generation has what is known of those that write Java sources.
	Generation []Generator
	Processing Processing
	// Formatter is nil if the build has none for Java.
	Formatter *Formatter
	// Kotlin is nil if the build compiles none for it.
	Kotlin *Kotlin
	// JDK is the home of the one that compiles it, where the build chooses one.
	JDK string
	// ToolJDK is the home of the one that its build tool runs on, if the user's will not do.
	ToolJDK string
	// Bundles is set when its jar may hold the classes of its class path too.
	Bundles bool
	// Level is the version of the language, and Release says that it limits the API too.
	Level    string
	Release  bool
	Encoding string
	// Encodings are those of single files and folders, by path.
	Encodings map[string]string
	// Top is the file of the whole build that it is part of.
	Top     string
	Running Running
}

// Kotlin is how a unit's Kotlin is compiled.
type Kotlin struct {
	Version, ModuleName string
	// Dirs are its source folders besides the unit's roots.
	Dirs []string
	// Classes is the folder into which the build compiles it, if that is not Java's.
	Classes   string
	Arguments []string
	// Plugins are compiler plugins, the presets of all-open and no-arg, and options such as no-arg:annotation=NAME.
	// OpenAnnotations are for all-open.
	Plugins, OpenAnnotations []string
	// Common has the source sets that a multiplatform project's JVM target shares with other targets.
	Common []CommonSourceSet
}

// CommonSourceSet is one such as commonMain. Its Dirs are among those of the whole unit.
type CommonSourceSet struct {
	Name            string
	Dirs, DependsOn []string
}

// KotlinDirs returns the folders whose Kotlin files a unit compiles.
func (u Unit) KotlinDirs() (dirs []string) {
	if u.Kotlin == nil {
		return nil
	}
	for _, dir := range u.Kotlin.Dirs {
		dirs = append(dirs, text.Canonical(dir))
	}
	for _, root := range u.Roots {
		dirs = append(dirs, root.Dir)
	}
	return dirs
}

// Generator is a step of the build, other than the compiler, that writes sources.
type Generator struct {
	Name string
	// Guessed is set if only its phase or its goal's name suggests that it does.
	Guessed bool
	// Inputs and Outputs are files and folders. Without Outputs, it writes somewhere in the build's own folder.
	Inputs, Outputs []string
}

// Running is what running a unit takes beyond compiling it. From Arguments on, it is set for a unit of tests.
type Running struct {
	// Classes is the folder into which the build compiles it.
	Classes   string
	Resources []string
	// Copies are the resources that do not run as they lie. Delimiters are Maven's, such as ${*}, for FilterValues.
	Copies       []Copy
	Delimiters   []string
	FilterValues map[string]string
	// Needs names what only the build itself can do for it.
	Needs []string

	// Classpath is set where it differs from the compiler's.
	Classpath []string
	// Arguments and ArgLine are for the JVM.
	Arguments               []string
	ArgLine, Dir            string
	Properties, Environment map[string]string
	// Includes and Excludes are Ant's patterns for the classes that run, without an extension.
	Includes, Excludes []string
	// Reports is Surefire's folder, and Task Gradle's.
	Reports, Task string
}

// Copy is a folder of resources that the build filters, or puts below Target.
type Copy struct {
	Dir, Target        string
	Filtered           bool
	Includes, Excludes []string
}

// Takes reports whether the build runs a class, by its binary name. Surefire leaves a nested one to that around it.
func (r Running) Takes(class string) bool {
	matches := func(pattern string) bool {
		return doublestar.MatchUnvalidated(pattern, strings.ReplaceAll(class, ".", "/"))
	}
	return len(r.Includes) == 0 ||
		!strings.Contains(class, "$") && slices.ContainsFunc(r.Includes, matches) && !slices.ContainsFunc(r.Excludes, matches)
}

// EncodingOf returns the encoding that is declared for a file, or "".
func (u Unit) EncodingOf(path string) string {
	for ; len(u.Encodings) > 0 && path != filepath.Dir(path); path = filepath.Dir(path) {
		if encoding := u.Encodings[path]; encoding != "" {
			return encoding
		}
	}
	return u.Encoding
}

// Root is a source folder. Its patterns are Ant's.
type Root struct {
	Dir                string
	Test               bool
	Includes, Excludes []string
}

// Failure is a part of a build that could not be read or downloaded.
type Failure struct {
	File         string
	Line, Column int
	Message      string
}

// Admits reports whether the root's patterns let in a file below it.
func (r Root) Admits(path string) bool {
	matches := func(pattern string) bool {
		pattern = strings.TrimPrefix(filepath.ToSlash(pattern), "/")
		if strings.HasSuffix(pattern, "/") {
			pattern += "**"
		}
		relative := text.Relative(r.Dir, path)
		return doublestar.MatchUnvalidated(pattern, relative) || doublestar.MatchUnvalidated(pattern+"/**", relative)
	}
	return (len(r.Includes) == 0 || slices.ContainsFunc(r.Includes, matches)) && !slices.ContainsFunc(r.Excludes, matches)
}

// add merges the report of one build. A build that failed as a whole is unread.
func (r *Report) add(file string, other Report) {
	for _, unit := range other.Units {
		unit.BuildFile = existing(text.Canonical(unit.BuildFile), file)
		unit.Top = file
		for i, root := range unit.Roots {
			unit.Roots[i].Dir = text.Canonical(root.Dir)
		}
		for i, entry := range unit.Classpath {
			if filepath.Ext(entry) == ".jar" {
				unit.Classpath[i] = filepath.Clean(entry) // As the server names it. A local repository may be relative.
			}
		}
		unit.Processing.readArguments(unit.Arguments)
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
	if !text.Exists(path) {
		return fallback
	}
	return path
}

func failed(file string, err error) Report {
	return Report{Failures: []Failure{{File: file, Message: err.Error()}}}
}

// Producer returns the unit whose output a class path entry is, or nil.
func (r *Report) Producer(entry string) *Unit {
	for i := range r.Units {
		if slices.Contains(r.Units[i].Outputs, entry) {
			return &r.Units[i]
		}
	}
	return nil
}

// unbundle puts on each class path what the bundles on it would hold.
func (r *Report) unbundle() {
	for i := range r.Units {
		unit := &r.Units[i]
		for n := 0; n < len(unit.Classpath); n++ {
			bundle := r.Producer(unit.Classpath[n])
			if bundle == nil || !bundle.Bundles {
				continue
			}
			for _, entry := range bundle.Classpath {
				if !slices.Contains(unit.Classpath, entry) {
					unit.Classpath = append(unit.Classpath, entry)
				}
			}
		}
	}
}

// Generators names what only a real build would add to a unit's sources or its class path.
func (r *Report) Generators(unit Unit) []string {
	names := unit.activeGenerators()
	for _, entry := range unit.Classpath {
		if producer := r.Producer(entry); producer != nil {
			names = append(names, producer.activeGenerators()...)
		} else if !IsArchive(entry) && filepath.Base(filepath.Dir(entry)) != "resources" {
			names = append(names, filepath.Base(entry))
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
