package golang

import (
	"context"
	"go/ast"
	gobuild "go/build"
	"go/token"
	"io"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"sextant/internal/edit"
	"sextant/internal/fault"
	"sextant/internal/lang"
	"sextant/internal/refactor"
	"sextant/internal/syntax"
	"sextant/internal/text"
)

// A symbolMove takes a declaration, and a type's methods, to another file.
type symbolMove struct {
	*editBuilder
	lang.SymbolMove
	home, target *parsedFile
	from, to     namedImport
	parts        []movedPart
}

// A movedPart is a declaration with its comments. keyword is set for one that leaves a group.
type movedPart struct {
	file    *parsedFile
	span    edit.Span
	node    ast.Node
	keyword string
}

func (p movedPart) holds(path string, offset int) bool {
	return p.file.path == path && p.span.Start <= offset && offset < p.span.End
}

// MoveSymbol implements lang.SymbolMover.
func (e *engine) MoveSymbol(ctx context.Context, plan *edit.Plan, move lang.SymbolMove) error {
	m := &symbolMove{editBuilder: e.newEditBuilder(), SymbolMove: move}
	isNew := !plan.Exists(move.Destination)
	if err := m.open(plan, isNew); err != nil {
		return err
	}
	if err := m.findParts(); err != nil {
		return err
	}
	if err := m.checkBehaviour(); err != nil {
		return err
	}
	if err := m.followUses(); err != nil {
		return err
	}
	var moved strings.Builder
	removed := map[*parsedFile][]edit.Span{}
	for _, part := range m.parts {
		if err := m.respell(ctx, part); err != nil {
			return err
		}
		name := part.file.offset(part.node.Pos())
		comment := m.take(part.file, edit.Span{Start: part.span.Start, End: name})
		moved.WriteString("\n" + comment + part.keyword + m.take(part.file, edit.Span{Start: name, End: part.span.End}) + "\n")
		removed[part.file] = append(removed[part.file], part.span)
	}
	for file, spans := range removed {
		slices.SortFunc(spans, func(a, b edit.Span) int { return a.Start - b.Start })
		m.replace(file, syntax.Removals(file.document.Text, spans...)...)
	}
	end := len(m.target.document.Text)
	m.replace(m.target, edit.Span{Start: end, End: end, Text: moved.String()})
	if err := m.commit(plan); err != nil || !isNew {
		return err
	}
	return refactor.KeepLineEnds(plan, move.Destination, m.home.document.Text)
}

var buildLine = regexp.MustCompile(`(?m)^//go:build [^\r\n]*`)

func constraintOf(file *parsedFile) string {
	return buildLine.FindString(file.document.Text[:file.offset(file.tree.Package)])
}

// open reads the two files, and creates the destination if need be.
func (m *symbolMove) open(plan *edit.Plan, isNew bool) (err error) {
	e := m.engine
	if _, err := e.planned(plan, m.Symbol.Path); err != nil {
		return err
	}
	m.home, _ = m.parse(m.Symbol.Path) // It has just been read.
	dir := filepath.Dir(m.Destination)
	m.from = namedImport{m.home.tree.Name.Name, e.layout.importPath(filepath.Dir(m.home.path))}
	m.to = namedImport{e.packageIn(dir), e.layout.importPath(dir)}
	if m.to.path == m.from.path {
		m.to.name = m.from.name
	} else if m.to.name == "" {
		m.to.name = conventionalName(m.to.path)
	}
	if e.layout.moduleOf(m.Destination) == nil || !token.IsIdentifier(m.to.name) {
		return fault.New(fault.InvalidArgument, "%s is in no module, or its folder's name is no package name",
			text.Relative(e.layout.root, m.Destination)).
			WithHint("Choose another destination.")
	}
	if isNew {
		head := refactor.Licence(syntax.Go, m.home.document.Text)
		if constraint := constraintOf(m.home); constraint != "" {
			head += constraint + "\n\n"
		}
		if err := plan.Create(m.Destination, head+"package "+m.to.name+"\n"); err != nil {
			return err
		}
	}
	m.target, err = e.planned(plan, m.Destination)
	if err == nil {
		m.to.name = m.target.tree.Name.Name
	}
	return err
}

func (m *symbolMove) findParts() error {
	symbol := m.Symbol
	if err := m.refuseEntryPoint(symbol, ""); err != nil {
		return err
	}
	isOwn := symbol.Handle == symbol.Name
	if !isOwn && (symbol.Kind != lang.Method || m.from != m.to) {
		return m.unsupportedAt(symbol.Path, symbol.At, "%s must stay in the package of its type; move the type", symbol.Name)
	}
	symbols := []lang.Symbol{symbol}
	for _, file := range m.engine.siblings(symbol.Path, m.from.name) {
		for _, method := range file.declarations {
			isMethod := method.Kind == lang.Method && method.Depth == 0 && method.Handle == symbol.Name+"#"+method.Name
			if isOwn && isMethod && (file.path == symbol.Path || m.from != m.to) {
				symbols = append(symbols, method)
			}
		}
	}
	for _, symbol := range symbols {
		file, err := m.parse(symbol.Path)
		if err != nil {
			return err
		}
		span, isWhole, err := file.removal(symbol)
		nodes := file.around(symbol.At)
		part := movedPart{file: file, span: span, node: nodes[len(nodes)-2]}
		if group, isGroup := part.node.(*ast.GenDecl); isGroup && len(group.Specs) > 1 {
			part.node = nodes[1]
			part.keyword = group.Tok.String() + " "
			value, _ := part.node.(*ast.ValueSpec)
			isWhole = isWhole && (group.Tok != token.CONST || value.Values != nil && text.WordOffsets(file.source(value), "iota") == nil)
		}
		if err != nil || !isWhole || file.offset(part.node.Pos()) < span.Start {
			return m.unsupportedAt(symbol.Path, symbol.At,
				"%s is a member, or shares its declaration or its iota with other names", symbol.Name)
		}
		m.parts = append(m.parts, part)
	}
	return nil
}

var (
	boundToFile = regexp.MustCompile(`(?m)^\s*//(?:go:embed|go:linkname|export)\b`)
	runByGoTest = regexp.MustCompile(`^(?:Test|Benchmark|Example|Fuzz)`)
)

// checkBehaviour refuses what would compile here, and differ on another platform or when the program starts.
func (m *symbolMove) checkBehaviour() error {
	for _, part := range m.parts {
		at := part.file.position(part.node.Pos())
		why := ""
		switch {
		case boundToFile.MatchString(part.file.document.Text[part.span.Start:part.span.End]):
			return m.unsupportedAt(part.file.path, at, "the declaration has a directive that ties it to its file")
		case constraintOf(part.file) != constraintOf(m.target) || platformOf(part.file.path) != platformOf(m.Destination):
			why = "the destination has other build constraints"
		case isTest(part.file.path) && !isTest(m.Destination) && runByGoTest.MatchString(m.Symbol.Name):
			why = "go test would no longer run it"
		case m.Symbol.Kind == lang.Variable && m.callsAtStart(part):
			why = "its value is computed by a call, and variables would be initialized in another order"
		}
		if why != "" && !m.Force {
			return fault.New(fault.Conflict, "%s:%d: %s", text.Relative(m.engine.layout.root, part.file.path), at.Line, why).
				WithHint("No files were changed. Fix the cause, or pass `force` to apply the edit anyway.")
		}
	}
	return nil
}

// platformOf returns the end of a file's name, if that limits the platforms that it is built for.
func platformOf(path string) string {
	nowhere := gobuild.Context{GOOS: "none", GOARCH: "none", OpenFile: func(string) (io.ReadCloser, error) {
		return io.NopCloser(strings.NewReader("package p")), nil
	}}
	if isGeneral, _ := nowhere.MatchFile("", filepath.Base(path)); isGeneral { // Reading cannot fail.
		return ""
	}
	name := strings.TrimSuffix(strings.TrimSuffix(filepath.Base(path), ".go"), "_test")
	return name[strings.IndexByte(name, '_')+1:]
}

// constructors are the functions of the standard library that only make a value.
var constructors = []string{"errors.New", "fmt.Errorf", "fmt.Sprintf", "regexp.MustCompile", "strings.NewReplacer", "reflect.TypeOf"}

func (m *symbolMove) callsAtStart(part movedPart) (calls bool) {
	ast.Inspect(part.node, func(node ast.Node) bool {
		if call, isCall := node.(*ast.CallExpr); isCall {
			callee := part.file.source(call.Fun)
			_, converts := call.Fun.(*ast.ArrayType)
			calls = calls || !converts && !slices.Contains(constructors, callee) && !slices.Contains(pure, callee)
		}
		_, isLater := node.(*ast.FuncLit)
		return !isLater
	})
	return calls
}

func (m *symbolMove) moves(file *parsedFile, at text.Position) bool {
	offset := file.document.ByteOffset(at)
	return slices.ContainsFunc(m.parts, func(part movedPart) bool { return part.holds(file.path, offset) })
}

// followUses points the uses to the new package.
func (m *symbolMove) followUses() error {
	name := m.Symbol.Name
	for _, use := range m.Uses {
		user, err := m.parse(use.Path)
		if err != nil {
			return err
		}
		if m.from == m.to || use.Access == lang.Doc || m.moves(user, use.At) {
			continue
		}
		nodes := user.around(use.At)
		whole, spelled := nodes[0], name
		if selector, ok := nodes[1].(*ast.SelectorExpr); ok && selector.Sel == whole {
			whole = selector
			if !slices.Contains(user.qualified(), selector) {
				continue // It selects an embedded field, which keeps its name.
			}
		}
		switch isInside := filepath.Dir(use.Path) == filepath.Dir(m.Destination) && user.tree.Name.Name == m.to.name; {
		case isInside && m.isLocalName(user, name):
			return m.unsupportedAt(use.Path, use.At, "a declaration in this file may hide %s once it has no qualifier", name)
		case isInside:
		case !ast.IsExported(name):
			return m.unsupportedAt(use.Path, use.At, "%s is used here, and is not exported; rename it first", name)
		default:
			spelled = m.qualifier(user, m.to) + "." + name
		}
		m.replace(user, user.span(whole, spelled))
	}
	return nil
}

func (m *symbolMove) isLocalName(file *parsedFile, name string) bool {
	for identifier, object := range file.scopes().Defs {
		if identifier.Name == name && object != nil && object.Parent() != nil && object.Parent() != object.Pkg().Scope() {
			return true
		}
	}
	return false
}

// respell gives a part the qualifiers that it needs in the destination.
func (m *symbolMove) respell(ctx context.Context, part movedPart) error {
	file := part.file
	for _, selector := range file.qualified() {
		at := slices.IndexFunc(m.engine.importsOf(file), func(i namedImport) bool { return i.name == file.source(selector.X) })
		if at < 0 || !part.holds(file.path, file.offset(selector.Pos())) {
			continue
		}
		switch imported := m.engine.importsOf(file)[at]; {
		case imported.path == "C":
			return m.unsupportedAt(file.path, file.position(selector.Pos()), "the declaration uses the C code of its file")
		case imported.path != m.to.path || strings.HasSuffix(m.to.name, "_test"):
			m.replace(file, file.span(selector.X, m.qualifier(m.target, imported)))
		case m.isLocalName(file, selector.Sel.Name):
			return m.unsupportedAt(file.path, file.position(selector.Pos()),
				"a declaration may hide %s once it has no qualifier", selector.Sel.Name)
		default:
			m.replace(file, file.span(selector, selector.Sel.Name))
		}
	}
	if m.from == m.to {
		return nil
	}
	return m.qualifyWhatStays(ctx, part)
}

func (m *symbolMove) qualifyWhatStays(ctx context.Context, part movedPart) error {
	file := part.file
	words := text.NewWordSet(text.Words(file.document.Text[part.span.Start:part.span.End]))
	for _, sibling := range m.engine.siblings(file.path, m.from.name) {
		for _, symbol := range sibling.declarations {
			if sibling.excludedReason != "" || symbol.Handle != symbol.Name || symbol.Name == m.Symbol.Name || !words.Has(symbol.Name) {
				continue
			}
			var places []place
			for _, at := range file.identifiers(symbol.Name) {
				if part.holds(file.path, file.document.ByteOffset(at)) {
					places = append(places, place{file, at})
				}
			}
			places, err := m.engine.referringTo(ctx, symbol, places)
			if err != nil {
				return err
			}
			for _, use := range places {
				if !ast.IsExported(symbol.Name) {
					return m.unsupportedAt(file.path, use.at, "the declaration uses %s, which its package does not export", symbol.Name)
				}
				m.replace(file, file.span(file.around(use.at)[0], m.qualifier(m.target, m.from)+"."+symbol.Name))
			}
		}
	}
	return nil
}
