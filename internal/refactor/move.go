package refactor

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"sextant/internal/edit"
	"sextant/internal/lang"
	"sextant/internal/text"
)

// A relocation moves a top-level declaration from one module to another.
type relocation struct {
	*Modules
	name           *Node
	source, target *File
	// statements declare the name. There are several for overloads.
	statements []*Node
}

// MoveSymbol plans the move of a top-level declaration.
func (m *Modules) MoveSymbol(ctx context.Context, move lang.SymbolMove) error {
	name := m.NodeAt(ctx, move.Symbol.Path, move.Symbol.At)
	if name == nil {
		return m.err
	}
	if !m.Plan.Exists(move.Destination) && m.Fail(m.system.Create(move.Destination)) {
		return m.err
	}
	r := &relocation{Modules: m, name: name, source: name.File, target: m.Read(ctx, move.Destination)}
	if r.target == nil || !r.findStatements() {
		return m.err
	}
	isNeeded, isShared := false, false
	for _, reference := range move.Uses {
		use := m.NodeAt(ctx, reference.Path, reference.At)
		if use != nil && reference.Access != lang.Doc && !r.moves(use) {
			r.follow(ctx, use)
			isNeeded = isNeeded || use.File != r.target
			isShared = isShared || use.File != r.source
		}
	}
	if isShared {
		r.checkFilling()
	}
	if r.statements[0].HasToken("export") {
		m.checkNamespaces(ctx, name)
	}
	if m.isCollected(move.Symbol) && !strings.Contains(filepath.Base(move.Destination), "test") {
		m.Doubt(name, "the test runner may not look for %s in the destination", name.Text())
	}
	m.checkComputed(name)
	r.followWildcards(ctx)
	r.checkTarget(ctx)
	r.checkLoading(ctx)
	if m.err == nil {
		r.transfer(ctx, isNeeded)
	}
	if err := m.Finish(ctx); err != nil || r.target.Text != "" {
		return err
	}
	return KeepLineEnds(m.Plan, r.target.Path, r.source.Text)
}

// KeepLineEnds gives a new file the line ends of the text that its code came from.
func KeepLineEnds(plan *edit.Plan, path, source string) error {
	document, err := plan.Read(path)
	if err != nil {
		return err
	}
	if err := plan.Delete(path); err != nil {
		return err
	}
	return plan.Create(path, edit.WithLineEndsOf(source, document.Text))
}

// isCollected reports whether pytest calls a declaration because of its name.
func (e *Editor) isCollected(symbol lang.Symbol) bool {
	name := strings.ToLower(symbol.Name)
	return e.Dialect.Indented && symbol.Test && (strings.HasPrefix(name, "test") || strings.HasPrefix(name, "pytest_"))
}

func (r *relocation) moves(n *Node) bool {
	return slices.ContainsFunc(r.statements, func(statement *Node) bool { return statement.Holds(n) })
}

func (r *relocation) findStatements() bool {
	if r.name.Role != Name || r.name.Scope != r.source.Root {
		r.Unsupported(r.name, "%s is not declared at the top level of its module, so it cannot be moved by itself", r.name.Text())
		return false
	}
	for _, declared := range r.name.Occurrences() {
		statement := StatementOf(declared.Parent)
		switch {
		case declared.Written:
			r.Unsupported(declared, "%s is assigned here, which another module could not do", declared.Text())
		case declared.Scope == nil:
		case declared.Parent.Name != declared || statement.Parent != r.source.Root || declared.Parent.Value.Has(Assignment):
			r.Unsupported(declared, "%s is declared here under a condition, or together with other names", declared.Text())
		case statement.HasToken("default"):
			r.Unsupported(declared, "%s is the default export; use move_file, or give it a named export first", declared.Text())
		default:
			r.arrivals[declared] = r.target
			r.statements = append(r.statements, statement)
			if doc := DocstringOf(statement); doc != nil {
				r.statements = append(r.statements, doc)
			}
		}
	}
	return r.err == nil
}

// newImport returns the import of the name from its new module.
func (r *relocation) newImport(use *Node) Import {
	isType := !slices.ContainsFunc(r.name.Declarations(), func(n *Node) bool { return n.Parent.Role != Type })
	return Import{Module: r.target.Path, Name: r.name.Text(), Local: r.name.Text(), TypeOnly: isType || r.system.IsErased(use)}
}

// follow keeps one use working.
func (r *relocation) follow(ctx context.Context, use *Node) {
	name := r.name.Text()
	i, isImport := r.importAt(use)
	switch {
	case isImport && use.File == r.target && !i.Exports && i.Local != name:
		r.Unsupported(use, "the destination imports %s under another name", name)
	case isImport && use.File == r.target:
		r.dropped[i.Item] = true
	case isImport && i.Module == r.source.Path && i.Name == name:
		r.redirect(i)
	case isImport:
	case !use.Has(Name, Label) && use.File == r.source:
		r.provide(ctx, use.File, r.newImport(use), r.name) // It is in __all__, or in a quoted type.
	case !use.Has(Name, Label):
		if strings.Contains(use.Text(), stemOf(r.source.Path)+"."+name) {
			r.Doubt(use, "this string names %s in its old module", name)
		}
	case use.Whole() != use:
		r.followQualified(ctx, use.Whole())
	case use.Role == Label || use.Shorthand && use.Scope != nil || use.Around(Directive) != nil && use.Scope != nil:
		r.Unsupported(use, "%s is taken from its module in a way that cannot be redirected", name)
	case use.File != r.target && !use.IsLocal() && (use.File == r.source || use.Binding() == nil):
		r.provide(ctx, use.File, r.newImport(use), r.name)
	}
}

func stemOf(path string) string {
	if isPackageHead(path) {
		return filepath.Base(filepath.Dir(path))
	}
	return strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))
}

// redirect gives an import of the name a statement of its own, in the same place.
func (r *relocation) redirect(i Import) {
	if r.dropped[i.Item] {
		return
	}
	r.dropped[i.Item] = true
	i.Module = r.target.Path
	file := i.Item.File
	// It joins an import from the destination, if that is as unconditional as itself.
	isAtTop := i.Statement.Parent == file.Root && !i.Exports && i.Item.Text() == i.Spelled()
	if isAtTop && slices.ContainsFunc(r.imports[file], func(other Import) bool {
		return other.Module == i.Module && other.isNamed() && other.Statement.Parent == file.Root &&
			other.TypeOnly == i.TypeOnly && !other.Exports
	}) {
		r.added[file] = append(r.added[file], i)
		return
	}
	statement, err := r.system.Statement(file, []Import{i})
	r.Fail(err)
	r.successors[i.Statement] = append(r.successors[i.Statement], statement)
}

// followQualified handles module.name, unless that module only passes the name on.
func (r *relocation) followQualified(ctx context.Context, use *Node) {
	name := r.name.Text()
	if through := r.Meaning(ctx, use.First()); through.Path != r.source.Path && r.moduleOf(use.First()) != r.source.Path {
		return
	}
	switch {
	case use.Parent.Role == Assignment && use.Parent.First() == use:
		r.Unsupported(use, "%s is assigned here through its module", name)
	case use.IsHidden(name):
		r.Unsupported(use, "a local declaration hides %s here, so it cannot be imported", name)
	case use.File != r.target:
		r.provide(ctx, use.File, r.newImport(use.Last()), r.name)
	}
	r.checkEcho(use, name)
	r.Replace(use, name)
}

// followWildcards keeps the name in the modules that export all of the source's.
func (r *relocation) followWildcards(ctx context.Context) {
	words := text.Words(stemOf(r.source.Path))
	isPublic := r.statements[0].HasToken("export") || r.Dialect.Indented && !strings.HasPrefix(r.name.Text(), "_")
	if len(words) == 0 || !isPublic {
		return
	}
	if words[0] == "index" {
		words = []string{"export"} // It is imported by its folder.
	}
	for _, path := range r.system.SourcesContaining(words[0]) {
		document, err := r.Plan.Read(path)
		if err != nil || path == r.target.Path || !strings.Contains(document.Text, "export *") &&
			(!isPackageHead(path) || !strings.Contains(document.Text, "import *")) {
			continue
		}
		file := r.Read(ctx, path)
		passesOn := func(module string) int {
			return slices.IndexFunc(r.imports[file], func(i Import) bool { return i.Name == "*" && i.Module == module })
		}
		if at := passesOn(r.source.Path); at >= 0 && passesOn(r.target.Path) < 0 {
			wildcard := r.imports[file][at]
			next := r.newImport(r.name)
			next.Exports = wildcard.Exports
			next.Specifier = wildcard.Specifier
			statement, err := r.system.Statement(file, []Import{next})
			r.Fail(err)
			r.successors[wildcard.Statement] = append(r.successors[wildcard.Statement], statement)
		}
	}
}

// checkTarget fails if the name has another meaning in the destination.
func (r *relocation) checkTarget(ctx context.Context) {
	for _, other := range r.target.Names(r.name.Text()) {
		i, isImport := r.importAt(other)
		isTaken := other.Scope == r.target.Root && (!isImport || !r.dropped[i.Item])
		if isTaken || other.Binding() == nil && !isImport && !r.meansSame(ctx, r.name, r.target) {
			r.Invalid("No files were changed. Rename one of the two first.",
				"%s already has another %s, on line %d", r.Relative(r.target.Path), r.name.Text(), r.target.AtByte(other.Start).Line)
		}
	}
}

// checkLoading doubts the move of code whose effect depends on when, or whether, its module is loaded.
func (r *relocation) checkLoading(ctx context.Context) {
	name := r.name.Text()
	if patcher := r.system.Patcher(ctx, r.source.Path, name); patcher != "" {
		r.Doubt(r.name, "%s replaces %s in this module", r.Relative(patcher), name)
	}
	if prologue := r.source.Root.First(); !r.Dialect.Indented && isDocstring(prologue) && !strings.Contains(prologue.Text(), "strict") &&
		!strings.Contains(r.target.Text, strings.Trim(prologue.Text(), `"';`)) {
		r.Doubt(prologue, "the destination lacks this directive")
	}
	for _, declared := range r.name.Declarations() {
		definition := declared.Parent
		if decorator := r.Dialect.Wrapped(definition); decorator != nil {
			r.Doubt(decorator, "this decorator may register %s, and would run only when the new module is loaded", name)
		}
		if definition.Has(Function, Class, Type) || definition.Value == nil {
			continue
		}
		for call := range definition.Value.All() {
			if call.Role != Call || !isAtLoad(call) {
				continue
			}
			for own := range call.First().All() {
				if own.Role == Name && own.Binding() == r.source.Root && r.isProjects(own) {
					r.Doubt(call, "the value of %s calls %s, which would happen at another time", name, own.Text())
				}
			}
		}
	}
}

// isProjects reports whether a top-level name is declared in the project.
func (r *relocation) isProjects(name *Node) bool {
	i, isImport := r.importAt(name.Declarations()[0])
	return !isImport || i.Module != ""
}
