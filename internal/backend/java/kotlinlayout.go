package java

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"sextant/internal/backend/java/build"
	"sextant/internal/backend/java/kotlin"
	"sextant/internal/text"
)

// A kotlinLayout collects the modules and their sources.
type kotlinLayout struct {
	mixed
	*snapshot
	modules []*kotlin.Module
	files   []kotlin.Source
	// owners has the unit that compiles each Kotlin file.
	owners map[string]*build.Unit
	seen   map[string]bool
}

// arrangeKotlin returns the units that have Kotlin, each after those that it depends on.
func (m mixed) arrangeKotlin(s *snapshot) ([]*kotlin.Module, []kotlin.Source) {
	l := kotlinLayout{mixed: m, snapshot: s, owners: map[string]*build.Unit{}, seen: map[string]bool{}}
	paths := slices.Sorted(maps.Keys(m.kotlinFiles))
	for i := range s.units {
		for _, dir := range s.units[i].KotlinDirs() {
			for _, path := range below(paths, dir) {
				if l.owners[path] == nil {
					l.owners[path] = &s.units[i]
				}
			}
		}
	}
	for _, path := range paths {
		if unit := l.owners[path]; unit != nil {
			l.addUnit(unit)
			l.addKotlin(kotlin.Source{Path: path, Module: projectName(*unit), Common: commonSourceSet(unit, path), Test: unit.Roots[0].Test})
		} else {
			l.addKotlin(kotlin.Source{Path: path, Module: l.strayModule(path), Test: looksLikeTest(m.options.Folders(), path)})
		}
	}
	return l.modules, l.files
}

// commonSourceSet returns the name of the one that has a file, or "".
func commonSourceSet(unit *build.Unit, path string) string {
	for _, set := range unit.Kotlin.Common {
		if slices.ContainsFunc(set.Dirs, func(dir string) bool { return text.Within(text.Canonical(dir), path) }) {
			return set.Name
		}
	}
	return ""
}

func (l *kotlinLayout) addKotlin(source kotlin.Source) {
	source.Generated = l.isByProduct(source.Path)
	source.Revision = l.kotlinFiles[source.Path]
	l.files = append(l.files, source)
}

func (l *kotlinLayout) addJava(p *project, module string) {
	for _, path := range p.files {
		f := l.Lookup(path)
		if !l.isStub(path) && !f.isModuleInfo() && !l.seen[path] {
			l.seen[path] = true
			l.files = append(l.files, kotlin.Source{
				Path: path, Module: module, Charset: l.places[path].charset, Below: filepath.FromSlash(f.key()), Revision: f,
			})
		}
	}
}

func (l *kotlinLayout) addUnit(unit *build.Unit) {
	name := projectName(*unit)
	if l.seen[name] {
		return
	}
	l.seen[name] = true
	module := &kotlin.Module{Name: name, BuildFile: unit.BuildFile}
	module.JDK, _, _ = l.libraryJDK(*unit)
	if unit.Kotlin != nil {
		module.Kotlin = *unit.Kotlin
	}
	usesLombok := false
	for _, entry := range append([]string{unit.Outputs[0]}, unit.Classpath...) {
		other := l.report.Producer(entry)
		p := l.producer(entry)
		usesLombok = usesLombok || p != nil && slices.ContainsFunc(p.files, func(path string) bool { return l.Lookup(path).usesLombok })
		switch {
		case other == nil && build.IsArchive(entry):
			module.Libraries = append(module.Libraries, entry)
		case other != nil && projectName(*other) != name && !slices.Contains(module.Dependencies, projectName(*other)):
			l.addUnit(other)
			module.Dependencies = append(module.Dependencies, projectName(*other))
			if other.BuildFile == unit.BuildFile {
				module.Friends = append(module.Friends, projectName(*other))
			}
		}
	}
	if generators := l.report.Generators(*unit); len(generators) > 0 {
		module.Unresolved = fmt.Sprintf(generatorsReason, strings.Join(generators, ", "))
	} else if usesLombok {
		module.Unresolved = "Kotlin is checked without the members that Lombok generates, so an unresolved name may be one"
	}
	if p := l.project(name); p != nil {
		l.addJava(p, name)
	}
	l.modules = append(l.modules, module)
}

// strayModule returns the one for a file that no unit compiles. Without any build, such files are checked together.
func (l *kotlinLayout) strayModule(path string) string {
	owns := func(file string) bool { return text.Within(filepath.Dir(file), path) }
	module := &kotlin.Module{Name: "loose", JDK: l.kit.JDK}
	switch {
	case slices.ContainsFunc(l.report.Unread, owns):
		module.Name = "unread"
		module.Excluded = "the file's build could not be read"
	case slices.ContainsFunc(l.report.Covered, owns) || l.isByProduct(path):
		module.Excluded = "no Kotlin/JVM source set of the build has the file; Android, other platforms and build logic are not supported"
	default:
		module.Name = "bare"
		module.Unresolved = bareReason
	}
	if l.seen[module.Name] {
		return module.Name
	}
	l.seen[module.Name] = true
	l.modules = append(l.modules, module)
	if module.Excluded != "" {
		return module.Name
	}
	module.Libraries = slices.DeleteFunc(slices.Clone(l.paths), func(path string) bool { return !build.IsLocalJar(path) })
	for _, p := range l.projects {
		if p.bare {
			l.addJava(p, module.Name)
		}
	}
	return module.Name
}
