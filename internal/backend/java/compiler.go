package java

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"sextant/internal/backend/java/build"
	"sextant/internal/lang"
)

const (
	// engineLevel is the version of the JDK that the server runs on.
	engineLevel = 21
	// newestLevel is the newest Java that the server's compiler knows.
	newestLevel = 25
	prefix      = "org.eclipse.jdt.core."
)

// A configuration is a project as Projects.java reads it.
type configuration struct {
	Name      string            `json:"name"`
	Folders   int               `json:"folders"`
	Classpath []entry           `json:"classpath"`
	Level     string            `json:"level"`
	Options   map[string]string `json:"options"`
	Compiled  bool              `json:"compiled"`
	// library is the version of Java whose API it has.
	library int
}

type entry struct {
	Project    string            `json:"project,omitempty"`
	Library    string            `json:"library,omitempty"`
	Sources    string            `json:"sources,omitempty"`
	Attributes map[string]string `json:"attributes"`
}

// requiredOptions override a project's own, since answers would be cut short without them.
var requiredOptions = map[string]string{
	// By default one missing jar or a cycle stops the compiler for the whole project.
	prefix + "incompleteClasspath":      "warning",
	prefix + "circularClasspath":        "warning",
	prefix + "builder.invalidClasspath": "ignore",
	// By default a file's problems end at 100.
	prefix + "compiler.maxProblemPerUnit":   "1000000",
	prefix + "compiler.doc.comment.support": "enabled",
	prefix + "compiler.taskTags":            "",
	prefix + "compiler.taskPriorities":      "",
	// The debugger shows only the variables that the class has.
	prefix + "compiler.debug.localVariable": "generate",
	prefix + "compiler.debug.lineNumber":    "generate",
	prefix + "compiler.codegen.unusedLocal": "preserve",
	// javac accepts a library that repeats a package of the JDK.
	prefix + "compiler.ignoreUnnamedModuleForSplitPackage": "enabled",
}

// levelOf returns the unit's version of Java. The compiler knows none before 8.
func levelOf(unit build.Unit) int {
	level, err := strconv.Atoi(strings.TrimPrefix(unit.Level, "1."))
	if err != nil {
		return engineLevel
	}
	return max(level, 8)
}

// configure returns the projects of a layout as the server is to have them, and
// what it cannot do as their builds would.
func (e *engine) configure(l *layout) (configurations []configuration, gaps []lang.Gap) {
	configurations = []configuration{}
	for _, p := range l.projects {
		jdk, level, gap := e.libraryJDK(p.unit)
		if gap != nil {
			gaps = append(gaps, *gap)
		}
		c := configuration{
			Name:     p.name,
			Folders:  p.folders,
			Level:    strconv.Itoa(min(level, newestLevel)),
			Options:  map[string]string{},
			Compiled: !p.loose,
			library:  build.Version(jdk),
		}
		if p.unit.Release {
			c.library = min(level, c.library)
		}
		if level == 8 {
			c.Level = "1.8"
		}
		maps.Copy(c.Options, p.unit.Options)
		for _, name := range []string{"source", "compliance", "codegen.targetPlatform"} {
			c.Options[prefix+"compiler."+name] = c.Level
		}
		maps.Copy(c.Options, requiredOptions)
		c.Options[prefix+"compiler.release"] = switched(p.unit.Release && level < build.Version(jdk))
		if slices.Contains(p.unit.Arguments, "-parameters") {
			c.Options[prefix+"compiler.codegen.methodParameters"] = "generate"
		}
		if slices.Contains(p.unit.Arguments, "--enable-preview") {
			c.Options[prefix+"compiler.problem.enablePreviewFeatures"] = switched(true)
			if level != newestLevel {
				gaps = append(gaps, lang.Gap{
					Path:   p.unit.BuildFile,
					Reason: fmt.Sprintf("the compiler supports preview features only for Java %d", newestLevel),
				})
			}
		}
		c.Classpath = append(e.systemLibraries(jdk, p.unit), e.classpath(l, p)...)
		configurations = append(configurations, c)
	}
	return configurations, gaps
}

func (e *engine) classpath(l *layout, p *project) []entry {
	var entries []entry
	seen := map[string]bool{p.name: true}
	for _, path := range p.unit.Classpath {
		next := entry{Attributes: map[string]string{}}
		if other := l.producer(path); other != nil {
			next.Project = other.name
		} else if build.IsArchive(path) && e.report.Producer(path) == nil {
			next = e.libraries.entry(path, p.unit.Sources[path])
		} else {
			continue
		}
		if p.modular {
			next.Attributes["module"] = "true"
		}
		if !seen[next.Project+next.Library] {
			seen[next.Project+next.Library] = true
			entries = append(entries, next)
		}
	}
	return entries
}

func switched(on bool) string {
	if on {
		return "enabled"
	}
	return "disabled"
}

// valuesOf returns the values of a javac option, in either of its spellings.
func valuesOf(arguments []string, option string) []string {
	var values []string
	for i, argument := range arguments {
		if value, found := strings.CutPrefix(argument, option+"="); found {
			values = append(values, value)
		} else if i > 0 && arguments[i-1] == option {
			values = append(values, argument)
		}
	}
	return values
}
