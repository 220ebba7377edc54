package java

import (
	"cmp"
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
	common := map[*build.Unit]map[string]string{}
	for i := range s.units {
		common[&s.units[i]] = commonSourceSets(&s.units[i], paths)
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
			l.addKotlin(kotlin.Source{Path: path, Module: projectName(*unit), Common: common[unit][path], Test: unit.Roots[0].Test})
		} else {
			l.addKotlin(kotlin.Source{Path: path, Module: l.strayModule(path), Test: looksLikeTest(m.options.Folders(), path)})
		}
	}
	return l.modules, l.files
}

// commonSourceSets returns, for those of some sorted paths that are in one of a unit's, the name of the first.
func commonSourceSets(unit *build.Unit, paths []string) map[string]string {
	names := map[string]string{}
	if unit.Kotlin == nil {
		return names
	}
	for _, set := range unit.Kotlin.Common {
		for _, dir := range set.Dirs {
			for _, path := range below(paths, text.Canonical(dir)) {
				names[path] = cmp.Or(names[path], set.Name)
			}
		}
	}
	return names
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
