package java

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"sextant/internal/backend/java/build"
	"sextant/internal/backend/java/kotlin"
	"sextant/internal/text"
	"sextant/internal/wordindex"
)

// A layout says where in the server's workspace each source goes. It never changes.
type layout struct {
	// projects hold at least one file each.
	projects []*project
	// places has an entry for each source, by its path.
	places map[string]*place
	// originals gives the path of the source that a workspace path is a copy of.
	originals map[string]string
	// units are all of the build, also those that have no file yet.
	units []build.Unit
}

// A project is a unit of the build as the server has it.
type project struct {
	name string
	unit build.Unit
	// files are the paths of its sources.
	files   []string
	folders int
	// generators names what only a real build would provide.
	generators []string
	// bare is set where no build file says how the sources are compiled.
	bare bool
	// loose is set for the project that holds what no build compiles. It is only searched.
	loose   bool
	modular bool
}

// A place is what becomes of one source.
type place struct {
	// copies are its workspace paths, one for each unit that compiles it.
	copies  []string
	charset string
	test    bool
	// excludedReason says why the file is not compiled, if it is not.
	excludedReason string
	// unread is set when that is a failed import, which has a gap of its own.
	unread bool
}

type arranger struct {
	layout
	folders text.Folders
	report  *build.Report
	files   wordindex.Index[*file]
}

// arrange assigns the files, whose sorted paths are given too, to the units of a build.
func arrange(folders text.Folders, report *build.Report, files wordindex.Index[*file], paths []string) *layout {
	a := arranger{
		layout:  layout{places: map[string]*place{}, originals: map[string]string{}, units: report.Units},
		folders: folders,
		report:  report,
		files:   files,
	}
	for _, unit := range report.Units {
		p := &project{unit: unit, generators: report.Generators(unit)}
		for _, source := range unit.Roots {
			for _, path := range below(paths, source.Dir) {
				if files.Lookup(path) != nil && source.Admits(path) && !isOldOutput(folders, unit, path) {
					a.assign(p, path, source.Test)
				}
			}
		}
		a.projects = append(a.projects, p)
	}
	a.arrangeStrays(paths)
	a.projects = slices.DeleteFunc(a.projects, func(p *project) bool { return len(p.files) == 0 })
	a.findModules()
	for _, p := range a.projects {
		a.copyInto(p)
	}
	return &a.layout
}

// isOldOutput reports whether the unit's annotation processors wrote a file in the last build. Ours takes its place.
func isOldOutput(folders text.Folders, unit build.Unit, path string) bool {
	return unit.Processing.Output != "" && text.Within(unit.Processing.Output, path) && folders.Contain(path)
}

// below returns the sorted paths that lie in a folder.
func below(paths []string, dir string) []string {
	from, _ := slices.BinarySearch(paths, dir+string(filepath.Separator))
	to, _ := slices.BinarySearch(paths, dir+string(filepath.Separator+1))
	return paths[from:to]
}

func (a *arranger) assign(p *project, path string, test bool) *place {
	if a.places[path] == nil {
		a.places[path] = &place{charset: p.unit.EncodingOf(path), test: test, excludedReason: a.files.Lookup(path).readErr}
	}
	if a.files.Lookup(path).readErr == "" {
		p.files = append(p.files, path)
	}
	return a.places[path]
}

// arrangeStrays places the sources that no unit has claimed.
func (a *arranger) arrangeStrays(paths []string) {
	loose := &project{loose: true, unit: build.Unit{Name: "loose files"}}
	var bare []string
	for _, path := range paths {
		if a.files.Lookup(path) == nil || a.places[path] != nil {
			continue
		}
		owns := func(file string) bool { return text.Within(filepath.Dir(file), path) }
		switch {
		case build.InOutput(a.folders.Of(path), path) || !a.folders.Contain(path) ||
			slices.ContainsFunc(a.units, func(unit build.Unit) bool { return isOldOutput(a.folders, unit, path) }):
			a.places[path] = &place{excludedReason: "the file is build output", unread: true}
		case slices.ContainsFunc(a.report.Covered, owns):
			at := a.assign(loose, path, looksLikeTest(a.folders, path))
			at.excludedReason = cmp.Or(at.excludedReason, "the build does not compile the file: it is excluded, or in no source folder")
			at.unread = slices.ContainsFunc(a.report.Unread, owns)
			if at.unread {
				at.excludedReason = "the file's build could not be read"
			}
		default:
			bare = append(bare, path)
		}
	}
	a.arrangeBare(bare, paths)
	for _, p := range a.projects {
		loose.unit.Classpath = slices.Concat(loose.unit.Classpath, p.unit.Outputs, p.unit.Classpath)
	}
	a.projects = append(a.projects, loose)
}

// arrangeBare compiles together the sources that have no build, with the jars in
// lib folders. Folders that declare the same class, as exercises do, are kept apart.
func (a *arranger) arrangeBare(bare, paths []string) {
	jars := slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return !build.IsLocalJar(path) })
	rootOf := func(path string) string {
		if root, matches := strings.CutSuffix(path, filepath.FromSlash("/"+a.files.Lookup(path).key())); matches {
			return root
		}
		return filepath.Dir(path)
	}
	rivals, claimed := map[string]bool{}, map[string]string{}
	for _, path := range bare {
		if other, taken := claimed[a.files.Lookup(path).key()]; taken {
			rivals[other], rivals[rootOf(path)] = true, true
		}
		claimed[a.files.Lookup(path).key()] = rootOf(path)
	}
	const common = "sources"
	projects := map[string]*project{}
	for _, path := range bare {
		name, classpath := common, jars
		if rivals[rootOf(path)] {
			name = rootOf(path)
			classpath = append([]string{common}, jars...)
		}
		if projects[name] == nil {
			projects[name] = &project{
				bare: true,
				unit: build.Unit{Name: filepath.Base(name), Outputs: []string{name}, Classpath: classpath},
			}
			a.projects = append(a.projects, projects[name])
		}
		a.assign(projects[name], path, looksLikeTest(a.folders, path))
	}
}

func looksLikeTest(folders text.Folders, path string) bool {
	return slices.ContainsFunc(strings.Split(text.Relative(folders.Of(path), path), "/"), func(name string) bool {
		return name == "test" || name == "tests"
	})
}

// rootOf returns the innermost source folder around a path, which need not exist, and its unit.
func (l *layout) rootOf(path string) (dir string, unit build.Unit) {
	for _, u := range l.units {
		for _, root := range u.Roots {
			if text.Within(root.Dir, path) && len(root.Dir) > len(dir) {
				dir, unit = root.Dir, u
			}
		}
	}
	return dir, unit
}

func (l *layout) charset(path string) string {
	if kotlin.IsSource(path) {
		return "" // The build's encoding is for Java alone.
	}
	if at := l.places[path]; at != nil {
		return at.charset
	}
	_, unit := l.rootOf(path)
	return unit.EncodingOf(path)
}

// producer returns the project that a class path entry stands for, if there is one.
func (l *layout) producer(entry string) *project {
	for _, p := range l.projects {
		if slices.Contains(p.unit.Outputs, entry) {
			return p
		}
	}
	return nil
}

// findModules marks the projects that can be compiled as modules. The compiler
// takes a project for a module only if it has a descriptor, and so must its dependents.
func (a *arranger) findModules() {
	for _, p := range a.projects {
		descriptors := slices.DeleteFunc(slices.Clone(p.files), func(path string) bool { return !a.files.Lookup(path).isModuleInfo() })
		p.modular = len(slices.Compact(descriptors)) == 1 && !p.loose && levelOf(p.unit) > 8
	}
	for again := true; again; {
		again = false
		for _, p := range a.projects {
			if p.modular &&
				slices.ContainsFunc(p.unit.Classpath, func(entry string) bool {
					return a.producer(entry) != nil && !a.producer(entry).modular
				}) {
				p.modular, again = false, true
			}
		}
	}
}

const unitPrefix = "unit-"

func projectName(unit build.Unit) string {
	return fmt.Sprintf("%s%.6x", unitPrefix, sha256.Sum256(fmt.Append(nil, unit.Name, unit.Outputs)))
}

// project returns the one with a name, or nil.
func (l *layout) project(name string) *project {
	if at := slices.IndexFunc(l.projects, func(p *project) bool { return p.name == name }); at >= 0 {
		return l.projects[at]
	}
	return nil
}

// copyInto names the copies of a project's files. Two that would have one name, on
// any file system, go to different folders, and the compiler says if they clash.
func (a *arranger) copyInto(p *project) {
	p.name = projectName(p.unit)
	p.folders = 1
	slices.Sort(p.files)
	p.files = slices.Compact(p.files)
	taken := map[string]int{}
	for _, path := range p.files {
		f, at := a.files.Lookup(path), a.places[path]
		if f.isModuleInfo() && !p.modular {
			at.excludedReason = cmp.Or(at.excludedReason, "the sources are compiled without this module descriptor, so its rules are not checked")
			continue
		}
		folder := taken[strings.ToLower(f.key())]
		taken[strings.ToLower(f.key())]++
		p.folders = max(p.folders, folder+1)
		copied := fmt.Sprintf("/%s/src%d/%s", p.name, folder, f.key())
		at.copies = append(at.copies, copied)
		a.originals[copied] = path
	}
}
