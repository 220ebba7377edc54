package golang

import (
	"cmp"
	"context"
	"go/ast"
	"go/token"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"sextant/internal/edit"
	"sextant/internal/fault"
	"sextant/internal/lang"
	"sextant/internal/text"
)

func (e *engine) Move(ctx context.Context, plan *edit.Plan, from, to string) (gaps []lang.Gap, err error) {
	v := e.newEditBuilder()
	if info, statErr := os.Stat(from); statErr == nil && info.IsDir() {
		gaps, err = v.moveFolder(from, to)
	} else if filepath.Dir(from) != filepath.Dir(to) && filepath.Ext(to) == ".go" {
		gaps, err = v.moveFile(ctx, from, to)
	}
	if err != nil {
		return nil, err
	}
	return gaps, v.commit(plan)
}

// moveFolder needs no types, and so covers the files for other platforms too.
func (v *editBuilder) moveFolder(from, to string) (gaps []lang.Gap, err error) {
	e := v.engine
	oldPath := e.layout.importPath(from)
	newPath := e.layout.importPath(to)
	if m := e.layout.moduleOf(from); m == nil || m.dir == from {
		return nil, nil // A module takes its import paths along.
	}
	// A package that was named after its folder is renamed with it.
	oldName := e.packageIn(from)
	newName := conventionalName(newPath)
	if oldName != conventionalName(oldPath) || oldName == "main" || !token.IsIdentifier(newName) || newName == "main" {
		newName = oldName
	}
	moves := func(imported string) bool {
		rest, below := strings.CutPrefix(imported+"/", oldPath+"/")
		return below &&
			!slices.ContainsFunc(e.layout.modules, func(m *module) bool {
				return text.Within(from, m.dir) && text.Within(m.dir, filepath.Join(from, rest))
			})
	}
	for _, f := range e.index.Load().Sorted {
		renamed := filepath.Dir(f.path) == from && newName != oldName && strings.TrimSuffix(f.packageName, "_test") == oldName
		if f.readErr != "" {
			gaps = append(gaps, lang.Gap{Path: f.path, Reason: f.readErr, Local: true})
		}
		if f.readErr != "" || !renamed && !slices.ContainsFunc(f.imports, moves) {
			continue
		}
		parsed, err := v.parse(f.path)
		if err != nil {
			return nil, err
		}
		if renamed {
			v.renamePackage(parsed, newName)
		}
		for _, spec := range parsed.tree.Imports {
			if imported := importPathOf(spec); moves(imported) {
				v.repoint(
					parsed,
					spec,
					newPath+imported[len(oldPath):],
					imported == oldPath && spec.Name == nil && newName != oldName,
					newName,
				)
			}
		}
	}
	return gaps, nil
}

// renamePackage keeps the suffix of an external test, and changes the name in the package's comment.
func (v *editBuilder) renamePackage(file *parsedFile, name string) {
	old, external := strings.CutSuffix(file.tree.Name.Name, "_test")
	if doc := file.tree.Doc; doc != nil && !external {
		if at := strings.Index(file.source(doc), "Package "+old+" "); at >= 0 {
			start := file.offset(doc.Pos()) + at + len("Package ")
			v.replace(file, edit.Span{Start: start, End: start + len(old), Text: name})
		}
	}
	if external && isTest(file.path) {
		name += "_test"
	}
	v.replace(file, file.span(file.tree.Name, name))
}

// repoint gives an import a new path. Where the package's new name is taken, the file goes on using the old one.
func (v *editBuilder) repoint(file *parsedFile, spec *ast.ImportSpec, path string, renamed bool, newName string) {
	oldName := v.engine.importingOf(spec).name
	written := strconv.Quote(path)
	if renamed && (v.isTaken(file, newName) || file.qualifiers()[newName] != nil) {
		written, renamed = oldName+" "+written, false
	}
	v.replace(file, file.span(spec.Path, written))
	for _, selector := range file.qualified() {
		if renamed && file.source(selector.X) == oldName {
			v.replace(file, file.span(selector.X, newName))
		}
	}
}

// A relocation takes one file's declarations to another package.
type relocation struct {
	*editBuilder
	moved    *parsedFile
	from, to namedImport
	toDir    string
}

func (v *editBuilder) moveFile(ctx context.Context, from, to string) ([]lang.Gap, error) {
	e := v.engine
	moved, err := v.parse(from)
	if err != nil {
		return nil, err
	}
	oldName, toDir := moved.tree.Name.Name, filepath.Dir(to)
	m := relocation{
		editBuilder: v,
		moved:       moved,
		toDir:       toDir,
		from:        namedImport{oldName, e.layout.importPath(filepath.Dir(from))},
		to:          namedImport{e.packageIn(toDir), e.layout.importPath(toDir)},
	}
	if m.to.name == "" {
		m.to.name = conventionalName(m.to.path)
		if !token.IsIdentifier(m.to.name) || oldName == "main" && declares([]*file{e.index.Load().files[from]}, "main") {
			m.to.name = strings.TrimSuffix(oldName, "_test")
		}
	}
	if strings.TrimSuffix(oldName, "_test") != m.to.name {
		v.renamePackage(moved, m.to.name)
	}
	if reason := e.unanswerable(from); reason != "" || moved.broken {
		if len(moved.declarations()) == 0 {
			return nil, nil
		}
		return nil, fault.New(fault.Unsupported, "cannot find the uses of the declarations in %s: %s",
			text.Relative(e.layout.root, from), cmp.Or(reason, lang.SyntaxErrors)).
			WithHint("Move its whole folder, or move it by hand.")
	}
	gaps, err := m.followDeclarations(ctx)
	if err != nil || strings.HasSuffix(oldName, "_test") {
		return gaps, err
	}
	for _, selector := range moved.qualified() {
		if slices.Contains(e.importsOf(moved), namedImport{moved.source(selector.X), m.to.path}) {
			v.replace(moved, moved.span(selector, selector.Sel.Name))
		}
	}
	return gaps, m.qualifyWhatStays(ctx)
}

// followDeclarations points the other files' uses of the moved declarations to their new package.
func (m relocation) followDeclarations(ctx context.Context) (gaps []lang.Gap, err error) {
	for _, symbol := range m.declared(m.moved) {
		if symbol.Handle != symbol.Name || symbol.Name == "init" {
			continue
		}
		uses, more, err := m.engine.References(ctx, symbol, false)
		if err != nil {
			return nil, err
		}
		for _, gap := range more {
			// The file that a local gap names has the symbol's name, and need not have the file's.
			if gap.Local {
				return nil, fault.New(fault.Unsupported, "%s may use %s, and %s",
					text.Relative(m.engine.layout.root, gap.Path), symbol.Name, gap.Reason).
					WithHint("Move the whole folder, or move the file by hand.")
			}
			gaps = append(gaps, gap)
		}
		for _, use := range uses {
			if use.Path == m.moved.path || use.Access == lang.Doc || use.Library {
				continue
			}
			user, err := m.parse(use.Path)
			if err != nil {
				return nil, err
			}
			nodes := user.around(use.At)
			whole, name := nodes[0], symbol.Name
			if selector, ok := nodes[1].(*ast.SelectorExpr); ok && selector.Sel == whole {
				whole = selector
			}
			if filepath.Dir(use.Path) != m.toDir || user.tree.Name.Name != m.to.name {
				name = m.qualifier(user, m.to) + "." + name
			}
			m.replace(user, user.span(whole, name))
		}
	}
	return gaps, nil
}

// qualifyWhatStays has the moved file import what it uses of its old package.
func (m relocation) qualifyWhatStays(ctx context.Context) error {
	for _, f := range m.engine.siblings(m.moved.path, m.from.name) {
		for _, symbol := range f.declarations {
			if f.path == m.moved.path || f.excludedReason != "" || symbol.Handle != symbol.Name {
				continue
			}
			var places []place
			for _, position := range m.moved.identifiers(symbol.Name) {
				places = append(places, place{m.moved, position})
			}
			places, err := m.engine.referringTo(ctx, symbol, places)
			if err != nil {
				return err
			}
			for _, use := range places {
				// A receiver cannot be qualified, and the compiler says so best as it stands.
				if nodes := m.moved.around(use.at); !isReceiver(nodes) {
					m.replace(m.moved, m.moved.span(nodes[0], m.qualifier(m.moved, m.from)+"."+symbol.Name))
				}
			}
		}
	}
	return nil
}

func isReceiver(nodes []ast.Node) bool {
	function, ok := nodes[len(nodes)-2].(*ast.FuncDecl)
	return ok && function.Recv != nil && nodes[len(nodes)-3] == function.Recv
}
