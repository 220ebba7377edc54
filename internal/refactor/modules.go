package refactor

import (
	"context"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"sextant/internal/lang"
)

// An Import is one name that a file imports, or exports from another module.
type Import struct {
	// Module is the file, if it is one of the project's. Specifier is how the statement names it, if there is one yet.
	Module, Specifier string
	// Name is what the module calls it: "" for the module itself, and "*" for all of its names.
	Name string
	// Local is what the file calls it.
	Local string
	// Dotted is set for Python's `import a.b`, several of which can share a Local.
	Dotted bool
	// TypeOnly is set if it does not exist at run time, and Exports if it binds no name in the file.
	TypeOnly, Exports bool
	// Conditional is set if it may not run, or may fail.
	Conditional     bool
	Item, Statement *Node
}

func (i Import) hasSameModule(other Import) bool {
	return i.Module == other.Module && (i.Module != "" || i.Specifier == other.Specifier)
}

func (i Import) isSame(other Import) bool {
	return i.hasSameModule(other) && i.Name == other.Name && i.Local == other.Local && i.Dotted == other.Dotted
}

// isNamed reports whether it stands in a list of names.
func (i Import) isNamed() bool { return i.Name != "" && i.Name != "*" && i.Name != "default" }

// A ModuleSystem is the imports of a language in which each file is a module.
type ModuleSystem interface {
	// Create adds an empty module to the plan.
	Create(path string) error
	// Imports lists those of a file, in functions too.
	Imports(ctx context.Context, file *File) []Import
	// Statement returns the statement for an import, or for several of names from one module.
	Statement(file *File, imports []Import) (string, error)
	// Insert adds imports to a file that has no statement for them.
	Insert(e *Editor, file *File, imports [][]Import)
	// Export makes a declaration available to other modules, and returns the name that they import.
	Export(e *Editor, declared *Node) string
	// IsErased reports whether a use of a name needs no value at run time.
	IsErased(use *Node) bool
	// Loads returns the project's modules that are run when one is loaded.
	Loads(ctx context.Context, path, source string) []string
	// SourcesContaining returns the project's sources that have a word.
	SourcesContaining(word string) []string
	// Patcher returns a file that replaces a module's name while it runs, as a test does, or "".
	Patcher(ctx context.Context, module, name string) string
}

// Modules is the Host for a ModuleSystem.
type Modules struct {
	*Editor
	system  ModuleSystem
	imports map[*File][]Import
	added   map[*File][]Import
	// dropped has the items that go, and successors the statements that take the place of some.
	dropped    map[*Node]bool
	successors map[*Node][]string
	// arrivals are the declarations that move, with their new file.
	arrivals map[*Node]*File
}

// NewModules returns an Editor for a ModuleSystem.
func NewModules(options Options, system ModuleSystem) *Modules {
	m := &Modules{
		Editor: NewEditor(options), system: system, imports: map[*File][]Import{}, added: map[*File][]Import{},
		dropped: map[*Node]bool{}, successors: map[*Node][]string{}, arrivals: map[*Node]*File{},
	}
	m.Host = m
	return m
}

// Inline also doubts the inlining of what a test replaces, or what may be reached without a reference.
func (m *Modules) Inline(ctx context.Context, inlining lang.Inlining) error {
	symbol := inlining.Symbol
	name := m.NodeAt(ctx, symbol.Path, symbol.At)
	if name == nil {
		return m.err
	}
	isElsewhere := func(use lang.Reference) bool { return use.Path != symbol.Path }
	if symbol.ID != "" && (m.Dialect.Indented || slices.ContainsFunc(inlining.Uses, isElsewhere)) {
		if patcher := m.system.Patcher(ctx, symbol.Path, symbol.Name); patcher != "" {
			m.Doubt(name, "%s replaces %s, which would no longer affect its uses", m.Relative(patcher), symbol.Name)
		}
	}
	if inlining.Remove {
		m.checkComputed(name)
	}
	if inlining.Remove && isExported(name) {
		m.checkNamespaces(ctx, name)
	}
	if function := functionNamed(name); function != nil && !name.Parent.HasToken("static") {
		m.checkNamesakes(ctx, name, func(other *Node) bool { return slices.Contains(overloadsOf(function), functionNamed(other)) })
	}
	return m.Editor.Inline(ctx, inlining)
}

// Annotate implements Host.
func (m *Modules) Annotate(ctx context.Context, file *File) error {
	m.imports[file] = m.system.Imports(ctx, file)
	return nil
}

// Convert implements Host. Types do not change values in these languages.
func (*Modules) Convert(_ context.Context, value Code, _, _, _ *Node) Code { return value }

// importAt returns the import whose item holds a node.
func (m *Modules) importAt(n *Node) (Import, bool) {
	at := slices.IndexFunc(m.imports[n.File], func(i Import) bool { return i.Item.Holds(n) })
	if at < 0 {
		return Import{}, false
	}
	return m.imports[n.File][at], true
}

// moduleOf returns the file that a name stands for, or "".
func (m *Modules) moduleOf(name *Node) string {
	if name.Role == Name {
		for _, declared := range name.Declarations() {
			if i, isImport := m.importAt(declared); isImport && i.Name == "" && !i.Dotted {
				return i.Module
			}
		}
	}
	return ""
}

// Unimport implements Host.
func (m *Modules) Unimport(name *Node) bool {
	i, isImport := m.importAt(name)
	if isImport {
		m.dropped[i.Item] = true
	}
	if isImport && (i.Exports || isPackageHead(name.File.Path)) {
		m.Doubt(name, "%s is exported here, perhaps for code outside the project", name.Text())
	}
	return isImport
}

// isPackageHead reports whether a file exports whatever it imports.
func isPackageHead(path string) bool { return strings.HasPrefix(filepath.Base(path), "__init__.") }

// Spell implements Host.
func (m *Modules) Spell(ctx context.Context, name, site *Node) string {
	spelled := name.Text()
	if name.File == site.File {
		return spelled
	}
	declared := name.Declarations()
	if len(declared) == 0 {
		isBuiltIn := !slices.ContainsFunc(m.imports[name.File], func(i Import) bool { return i.Name == "*" && !i.Exports })
		switch {
		case strings.HasPrefix(spelled, "__") && spelled != "__debug__" && spelled != "__import__":
			m.Doubt(name, "%s has another value in %s", spelled, m.Relative(site.File.Path))
		case site.File.Root.Lookup(spelled) != nil && (isBuiltIn || !m.meansSame(ctx, name, site.File)):
			m.Unsupported(name, "%s means something else in %s", spelled, m.Relative(site.File.Path))
		}
		return spelled
	}
	if again := name.reassignment(); again != nil && (again.Written || again.Around(Function) != nil) {
		m.Unsupported(again, "%s is assigned here, so code in %s cannot use it", spelled, m.Relative(site.File.Path))
	}
	if patcher := m.system.Patcher(ctx, name.File.Path, spelled); patcher != "" {
		m.Doubt(name, "%s replaces %s in this module, which would no longer affect the code", m.Relative(patcher), spelled)
	}
	for _, wanted := range m.originsOf(declared) {
		wanted.TypeOnly = wanted.TypeOnly || wanted.Module != "" && m.system.IsErased(name)
		spelled = m.provide(ctx, site.File, wanted, name)
	}
	return spelled
}

// originsOf returns the imports with which another file gets what some top-level declarations bind.
func (m *Modules) originsOf(declared []*Node) []Import {
	var origins []Import
	for _, name := range declared {
		i, isImport := m.importAt(name)
		if !isImport || i.Conditional {
			return []Import{{Module: name.File.Path, Name: m.system.Export(m.Editor, declared[0]), Local: name.Text()}}
		}
		origins = append(origins, i)
	}
	return origins
}

// provide sees to it that a file has a name, and returns it.
func (m *Modules) provide(ctx context.Context, file *File, wanted Import, use *Node) string {
	if wanted.Module == file.Path && wanted.isNamed() {
		return wanted.Name
	}
	if wanted.Module == file.Path {
		m.Unsupported(use, "%s would have to import itself as %s", m.Relative(file.Path), wanted.Local)
	}
	for i, other := range m.added[file] {
		switch {
		case other.isSame(wanted):
			m.added[file][i].TypeOnly = other.TypeOnly && wanted.TypeOnly
			return wanted.Local
		case other.Local == wanted.Local && (!other.Dotted || !wanted.Dotted):
			m.Unsupported(use, "%s would have two meanings in %s", wanted.Local, m.Relative(file.Path))
		}
	}
	for _, name := range file.Names(wanted.Local) {
		present, isImport := m.importAt(name)
		_, leaves := m.arrivals[name]
		switch {
		case name.Binding() == nil && name.Around(Directive) == nil && !m.meansSame(ctx, use, file):
			m.Unsupported(name, "an import of %s would hide the one that is used here", wanted.Local)
		case name.Scope != file.Root, leaves, isImport && m.dropped[present.Item]:
		case isImport && present.Dotted && wanted.Dotted && !present.isSame(wanted):
		case (!isImport || !present.isSame(wanted)) && !m.meansSame(ctx, use, file):
			m.Unsupported(name, "the code needs %s, which means something else here", wanted.Local)
		case isImport && present.TypeOnly && !wanted.TypeOnly:
			m.dropped[present.Item] = true
		default:
			return wanted.Local
		}
	}
	m.added[file] = append(m.added[file], wanted)
	return wanted.Local
}

// meansSame reports whether a name leads to the same declaration at the top level of another file.
func (m *Modules) meansSame(ctx context.Context, name *Node, file *File) bool {
	meant := m.Meaning(ctx, name)
	for _, other := range slices.Backward(file.Names(name.Text())) {
		if !other.IsLocal() {
			there := m.Meaning(ctx, other)
			return meant.Path != "" && meant.Path == there.Path && meant.At == there.At
		}
	}
	return false
}

// computedName matches a string up to where a name is completed, as in f"visit_{kind}" or "visit_" + kind.
var computedName = regexp.MustCompile(`["'\x60]([\pL_$][\pL\pN_$]{2,})(?:\$?\{|%s|["']\s*\+)`)

// checkComputed doubts the change of a declaration whose name its file may put together, and then look up.
func (e *Editor) checkComputed(name *Node) {
	f := name.File
	if name.IsLocal() && name.Binding().Role != Class {
		return
	}
	for _, found := range computedName.FindAllStringSubmatchIndex(f.Text, -1) {
		prefix := f.Text[found[2]:found[3]]
		looksUp := f.Names("getattr") != nil || f.Names("globals") != nil || !e.Dialect.Indented && f.At(found[2]).Around(Index) != nil
		if looksUp && prefix != name.Text() && strings.HasPrefix(name.Text(), prefix) {
			e.Doubt(f.At(found[2]), "this string may be completed to %s, which is then looked up by name", name.Text())
		}
	}
}
