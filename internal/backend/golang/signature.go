package golang

import (
	"cmp"
	"context"
	"go/ast"
	"go/parser"
	"go/token"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"sextant/internal/edit"
	"sextant/internal/fault"
	"sextant/internal/lang"
	"sextant/internal/text"
)

// A parameter is one of a declaration's, or one that is asked for.
type parameter struct {
	name, kind string
	// identifier is nil for one that is new or has no name.
	identifier *ast.Ident
	// from is the index of the present parameter that it continues, or -1.
	from  int
	value string
}

// A signatureChange changes the signature of the functions of one override group.
type signatureChange struct {
	*editBuilder
	lang.SignatureChange
	home         *parsedFile
	present, new []parameter
}

func (e *engine) ChangeSignature(ctx context.Context, plan *edit.Plan, change lang.SignatureChange) error {
	s := &signatureChange{editBuilder: e.newEditBuilder(), SignatureChange: change}
	var err error
	s.home, err = s.parse(change.Symbols[0].Path)
	if err != nil {
		return err
	}
	_, declaration := s.home.functionAt(change.Symbols[0].At)
	if declaration != nil && declaration.Body == nil && (change.Parameters != nil || change.ReturnType != "") {
		return fault.New(fault.Conflict, "%s has no body in Go, and its assembly would still read the old arguments", declaration.Name.Name).
			WithHint("No files were changed. Change the declaration and the assembly by hand.")
	}
	if err := s.rename(ctx, plan, change.Renaming); err != nil {
		return err
	}
	if change.Parameters != nil {
		signature, _ := s.home.functionAt(change.Symbols[0].At)
		s.present = s.home.parametersOf(signature)
		if err := s.readParameters(); err != nil {
			return err
		}
	}
	for _, symbol := range change.Symbols {
		if err := s.declare(ctx, symbol); err != nil {
			return err
		}
	}
	if change.Parameters != nil {
		if err := s.changeCalls(ctx); err != nil {
			return err
		}
	}
	return s.commit(plan)
}

// functionAt returns the type of the function or the interface method that is named at a position.
func (s *parsedFile) functionAt(at text.Position) (*ast.FuncType, *ast.FuncDecl) {
	for _, node := range s.around(at) {
		switch node := node.(type) {
		case *ast.FuncDecl:
			return node.Type, node
		case *ast.Field:
			if signature, ok := node.Type.(*ast.FuncType); ok {
				return signature, nil
			}
		}
	}
	return &ast.FuncType{Params: &ast.FieldList{}}, nil
}

func (s *parsedFile) parametersOf(signature *ast.FuncType) []parameter {
	var all []parameter
	for _, field := range signature.Params.List {
		if field.Names == nil {
			all = append(all, parameter{kind: s.source(field.Type)})
		}
		for _, name := range field.Names {
			all = append(all, parameter{name: name.Name, kind: s.source(field.Type), identifier: name})
		}
	}
	return all
}

func (s *signatureChange) readParameters() error {
	const form = "Write each as `name`, `name type`, `name type = value` or `old -> name type`. Refer to unnamed " +
		"parameters as _1, _2, …"
	var names []string
	for i, p := range s.present {
		if p.name == "" || p.name == "_" {
			p.name = "_" + strconv.Itoa(i+1)
		}
		names = append(names, p.name)
	}
	for _, asked := range s.Parameters {
		name := strings.Fields(asked.Declaration)[0]
		p := parameter{
			name:  name,
			kind:  strings.TrimSpace(asked.Declaration[len(name):]),
			value: asked.Value,
			from:  slices.Index(names, cmp.Or(asked.From, name)),
		}
		_, badType := parser.ParseExpr("func(_ " + cmp.Or(p.kind, "int") + ")")
		_, badValue := parser.ParseExpr(cmp.Or(p.value, "0"))
		switch {
		case !token.IsIdentifier(name) || badType != nil || badValue != nil:
			return fault.New(fault.InvalidArgument, "%q is not a valid Go parameter",
				strings.TrimSuffix(asked.Declaration+" = "+asked.Value, " = ")).
				WithHint(form)
		case p.from < 0 && (asked.From != "" || p.kind == ""):
			return fault.New(fault.NotFound, "there is no parameter %s", cmp.Or(asked.From, name)).WithHint(form).WithCandidates(names)
		case p.from >= 0 && (p.value != "" || slices.ContainsFunc(s.new, func(other parameter) bool { return other.from == p.from })):
			return fault.New(fault.InvalidArgument, "the parameter %s already exists, so it cannot be given a value or "+
				"listed twice", names[p.from]).
				WithHint(form)
		case p.from >= 0 && name == names[p.from]:
			p.name = s.present[p.from].name
		}
		s.new = append(s.new, p)
	}
	return nil
}

// declare changes one declaration. An implementation keeps its own names for the parameters.
func (s *signatureChange) declare(ctx context.Context, symbol lang.Symbol) error {
	file, err := s.parse(symbol.Path)
	if err != nil {
		return err
	}
	signature, function := file.functionAt(symbol.At)
	if s.ReturnType != "" {
		if err := s.declareResults(ctx, file, signature); err != nil {
			return err
		}
	}
	own := file.parametersOf(signature)
	if s.Parameters == nil || len(own) != len(s.present) {
		return nil
	}
	next := slices.Clone(s.new)
	for i, p := range s.new {
		next[i].kind, err = s.spelledFor(ctx, file, p.kind)
		if err != nil {
			return err
		}
		if p.from < 0 {
			continue
		}
		next[i].kind = cmp.Or(next[i].kind, own[p.from].kind)
		if own[p.from].name != s.present[p.from].name {
			next[i].name = own[p.from].name
		}
	}
	if err := s.rebind(file, function, own, next); err != nil {
		return err
	}
	named := slices.ContainsFunc(next, func(p parameter) bool { return p.name != "" })
	var written []string
	for i, p := range next {
		switch {
		case !named:
			written = append(written, p.kind)
		case i+1 < len(next) && next[i+1].kind == p.kind && signature.Params.NumFields() > len(signature.Params.List):
			written = append(written, cmp.Or(p.name, "_"))
		default:
			written = append(written, cmp.Or(p.name, "_")+" "+p.kind)
		}
	}
	return s.relist(file, signature.Params.Opening, signature.Params.Closing, written)
}

func (s *signatureChange) declareResults(ctx context.Context, file *parsedFile, signature *ast.FuncType) error {
	results := s.ReturnType
	if _, err := parser.ParseExpr("func() " + results); err != nil {
		results = "(" + results + ")"
	}
	if _, err := parser.ParseExpr("func() " + results); err != nil {
		return fault.New(fault.InvalidArgument, "%q is not a valid Go result list", s.ReturnType).
			WithHint("Write it as in a declaration, or pass void for none.")
	}
	spelled, err := s.spelledFor(ctx, file, "func() "+results)
	spelled = strings.TrimPrefix(spelled, "func()")
	if s.ReturnType == "void" {
		spelled = ""
	}
	s.replace(file, edit.Span{Start: file.offset(signature.Params.End()), End: file.offset(signature.End()), Text: spelled})
	return err
}

// rebind renames parameters in a function's body. It refuses where a name would resolve to something else.
func (s *signatureChange) rebind(file *parsedFile, function *ast.FuncDecl, own, next []parameter) error {
	if function == nil || function.Body == nil {
		return nil
	}
	scopes := file.scopes()
	var failure error
	ast.PreorderStack(function.Body, nil, func(node ast.Node, stack []ast.Node) bool {
		name, ok := node.(*ast.Ident)
		if !ok {
			return true
		}
		if selector, ok := stack[len(stack)-1].(*ast.SelectorExpr); ok && selector.Sel == name {
			return true
		}
		object := scopes.ObjectOf(name)
		from := slices.IndexFunc(own, func(p parameter) bool {
			return object != nil && p.identifier != nil && p.identifier.Pos() == object.Pos()
		})
		// Without the literal's type, a key could be a field. So it is one, unless the compiler objects.
		if pair, ok := stack[len(stack)-1].(*ast.KeyValueExpr); ok && pair.Key == name && !isKeyedByValue(stack[len(stack)-2]) {
			return true
		}
		to := slices.IndexFunc(next, func(p parameter) bool { return p.from == from && from >= 0 })
		switch taken := slices.IndexFunc(next, func(p parameter) bool { return p.name == name.Name && p.name != "_" }); {
		case to >= 0:
			s.replace(file, file.span(name, next[to].name))
		case from >= 0:
			failure = s.conflict(file, name, "the body still uses the parameter "+name.Name)
		case taken >= 0 && (next[taken].from < 0 || own[next[taken].from].name != name.Name):
			failure = s.conflict(file, name, "the name "+name.Name+" is already used in the body")
		}
		return true
	})
	return failure
}

func isKeyedByValue(node ast.Node) bool {
	literal, _ := node.(*ast.CompositeLit)
	_, isMap := literal.Type.(*ast.MapType)
	return isMap
}

// conflict returns nil for a forced change.
func (s *signatureChange) conflict(file *parsedFile, node ast.Node, message string) error {
	if s.Force {
		return nil
	}
	at := file.position(node.Pos())
	refusal := fault.New(fault.Conflict, "%s", message).
		WithHint("No files were changed. Fix the cause, or pass `force` to apply the edit anyway.")
	refusal.Usages = []fault.Place{
		{Path: text.Relative(s.engine.layout.root, file.path), Line: at.Line, Column: at.Column, Text: file.document.Excerpt(at)},
	}
	return refusal
}

// relist writes the items between two parentheses, one on each line if they stood so.
func (s *signatureChange) relist(file *parsedFile, opening, closing token.Pos, items []string) error {
	inside := edit.Span{Start: file.offset(opening) + 1, End: file.offset(closing)}
	old := file.document.Text[inside.Start:inside.End]
	inside.Text = strings.Join(items, ", ")
	if strings.HasPrefix(strings.TrimLeft(old, " \t\r"), "\n") && len(items) > 0 {
		indent := "\n" + text.Indentation(file.document.Line(file.position(opening).Line))
		inside.Text = indent + "\t" + strings.Join(items, ","+indent+"\t") + "," + indent
	}
	s.take(file, inside)
	s.replace(file, inside)
	for _, comment := range file.tree.Comments {
		if opening < comment.Pos() && comment.End() <= closing && !strings.Contains(inside.Text, file.source(comment)) {
			return s.conflict(file, comment, "a comment in the list would be lost")
		}
	}
	return nil
}

// spelledFor takes a type or a value that is written as in the target's file to another, and imports what it needs.
func (s *signatureChange) spelledFor(ctx context.Context, file *parsedFile, written string) (string, error) {
	const before = "package p\nvar _ = "
	dots := written[:len(written)-len(strings.TrimPrefix(written, "..."))]
	snippet := parse("", text.NewDocument(before+written[len(dots):]))
	if snippet.broken {
		return written, nil
	}
	e, scratch := s.engine, s.engine.newEditBuilder()
	home := namedImport{s.home.tree.Name.Name, e.layout.importPath(filepath.Dir(s.home.path))}
	homeFiles := e.siblings(s.home.path, home.name)
	ownPath := e.layout.importPath(filepath.Dir(file.path))
	if strings.HasSuffix(file.tree.Name.Name, "_test") {
		ownPath += "_test"
	}
	skipped := map[ast.Node]bool{}
	for _, selector := range snippet.qualified() {
		name := snippet.source(selector.X)
		known := slices.Concat(e.importsOf(s.home), e.importsOf(file))
		if !slices.ContainsFunc(known, func(i namedImport) bool { return i.name == name }) && !s.isTaken(file, name) &&
			!declares(homeFiles, name) {
			candidates, err := e.providers(ctx, file, name, []string{selector.Sel.Name})
			if err != nil {
				return "", err
			}
			if len(candidates) > 1 {
				return "", fault.New(fault.Ambiguous, "more than one import could provide %s", name).
					WithHint("Import the right one in the function's file first.").
					WithCandidates(candidates)
			}
			for _, candidate := range candidates {
				known = append(known, namedImport{name, candidate})
			}
		}
		if at := slices.IndexFunc(known, func(i namedImport) bool { return i.name == name }); at >= 0 && known[at].path == ownPath {
			scratch.replace(snippet, snippet.span(selector, selector.Sel.Name))
		} else if at >= 0 {
			scratch.replace(snippet, snippet.span(selector.X, s.qualifier(file, known[at])))
		}
	}
	for node := range ast.Preorder(snippet.tree) {
		switch node := node.(type) {
		case *ast.SelectorExpr:
			skipped[node.Sel] = true
		case *ast.KeyValueExpr:
			skipped[node.Key] = true
		case *ast.Ident:
			if !skipped[node] && token.IsExported(node.Name) && !slices.Contains(homeFiles, e.index.Load().files[file.path]) &&
				declares(homeFiles, node.Name) {
				scratch.replace(snippet, snippet.span(node, s.qualifier(file, home)+"."+node.Name))
			}
		}
	}
	return dots + scratch.take(snippet, edit.Span{Start: len(before), End: len(snippet.document.Text)}), nil
}
