package python

import (
	"context"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"sextant/internal/backend/generic"
	"sextant/internal/edit"
	"sextant/internal/fault"
	"sextant/internal/refactor"
	"sextant/internal/syntax"
	"sextant/internal/text"
)

// moduleSystem is Python's imports for package refactor.
type moduleSystem struct {
	modules
	plan *edit.Plan
}

func newModuleSystem(e *generic.Engine, plan *edit.Plan) refactor.ModuleSystem {
	return moduleSystem{newModules(e), plan}
}

// Create also makes packages of the new folders in a package.
func (m moduleSystem) Create(path string) error {
	var folders []string
	dir := filepath.Dir(path)
	for ; !text.Exists(dir); dir = filepath.Dir(dir) {
		folders = append(folders, dir)
	}
	for _, folder := range folders {
		if head := filepath.Join(folder, "__init__.py"); isPackage(dir) && head != path {
			if err := m.plan.Create(head, ""); err != nil {
				return err
			}
		}
	}
	return m.plan.Create(path, "")
}

// fileOf returns the project's file that an import names, or "". It may be one that the plan creates.
func (m moduleSystem) fileOf(importer, name string) string {
	stem, _ := m.find(importer, name)
	stems := []string{stem}
	if stem == "" {
		stems = nil
		for _, root := range append([]string{filepath.Dir(importer)}, m.roots...) {
			stems = append(stems, below(root, name))
		}
	}
	for _, stem := range stems {
		for _, path := range []string{filepath.Join(stem, "__init__.py"), stem + ".py"} {
			if text.Exists(path) && len(stems) == 1 || !text.Exists(path) && m.plan.Exists(path) {
				return path
			}
		}
	}
	return ""
}

func (m moduleSystem) Imports(_ context.Context, file *refactor.File) []refactor.Import {
	return m.importsOf(file)
}

func (m moduleSystem) importsOf(file *refactor.File) []refactor.Import {
	var all []refactor.Import
	for statement := range file.Root.All() {
		if statement.Role != refactor.Directive {
			continue
		}
		for _, item := range itemsOf(statement) {
			i := m.importOf(statement, item)
			if guard := statement.Parent.Parent; guard != nil && !guard.Has(refactor.Function, refactor.Class) {
				i.TypeOnly = isTypeGuard(guard) && guard.Children[1] == statement.Parent
				i.Conditional = !i.TypeOnly
			}
			all = append(all, i)
		}
	}
	return all
}

func isTypeGuard(n *treeNode) bool {
	return n.Is("if_statement") && lastName(n.First().Text()) == "TYPE_CHECKING"
}

func (m moduleSystem) importOf(statement, item *treeNode) refactor.Import {
	path := statement.File.Path
	name := item.Text()
	i := refactor.Import{Item: item, Statement: statement}
	i.Local, _, _ = strings.Cut(name, ".")
	if item.Is("aliased_import") {
		name = item.First().Text()
		i.Local = item.Last().Text()
	}
	switch statement.Kind {
	case "import_statement":
		i.Specifier = name
		i.Dotted = !item.Is("aliased_import")
	case "future_import_statement":
		i.Specifier, i.Name = "__future__", name
	default:
		i.Specifier, i.Name = statement.First().Text(), name
	}
	i.Module = m.fileOf(path, i.Specifier)
	if i.Name == "*" {
		i.Local = ""
	} else if submodule := m.submodule(path, i.Specifier, i.Name); submodule != "" {
		i.Module, i.Name = submodule, ""
	}
	return i
}

// submodule returns the file that `from a import b` loads as a.b, or "".
func (m moduleSystem) submodule(importer, from, name string) string {
	if from == "" || name == "" {
		return ""
	}
	path := m.fileOf(importer, joinName(from, name))
	if path == "" {
		return ""
	}
	if _, otherwise := m.binds(filepath.Dir(stemOf(path)), name); otherwise {
		return ""
	}
	return path
}

// nameOf returns how a file names a module: relatively if it does so with others.
func (m moduleSystem) nameOf(file *refactor.File, stem, like string) (string, error) {
	root := innermost(m.roots, stem)
	// A folder of scripts or tests is on the path of its own files, and its name may not be importable.
	top, _, isNested := strings.Cut(nameUnder(root, stem), ".")
	if isNested && !m.plan.Exists(filepath.Join(root, top, "__init__.py")) && !strings.HasPrefix(like, ".") && !m.isImported(top) {
		root = filepath.Dir(file.Path)
		if !text.Within(root, stem) {
			return "", fault.New(fault.Unsupported, "%s would import %s, which is in no package",
				text.Relative(m.root, file.Path), text.Relative(m.root, stem)).
				WithHint("No files were changed. Add an __init__.py to %s, or choose another destination.", top)
		}
	}
	isRelative := strings.HasPrefix(like, ".") || like == "" && strings.Contains(file.Text, "\nfrom .") || file.Text == "" && like == ""
	name := ""
	if isRelative && isPackage(filepath.Dir(file.Path)) {
		name = relativeName(root, file.Path, stem)
	}
	if name == "" {
		name = nameUnder(root, stem)
	}
	parts := strings.FieldsFunc(name, func(c rune) bool { return c == '.' })
	if root == "" || slices.ContainsFunc(parts, func(part string) bool { return !isWord(part) }) {
		return "", fault.New(fault.InvalidArgument, "%s could not import %s, whose path is not a valid module name",
			text.Relative(m.root, file.Path), text.Relative(m.root, stem)).
			WithHint("No files were changed. Choose a destination of letters, digits and underscores.")
	}
	return name, nil
}

// isImported reports whether a source imports from a top-level package.
func (m moduleSystem) isImported(name string) bool {
	statement := regexp.MustCompile(`(?m)^\s*(?:from|import) ` + regexp.QuoteMeta(name) + `\b`)
	return slices.ContainsFunc(m.engine.SourcesContaining(name), func(path string) bool {
		code, err := m.engine.ReadMasked(path)
		return err == nil && statement.MatchString(code.Masked)
	})
}

func (m moduleSystem) Statement(file *refactor.File, imports []refactor.Import) (string, error) {
	first := imports[0]
	from := first.Specifier
	var err error
	if first.Module != "" && !first.Dotted {
		from, err = m.nameOf(file, stemOf(first.Module), first.Specifier)
	}
	alias := first.Local
	switch {
	case first.Dotted:
		return spell("", from, ""), err
	case first.Name == "":
		name := lastName(from)
		parent := strings.TrimSuffix(from, name)
		if strings.Trim(parent, ".") != "" {
			parent = strings.TrimSuffix(parent, ".")
		}
		if alias == name {
			alias = ""
		}
		if first.Module == "" {
			return spell("", from, first.Local), err
		}
		return spell(parent, name, alias), err
	}
	var items []string
	for _, i := range imports {
		if i.Item != nil && i.Item.File == file {
			items = append(items, i.Item.Text()) // `a as a` exports it.
		} else {
			items = append(items, i.Spelled())
		}
	}
	slices.Sort(items)
	return spell(from, strings.Join(items, ", "), ""), err
}

func (m moduleSystem) Insert(e *refactor.Editor, file *refactor.File, groups [][]refactor.Import) {
	var future, libraries, own, typed []string
	for _, group := range groups {
		statement, err := m.Statement(file, group)
		e.Fail(err)
		switch first := group[0]; {
		case first.Specifier == "__future__":
			future = append(future, statement+"\n")
		case first.TypeOnly:
			typed = append(typed, statement+"\n")
		case first.Module == "":
			libraries = append(libraries, statement+"\n")
		default:
			own = append(own, statement+"\n")
		}
	}
	guard := ""
	if at := slices.IndexFunc(file.Root.Children, isTypeGuard); at >= 0 && typed != nil {
		first := file.Root.Children[at].Children[1].First()
		e.Insert(file, first.Start, strings.Join(typed, first.Indent())+first.Indent())
	} else if typed != nil {
		if file.Root.Lookup("TYPE_CHECKING") == nil {
			libraries = append(libraries, "from typing import TYPE_CHECKING\n")
		}
		guard = "if TYPE_CHECKING:\n    " + strings.Join(typed, "    ")
	}
	blocks := []string{strings.Join(future, ""), strings.Join(libraries, ""), strings.Join(own, ""), guard}
	end := file.AfterImports()
	if end < 0 {
		if blocks = slices.DeleteFunc(blocks, func(block string) bool { return block == "" }); len(blocks) > 0 {
			e.InsertLines(file, file.Opening(), strings.Join(blocks, "\n")+"\n\n")
		}
		return
	}
	if future != nil {
		e.InsertLines(file, file.Opening(), blocks[0]+"\n")
	}
	e.InsertLines(file, m.afterLibraries(file), blocks[1])
	if guard != "" {
		blocks[2] += "\n" + guard
	}
	e.InsertLines(file, end, blocks[2])
}

// afterLibraries returns the start of the line after a file's leading imports of libraries.
func (m moduleSystem) afterLibraries(file *refactor.File) int {
	offset := file.Opening()
	for _, i := range m.importsOf(file) {
		if i.Module != "" || i.Statement.End > file.AfterImports() {
			break
		}
		offset = file.NextLine(i.Statement.End)
	}
	return offset
}

func (moduleSystem) Export(_ *refactor.Editor, declared *treeNode) string { return declared.Text() }

// IsErased accepts annotations that are not evaluated, unless a class may read its own, as a dataclass or a model does.
func (moduleSystem) IsErased(use *treeNode) bool {
	annotation := use.Around(refactor.Type)
	if annotation == nil || !strings.Contains(use.File.Scan.Masked, "from __future__ import annotations") {
		return false
	}
	owner := annotation.Around(refactor.Function, refactor.Class)
	return owner.Has(refactor.Function) && wrapped(owner) == nil
}

func (m moduleSystem) Loads(_ context.Context, path, source string) []string {
	code := m.engine.Mask(source)
	s := parseSource(path, code.Document, syntax.Python.Scan(source))
	var loaded []string
	for _, statement := range s.imports() {
		if s.isDeferred(statement.Start) {
			continue
		}
		for _, item := range statement.items {
			module := m.submodule(path, statement.from.Text, item.name.Text)
			if module == "" && statement.from.Text != "" {
				module = m.fileOf(path, statement.from.Text)
			} else if module == "" {
				module = m.fileOf(path, item.name.Text)
			}
			if module == "" || module == path {
				continue
			}
			loaded = append(loaded, module)
			// Its packages are loaded first. Those around the importer are under way already.
			for dir := filepath.Dir(stemOf(module)); isPackage(dir) && !text.Within(dir, path); dir = filepath.Dir(dir) {
				loaded = append(loaded, filepath.Join(dir, "__init__.py"))
			}
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(loaded)))
}

// isDeferred reports whether an offset is in a function, or in a block for type checkers.
func (s *source) isDeferred(offset int) bool {
	for around := s.scopeAt(offset); around != nil; around = around.parent {
		if around.isFunction() {
			return true
		}
	}
	for _, line := range slices.Backward(s.top.body) {
		if line.start <= offset && line.start == s.LineStart(line.start) {
			return strings.HasPrefix(line.code(), "if ") &&
				strings.Contains(line.code(), "TYPE_CHECKING") && !strings.Contains(line.code(), "not ")
		}
	}
	return false
}

func (m moduleSystem) SourcesContaining(word string) []string {
	return m.engine.SourcesContaining(word)
}

// Patcher looks for patch("a.b.name"), setattr(b, "name", …) and b.name = …, also where a file has another name for b.
func (m moduleSystem) Patcher(_ context.Context, module, name string) string {
	for _, path := range m.engine.SourcesContaining(name) {
		code, err := m.engine.ReadMasked(path)
		if err != nil || path == module {
			continue
		}
		names := []string{regexp.QuoteMeta(filepath.Base(stemOf(module)))}
		for _, statement := range statements(code) {
			for _, item := range statement.items {
				if item.alias != "" && lastName(item.name.Text) == filepath.Base(stemOf(module)) {
					names = append(names, item.alias)
				}
			}
		}
		quoted := regexp.QuoteMeta(name)
		patch := `\b(?:` + strings.Join(names, "|") + `)(?:\.` + quoted + `(?:["']|\s*=[^=])|,\s*["']` + quoted + `["'])`
		if regexp.MustCompile(patch).MatchString(code.Text) {
			return path
		}
	}
	return ""
}
