package refactor

import (
	"context"
	"regexp"
	"slices"
	"strings"
)

// This file looks for the ways in which JavaScript reaches a declaration without a reference that an engine reports.

// search parses the sources that have a word and pass a test of their text, and doubts the nodes of which objects says
// something. The files do not become part of the edit. One that cannot be parsed is doubted at a name.
func (m *Modules) search(ctx context.Context, name *Node, word string, mayMatter func(path, source string) bool,
	objects func(reader *Modules, n *Node) string,
) {
	for _, path := range m.system.SourcesContaining(word) {
		if m.Force || m.err != nil || len(m.doubts) >= maxDoubts {
			return
		}
		source, err := m.Engine.Source(ctx, path)
		if m.Fail(err) || source.Document == nil || !mayMatter(path, source.Document.Text) {
			continue
		}
		reader := m
		if m.files[path] == nil {
			reader = NewModules(m.Options, m.system)
		}
		file := reader.Read(ctx, path)
		if file == nil {
			m.Doubt(name, "%s may reach %s without naming its declaration, and cannot be checked", m.Relative(path), name.Text())
			continue
		}
		for n := range file.Root.All() {
			if why := objects(reader, n); why != "" {
				m.Doubt(n, "%s", why)
			}
		}
	}
}

// checkNamesakes doubts the other members that have a method's name. Types match by shape, so a call of one may run the other.
func (m *Modules) checkNamesakes(ctx context.Context, name *Node, isHarmless func(other *Node) bool) {
	if m.Dialect.Indented || !name.Has(Label, Literal) || name.Text() == "constructor" || isPrivate(name) {
		return
	}
	word := unquoted(name)
	quoted := regexp.QuoteMeta(word)
	declares := regexp.MustCompile(`(?:^|[^.\w$])` + quoted + `\b|\.` + quoted + `\s*=[^=]`)
	mayDeclare := func(_, source string) bool { return strings.HasSuffix(word, "$") || declares.MatchString(source) }
	m.search(ctx, name, word, mayDeclare, func(_ *Modules, n *Node) string {
		if n == name || !n.Has(Name, Label, Literal) || unquoted(n) != word || !mayBeMethod(n) || isPrivate(n) || isHarmless(n) {
			return ""
		}
		return "this is another member named " + word + "; types match by shape, so a call of one may run the other"
	})
}

func unquoted(name *Node) string { return strings.Trim(name.Text(), `"'`) }

// isPrivate reports whether a member's class matches no other by its shape.
func isPrivate(name *Node) bool {
	return strings.HasPrefix(name.Text(), "#") || slices.ContainsFunc(name.Parent.Children, func(child *Node) bool {
		return child.Is("accessibility_modifier") && child.Text() != "public"
	})
}

// mayBeMethod reports whether a name declares or assigns a member that may hold a function.
func mayBeMethod(name *Node) bool {
	definition := name.Parent
	value := definition.Value
	switch whole := name.Whole(); {
	case name.Shorthand:
		return definition.Role == Display
	case definition.Is("pair") && definition.First() == name:
		value = definition.Last()
	case whole != name && whole.Parent.Role == Assignment && whole.Parent.First() == whole:
		value = whole.Parent.Last()
	case definition.Name != name || name.Role == Name && !definition.Escapes:
		return false
	case definition.Role == Function:
		return true
	case definition.Type != nil:
		return !hasPlainType(definition)
	}
	return !value.Has(Literal, Display)
}

var namespaceImport = regexp.MustCompile(`\*\s*as\b`)

// checkNamespaces doubts each use of `import * as` that takes an exported name's module as a whole.
func (m *Modules) checkNamespaces(ctx context.Context, name *Node) {
	if m.Dialect.Indented || name.Scope != name.File.Root || name.Parent.Role == Type {
		return
	}
	module := name.File.Path
	imports := func(path, source string) bool {
		return namespaceImport.MatchString(source) && slices.Contains(m.system.Loads(ctx, path, source), module)
	}
	m.search(ctx, name, "as", imports, func(reader *Modules, n *Node) string {
		isWhole := n.Role == Name && n.Scope == nil && reader.moduleOf(n) == module && !m.system.IsErased(n) && !isSelectedFrom(n)
		if n.Is("namespace_export") {
			i, _ := reader.importAt(n)
			isWhole = i.Module == module && !i.TypeOnly
		}
		if !isWhole {
			return ""
		}
		return m.Relative(module) + " is used as a whole here, which may reach " + name.Text() + " without naming it"
	})
}

// isSelectedFrom reports whether a use of an object spells out the members that it takes.
func isSelectedFrom(use *Node) bool {
	switch parent := use.Parent; parent.Role {
	case Member:
		return true
	case Index:
		return parent.Last().Has(Literal)
	case Declarator:
		return parent.Name.Is("object_pattern") && !parent.Name.Last().Is("rest_pattern")
	default:
		return false
	}
}

// isExported reports whether a JavaScript module exports a top-level name.
func isExported(name *Node) bool {
	return slices.ContainsFunc(name.Occurrences(), func(n *Node) bool {
		return n.Parent.Is("export_specifier", "export_statement") || n.Scope != nil && n.Top().Is("export_statement")
	})
}
