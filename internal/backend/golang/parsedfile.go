package golang

import (
	"cmp"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"sextant/internal/edit"
	"sextant/internal/lang"
	"sextant/internal/text"
)

// A parsedFile is one parsed file.
type parsedFile struct {
	path     string
	document *text.Document
	tree     *ast.File
	base     token.Pos
	broken   bool
	// bound is what scopes has found.
	bound *types.Info
}

// plainly parses without resolving names.
const plainly = parser.ParseComments | parser.SkipObjectResolution

func parse(path string, document *text.Document) *parsedFile { return parseAs(path, document, plainly) }

func parseAs(path string, document *text.Document, mode parser.Mode) *parsedFile {
	tree, err := parseSource(path, document.Text, mode)
	return &parsedFile{path: path, document: document, tree: tree, base: 1, broken: err != nil}
}

func (e *engine) parseFile(path string) (*parsedFile, error) {
	document, err := e.disk.ReadFile(path, "")
	if err != nil {
		return nil, err
	}
	return parse(path, document), nil
}

func (s *parsedFile) position(pos token.Pos) text.Position {
	return s.document.AtByte(int(pos - s.base))
}

func (s *parsedFile) offset(pos token.Pos) int { return int(pos - s.base) }

// span replaces a node.
func (s *parsedFile) span(node ast.Node, replacement string) edit.Span {
	return edit.Span{Start: s.offset(node.Pos()), End: s.offset(node.End()), Text: replacement}
}

func (s *parsedFile) source(node ast.Node) string {
	return s.document.Text[s.offset(node.Pos()):s.offset(node.End())]
}

var tightener = strings.NewReplacer("( ", "(", ", )", ")")

// between returns source text with its white space folded.
func (s *parsedFile) between(from, to token.Pos) string {
	end := min(max(int(to-s.base), 0), len(s.document.Text))
	start := min(max(int(from-s.base), 0), end)
	folded := strings.Join(strings.Fields(s.document.Text[start:end]), " ")
	return strings.Clone(tightener.Replace(folded))
}

// around returns the nodes that hold a position, the innermost first.
func (s *parsedFile) around(at text.Position) []ast.Node {
	pos := s.base + token.Pos(s.document.ByteOffset(at))
	var nodes []ast.Node
	ast.Inspect(s.tree, func(node ast.Node) bool {
		inside := node != nil && node.Pos() <= pos && pos < node.End()
		// The type of a declared function begins at its keyword, and so would hold the receiver and the name.
		signature, ok := node.(*ast.FuncType)
		if inside && ok && pos > signature.Pos() &&
			pos < cmp.Or(signature.TypeParams, signature.Params).Pos() {
			return false
		}
		if inside {
			nodes = append(nodes, node)
		}
		return inside
	})
	slices.Reverse(nodes)
	return nodes
}

// identifiers returns the places of a name in the code.
func (s *parsedFile) identifiers(name string) []text.Position {
	var positions []text.Position
	for node := range ast.Preorder(s.tree) {
		if identifier, ok := node.(*ast.Ident); ok && identifier.Name == name {
			positions = append(positions, s.position(identifier.Pos()))
		}
	}
	return positions
}

// declarations returns what the file declares outside function bodies. A symbol's
// Handle is its name within the package: "Cache" or "Cache#Get".
func (s *parsedFile) declarations() []lang.Symbol {
	var all []lang.Symbol
	for _, declaration := range s.tree.Decls {
		switch declaration := declaration.(type) {
		case *ast.FuncDecl:
			kind, owner := lang.Function, ""
			if declaration.Recv != nil && len(declaration.Recv.List) > 0 {
				if receiver := typeName(declaration.Recv.List[0].Type); receiver != nil {
					kind, owner = lang.Method, receiver.Name+"#"
				}
			}
			all = append(
				all,
				s.symbol(declaration.Name, owner, kind, declaration, declaration.Doc, s.between(declaration.Pos(), declaration.Type.End())),
			)
		case *ast.GenDecl:
			for _, spec := range declaration.Specs {
				all = append(all, s.specified(declaration, spec)...)
			}
		}
	}
	return slices.DeleteFunc(all, func(symbol lang.Symbol) bool { return symbol.Name == "_" })
}

func (s *parsedFile) specified(group *ast.GenDecl, spec ast.Spec) []lang.Symbol {
	declare := func(name *ast.Ident, kind lang.Kind, doc *ast.CommentGroup, signature string) lang.Symbol {
		signature = group.Tok.String() + " " + signature
		if group.Lparen.IsValid() {
			symbol := s.symbol(name, "", kind, spec, doc, signature)
			if doc == nil {
				symbol.Documentation = strings.TrimSpace(group.Doc.Text())
			}
			return symbol
		}
		return s.symbol(name, "", kind, group, group.Doc, signature)
	}
	var all []lang.Symbol
	switch spec := spec.(type) {
	case *ast.TypeSpec:
		kind := lang.Type
		signature := s.between(spec.Pos(), spec.End())
		switch spec.Type.(type) {
		case *ast.StructType:
			kind = lang.Struct
			signature = s.between(spec.Pos(), spec.Type.Pos()) + " struct"
		case *ast.InterfaceType:
			kind = lang.Interface
			signature = s.between(spec.Pos(), spec.Type.Pos()) + " interface"
		}
		all = append(all, declare(spec.Name, kind, spec.Doc, signature))
		all = append(all, s.members(spec.Type, spec.Name.Name+"#", 1)...)
	case *ast.ValueSpec:
		kind := lang.Variable
		if group.Tok == token.CONST {
			kind = lang.Constant
		}
		for i, name := range spec.Names {
			signature := name.Name
			if spec.Type != nil {
				signature += " " + types.ExprString(spec.Type)
			}
			if len(spec.Values) == len(spec.Names) {
				signature += " = " + types.ExprString(spec.Values[i])
			}
			all = append(all, declare(name, kind, spec.Doc, signature))
		}
	}
	return all
}

// members returns the fields or methods that a type literal declares.
func (s *parsedFile) members(literal ast.Expr, owner string, depth int) []lang.Symbol {
	var all []lang.Symbol
	add := func(name *ast.Ident, kind lang.Kind, field *ast.Field, signature string) {
		symbol := s.symbol(name, owner, kind, field, field.Doc, signature)
		symbol.Depth = depth
		if field.Doc == nil {
			symbol.Documentation = strings.TrimSpace(field.Comment.Text())
		}
		all = append(all, symbol)
	}
	switch literal := literal.(type) {
	case *ast.StructType:
		for _, field := range literal.Fields.List {
			if embedded := typeName(field.Type); len(field.Names) == 0 && embedded != nil {
				add(embedded, lang.Field, field, types.ExprString(field.Type))
				all[len(all)-1].Embedded = true
			}
			for _, name := range field.Names {
				add(name, lang.Field, field, name.Name+" "+types.ExprString(field.Type))
				all = append(all, s.members(field.Type, owner+name.Name+".", depth+1)...)
			}
		}
	case *ast.InterfaceType:
		for _, field := range literal.Methods.List {
			for _, name := range field.Names {
				add(name, lang.Method, field, s.between(field.Pos(), field.End()))
			}
		}
	}
	return all
}

func (s *parsedFile) symbol(
	name *ast.Ident,
	owner string,
	kind lang.Kind,
	node ast.Node,
	doc *ast.CommentGroup,
	signature string,
) lang.Symbol {
	start := node.Pos()
	if doc != nil {
		start = doc.Pos()
	}
	return lang.Symbol{
		Name: name.Name, Handle: owner + name.Name, Kind: kind, Path: s.path, At: s.position(name.Pos()),
		Extent:    text.Range{Start: s.position(start), End: s.position(node.End())},
		Signature: text.Cut(signature, lang.MaxSignature), Documentation: strings.TrimSpace(doc.Text()), Test: isTest(s.path),
	}
}

// clause describes the package, as this file declares it.
func (s *parsedFile) clause() lang.Symbol {
	symbol := s.symbol(s.tree.Name, "", lang.Package, s.tree.Name, s.tree.Doc, "package "+s.tree.Name.Name)
	symbol.Handle = ""
	if s.tree.Doc == nil {
		symbol.Extent.Start = s.position(s.tree.Package)
	}
	return symbol
}

// local describes a declaration inside a function, or an import.
func (s *parsedFile) local(at text.Position) lang.Symbol {
	if at == s.position(s.tree.Package) || at == s.position(s.tree.Name.Pos()) {
		return s.clause()
	}
	name, _ := s.document.WordAt(at)
	symbol := lang.Symbol{
		Name:      name,
		Kind:      lang.Variable,
		Path:      s.path,
		At:        at,
		Signature: s.document.Excerpt(at),
		Test:      isTest(s.path),
	}
	nodes := s.around(at)
	if len(nodes) < 2 {
		symbol.Kind = lang.Package
		return symbol
	}
	declaration := nodes[1]
	symbol.Extent = text.Range{Start: s.position(declaration.Pos()), End: s.position(declaration.End())}
	switch declaration := declaration.(type) {
	case *ast.ImportSpec:
		symbol.Kind = lang.Package
	case *ast.TypeSpec, *ast.IndexExpr, *ast.IndexListExpr:
		symbol.Kind = lang.Type
	case *ast.LabeledStmt:
		symbol.Kind = lang.Label
	case *ast.ValueSpec:
		if group, ok := nodes[2].(*ast.GenDecl); ok && group.Tok == token.CONST {
			symbol.Kind = lang.Constant
		}
	case *ast.Field:
		switch holder := nodes[3].(type) {
		case *ast.StructType:
			symbol.Kind = lang.Field
		case *ast.InterfaceType:
			symbol.Kind = lang.Method
		case *ast.TypeSpec:
			symbol.Kind = lang.Type
		case *ast.FuncType:
			if holder.TypeParams != nil && slices.Contains(holder.TypeParams.List, declaration) {
				symbol.Kind = lang.Type
			}
		}
	}
	return symbol
}

// typeName returns the identifier in a receiver or an embedded field, or nil.
func typeName(expression ast.Expr) *ast.Ident {
	switch expression := ast.Unparen(expression).(type) {
	case *ast.Ident:
		return expression
	case *ast.SelectorExpr:
		return expression.Sel
	case *ast.StarExpr:
		return typeName(expression.X)
	case *ast.IndexExpr:
		return typeName(expression.X)
	case *ast.IndexListExpr:
		return typeName(expression.X)
	default:
		return nil
	}
}

func isTest(path string) bool { return strings.HasSuffix(path, "_test.go") }
