package java

import (
	"context"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"sextant/internal/lang"
	"sextant/internal/reach"
	"sextant/internal/text"
)

// The facts that are not about one declaration.
const (
	everyTest = "every test"
	// framework holds if a library is used that may find classes by their annotations.
	framework = "framework"
	// reflection holds if a method may be called by a computed name, and loading if a class may be loaded by one.
	reflection = "reflection"
	loading    = "loading"
	// anything holds if what runs cannot be followed.
	anything = "anything"
)

func typeFact(id string) string            { return "type " + id }
func methodFact(owner, name string) string { return "method " + owner + "#" + name }
func named(name string) string             { return "named " + name }
func called(name string) string            { return "called " + name }

// testsFact is that all of a class's tests run, as they do for a subclass.
func testsFact(id string) string { return "tests " + id }

// openFact is that a library may call the overridable methods of a type, through a supertype of its own.
func openFact(id string) string { return "open " + id }

// exposed is the fact that any member may be used of the types with a simple name.
func exposed(name string) string { return "exposed " + name }

var (
	// implicitMethod matches what the JDK or JUnit calls on any class, and beanAccessor what a library for beans does.
	implicitMethod = regexp.MustCompile(
		`^(toString|equals|hashCode|clone|finalize|suite|(read|write)(Object|Resolve|Replace|ObjectNoData))$`,
	)
	beanAccessor = regexp.MustCompile(`^(get|is|set)\p{Lu}`)
	// plainLibrary matches the imports of the libraries that look for no annotated classes.
	plainLibrary = regexp.MustCompile(
		`^(java|junit|lombok|` +
			`org\.(junit|testng|opentest4j|hamcrest|assertj|mockito|easymock|jspecify|apache\.commons)|com\.google\.common)\.`,
	)
	methodLookups = []string{"getMethod", "getMethods", "getDeclaredMethod", "getDeclaredMethods", "findVirtual", "findStatic"}
	classLookups  = []string{"getClasses", "getDeclaredClasses", "getPermittedSubclasses", "getNestMembers"}
	// scanners start programs or read the whole class path.
	scanners = []string{
		"ProcessBuilder", "JavaCompiler", "ClassFileImporter", "AnalyzeClasses", "Reflections", "ClassGraph", "ClassPath",
		"SelectPackages", "SelectClasspathResource", "Cucumber", "LauncherFactory",
	}
	markerTypes = []string{"Object", "Serializable", "Cloneable", "RandomAccess"}
)

// A reachGraph has the rules by which tests reach types and methods. It goes by names, so overloads are one method, and
// a constant that the compiler copies still counts as a use of its type.
type reachGraph struct {
	reach.Graph
	// types are by qualified name.
	types map[string]*mentions
	// typeNames, methodNames and packages are those that the project declares.
	typeNames, methodNames, packages map[string]bool
	// listed has the IDs of the tests and their classes.
	listed map[string]bool
}

// reachGraph returns nil if a version of a file cannot be parsed.
func (r *reader) reachGraph(ctx context.Context, tests []lang.Test, changes lang.Changes) (*reachGraph, error) {
	now, err := r.mentionsOf(ctx, r.sources(func(f *file) bool { return len(r.places[f.path].copies) > 0 && !f.isModuleInfo() }))
	if err != nil {
		return nil, err
	}
	old, err := r.oldMentions(ctx, changes.Paths, changes.Old)
	if err != nil {
		return nil, err
	}
	g := &reachGraph{
		types: map[string]*mentions{}, typeNames: map[string]bool{}, methodNames: map[string]bool{},
		packages: map[string]bool{}, listed: map[string]bool{},
	}
	for _, test := range tests {
		g.listed[test.ID] = true
	}
	for _, version := range []map[string]*sourceMentions{old, now} {
		for path, source := range version {
			if source.Broken && (old[path] != nil || r.places[path].excludedReason == "") {
				return nil, nil //nolint:nilnil // The caller then takes all tests.
			}
			g.declare(source)
		}
	}
	for _, version := range []map[string]*sourceMentions{now, old} {
		for _, path := range slices.Sorted(maps.Keys(version)) {
			for _, declaration := range version[path].Declarations {
				g.addUses(declaration)
				g.addTriggers(declaration, r.engine.isGeneratedFile(path))
			}
		}
	}
	g.addLookups()
	g.addOutsideNames(r.outsideTexts())
	for _, path := range changes.Paths {
		g.markChanges(old[path], now[path])
	}
	return g, nil
}

func (g *reachGraph) declare(source *sourceMentions) {
	g.packages[source.PackageName] = true
	for _, declaration := range source.Declarations {
		if declaration.IsType {
			g.types[declaration.id()] = declaration
			g.typeNames[declaration.Name] = true
			g.typeNames[bundleName(declaration.Name)] = true
		} else {
			g.methodNames[declaration.Name] = true
		}
	}
}

// bundleName returns the name by which a resource bundle for a locale, such as Messages_de, is loaded.
func bundleName(class string) string {
	base, _, _ := strings.Cut(class, "_")
	return base
}

// markChanges compares two versions of a source. The current one is nil if it could not be read.
func (g *reachGraph) markChanges(old, now *sourceMentions) {
	var declarations []*mentions
	digests := func(source *sourceMentions) reach.Versions {
		versions := reach.Versions{}
		if source != nil {
			for _, declaration := range source.Declarations {
				versions.Add(declaration.fact(), declaration.Digest+strings.Join(declaration.usedImports(), " "))
			}
			declarations = append(declarations, source.Declarations...)
		}
		return versions
	}
	before, after := digests(old), digests(now)
	for _, declaration := range declarations {
		if before.Differs(after, declaration.fact()) {
			_, title, _ := strings.Cut(declaration.fact(), " ")
			g.MarkChanged(declaration.fact(), "it can reach "+title)
		}
	}
}

// addUses adds what follows when a declaration's code runs.
func (g *reachGraph) addUses(m *mentions) {
	var uses []string
	names := slices.Concat(m.Names, m.StringWords)
	for _, imported := range slices.Concat(m.usedImports(), m.QualifiedNames) {
		names = append(names, strings.Split(imported, ".")...)
		if g.isFramework(imported) {
			uses = append(uses, framework)
		}
	}
	for _, name := range names {
		if g.typeNames[name] || name == "ServiceLoader" || slices.Contains(scanners, name) {
			uses = append(uses, named(name))
		}
	}
	for _, name := range slices.Concat(m.Calls, m.StringWords) {
		if g.methodNames[name] || slices.Contains(methodLookups, name) || slices.Contains(classLookups, name) {
			uses = append(uses, called(name))
		}
	}
	for _, name := range m.ClassLiterals {
		uses = append(uses, exposed(name))
	}
	if m.LoadsClasses {
		uses = append(uses, loading)
	}
	if slices.Contains(m.Calls, "exec") && slices.Contains(m.Names, "Runtime") {
		uses = append(uses, anything)
	}
	g.Add(m.fact(), uses...)
}

// packagePrefix matches the package of a qualified name, by the convention that only types begin with a capital.
var packagePrefix = regexp.MustCompile(`^((?:\p{Ll}\w*\.)+)[\p{Lu}*]`)

func (g *reachGraph) isFramework(qualified string) bool {
	prefix := packagePrefix.FindStringSubmatch(qualified)
	return prefix != nil && !g.packages[strings.TrimSuffix(prefix[1], ".")] && !plainLibrary.MatchString(qualified)
}

// addTriggers adds the ways in which a declaration comes to be used.
func (g *reachGraph) addTriggers(m *mentions, isGenerated bool) {
	if m.IsType {
		g.addTypeTriggers(m, isGenerated)
		return
	}
	owner, fact := typeFact(m.Owner), m.fact()
	if g.listed[m.Owner+"#"+m.Name] {
		g.AddBoth(owner, called(m.Name), fact)
		g.AddBoth(owner, exposed(g.types[m.Owner].Name), testsFact(m.Owner)) // A suite names it.
		g.Add(testsFact(m.Owner), fact, called(m.Name))
		return
	}
	for _, trigger := range []string{called(m.Name), reflection, exposed(g.types[m.Owner].Name)} {
		g.AddBoth(owner, trigger, fact)
	}
	if m.IsVirtual {
		g.AddBoth(owner, openFact(m.Owner), fact)
	}
	isProperty := m.IsVirtual && (beanAccessor.MatchString(m.Name) || g.types[m.Owner].IsRecord)
	if isProperty || m.IsFactory || implicitMethod.MatchString(m.Name) {
		g.Add(owner, fact)
	}
	if m.isAnnotated() {
		g.Add(owner, fact, called(m.Name))
	}
}

func (g *reachGraph) addTypeTriggers(m *mentions, isGenerated bool) {
	id, fact := m.id(), m.fact()
	if m.Owner == "" {
		g.Add(named(m.Name), fact)
		g.Add(named(bundleName(m.Name)), fact)
	} else {
		g.AddBoth(typeFact(m.Owner), named(m.Name), fact)
		g.Add(fact, typeFact(m.Owner))
	}
	switch {
	case g.listed[id] && m.Owner != "":
		g.Add(testsFact(m.Owner), fact, testsFact(id))
	case g.listed[id]:
	case slices.Contains(m.Annotations, "AutoService"):
		g.Add(everyTest, fact, exposed(m.Name))
	case m.isAnnotated() || isGenerated:
		g.Add(framework, fact, exposed(m.Name))
		if m.Owner != "" {
			g.Add(typeFact(m.Owner), fact)
		}
	}
	if !g.listed[id] {
		g.Add(loading, fact)
	}
	if m.Owner != "" && !g.listed[id] {
		g.AddBoth(typeFact(m.Owner), exposed(g.types[m.Owner].Name), fact)
	}
	for _, written := range m.Supertypes {
		super := g.resolve(m, written)
		switch {
		case super != "":
			g.Add(fact, typeFact(super), testsFact(super))
			g.AddBoth(fact, openFact(super), openFact(id))
			g.Add(openFact(id), openFact(super)) // An inherited method may implement the library's.
			g.AddBoth(fact, exposed(m.Name), exposed(g.types[super].Name))
		case !slices.Contains(markerTypes, written):
			g.Add(fact, openFact(id))
		}
	}
}

// resolve returns the project's type that a declaration means by a name, or "" if it may be a library's.
func (g *reachGraph) resolve(m *mentions, written string) string {
	var candidates []string
	for outer := g.types[m.Owner]; outer != nil; outer = g.types[outer.Owner] {
		candidates = append(candidates, outer.id()+"."+written)
	}
	if imported := m.source.importOf(written); imported != "" {
		candidates = append(candidates, imported)
	} else {
		candidates = append(candidates, m.source.PackageName+"."+written, written)
		for _, imported := range m.source.Imports {
			candidates = append(candidates, strings.TrimSuffix(imported, "*")+written)
		}
	}
	if at := slices.IndexFunc(candidates, func(id string) bool { return g.types[id] != nil }); at >= 0 {
		return candidates[at]
	}
	return ""
}

func (g *reachGraph) addLookups() {
	for _, name := range methodLookups {
		g.Add(called(name), reflection)
	}
	for _, name := range classLookups {
		g.Add(called(name), loading)
	}
	g.Add(named("ServiceLoader"), loading)
	for _, name := range scanners {
		g.Add(named(name), anything)
	}
	g.MarkChanged(anything, "it may start a program or scan the class path, and so depend on any change")
}

var className = regexp.MustCompile(`\b[a-z]\w*\.([A-Z][\w$]*)`)

// addOutsideNames lets any test use the classes that resources name, and whatever code in other languages does.
func (g *reachGraph) addOutsideNames(resources, code []string) {
	for _, content := range resources {
		for _, match := range className.FindAllStringSubmatch(content, -1) {
			for name := range strings.SplitSeq(match[1], "$") {
				g.Add(everyTest, named(name), exposed(name))
			}
		}
		for _, word := range text.Words(content) {
			if g.methodNames[word] {
				g.Add(framework, called(word)) // A template may call it.
			}
		}
	}
	for _, content := range code {
		for _, word := range text.Words(content) {
			if g.typeNames[word] {
				g.Add(everyTest, named(word), exposed(word))
			}
		}
	}
}

// outsideTexts returns the resources with the module descriptors and the tests' settings, and the sources in other
// languages of the JVM.
func (r *reader) outsideTexts() (resources, code []string) {
	const maxResource = 1 << 20
	read := func(path string) string {
		content, _ := os.ReadFile(path) // What cannot be read is among the next changes.
		return string(content)
	}
	for _, unit := range r.units {
		running := unit.Running
		resources = append(resources, fmt.Sprint(running.Properties, running.Environment, running.Arguments, running.ArgLine))
		for _, dir := range running.Resources {
			_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
				if err != nil {
					return nil //nolint:nilerr // Most units have no resources.
				}
				if info, err := entry.Info(); err == nil && info.Mode().IsRegular() && info.Size() < maxResource {
					resources = append(resources, read(path))
				}
				return nil
			})
		}
	}
	for _, f := range r.sources((*file).isModuleInfo) {
		resources = append(resources, read(f.path))
	}
	for _, path := range r.engine.options.Tracker.Files("kotlin", "scala", "groovy") {
		code = append(code, read(path))
	}
	return resources, code
}
