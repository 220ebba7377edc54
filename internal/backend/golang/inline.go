package golang

import (
	"context"
	"go/ast"
	"go/token"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"sextant/internal/edit"
	"sextant/internal/fault"
	"sextant/internal/lang"
	"sextant/internal/lsp"
	"sextant/internal/refactor"
	"sextant/internal/syntax"
	"sextant/internal/text"
)

const inlineCall lsp.CodeActionKind = "refactor.inline.call"

// Inline implements lang.Inliner.
func (e *engine) Inline(ctx context.Context, plan *edit.Plan, inlining lang.Inlining) error {
	v := e.newEditBuilder()
	if inlining.Symbol.Kind.IsCallable() {
		return v.inlineCalls(ctx, plan, inlining)
	}
	h := &valueInliner{builder: v, symbol: inlining.Symbol, removes: inlining.Remove}
	h.Editor = refactor.NewEditor(refactor.Options{
		Root: e.layout.root, Programs: e.engines, Plan: plan, Engine: e, Dialect: dialect, Force: inlining.Force,
		Grammars: func(string) (*syntax.Grammar, string) { return syntax.Go, "go" },
	})
	h.Host = h
	return h.Inline(ctx, inlining)
}

// unsupportedAt is the refusal of an edit because of a place.
func (v *editBuilder) unsupportedAt(path string, at text.Position, format string, args ...any) *fault.Error {
	place := []any{text.Relative(v.engine.layout.root, path), at.Line}
	return fault.New(fault.Unsupported, "%s:%d: "+format, append(place, args...)...).
		WithHint("No files were changed. Change that place first, or make this change by hand.")
}

// inlineCalls has gopls inline each call in the text on disk, and joins the results.
func (v *editBuilder) inlineCalls(ctx context.Context, plan *edit.Plan, inlining lang.Inlining) error {
	symbol := inlining.Symbol
	home, err := v.engine.planned(plan, symbol.Path)
	if err != nil {
		return err
	}
	declaration, whole, err := home.removal(symbol)
	if err != nil || !whole {
		return v.unsupportedAt(symbol.Path, symbol.At, "%s has no body", symbol.Name)
	}
	if caller := stackReader.FindString(home.document.Text[declaration.Start:declaration.End]); caller != "" && !inlining.Force {
		return fault.New(fault.Conflict, "%s calls %s), which depends on the function that it is in", symbol.Name, caller).
			WithHint("No files were changed. Fix the cause, or pass `force` to apply the edit anyway.")
	}
	for _, use := range inlining.Uses {
		file, err := v.engine.planned(plan, use.Path)
		if err != nil {
			return err
		}
		call := callOf(file.around(use.At))
		offset := file.document.ByteOffset(use.At)
		switch {
		case inlining.Remove && use.Path == symbol.Path && declaration.Start <= offset && offset < declaration.End:
			return v.unsupportedAt(use.Path, use.At,
				"%s calls itself, so its declaration must stay; inline one call by its position", symbol.Name)
		case call == nil:
			return v.unsupportedAt(use.Path, use.At, "%s is used here without being called; inline one call by its position", symbol.Name)
		}
		if err := v.inlineCall(ctx, plan, file, call, use.At); err != nil {
			return err
		}
	}
	if inlining.Remove {
		v.replace(home, syntax.Removals(home.document.Text, declaration)...)
	}
	return v.commit(plan)
}

var (
	stackReader = regexp.MustCompile(`\b(?:recover|runtime\.Callers?)\(`)
	// declaresAtOnce matches statements that declare something, unless they are a block or a function literal.
	declaresAtOnce = regexp.MustCompile(`^(?:var |(?:[^{f]|f[^u])(?s:.*)(?::=|\bvar ))`)
)

func (v *editBuilder) inlineCall(ctx context.Context, plan *edit.Plan, before *parsedFile, call *ast.CallExpr, at text.Position) error {
	e := v.engine
	params := lsp.ActionsFor(before.path, inlineCall)
	params.Range.Start = lsp.At(before.path, before.document, at).Position
	params.Range.End = params.Range.Start
	actions, err := lsp.CodeActions.Try(ctx, e, params)
	if err != nil {
		return err
	}
	if len(actions) == 0 {
		return v.unsupportedAt(before.path, at, "gopls cannot tell which function this call runs")
	}
	if err := e.perform(ctx, plan, actions[0]); lsp.IsResponseError(err) {
		return v.unsupportedAt(before.path, at, "gopls cannot inline this call: %v", err)
	} else if err != nil {
		return err
	}
	after, err := e.planned(plan, before.path)
	if err != nil {
		return err
	}
	if err := plan.Rewrite(before.path, before.document.Text); err != nil {
		return err
	}
	span, found := changeAround(before, after, call)
	overlaps := func(other edit.Span) bool { return other.Start < span.End && span.Start < other.End }
	if !found || slices.ContainsFunc(v.spans[before.path], overlaps) {
		return v.unsupportedAt(before.path, at, "this call overlaps another; inline one of them by its position first")
	}
	// gopls knows nothing of what the other calls declare.
	_, isStatement := before.around(before.position(call.Rparen))[1].(*ast.ExprStmt)
	isWhole := span.Start == before.offset(call.Pos()) && span.End == before.offset(call.End())
	if isStatement && isWhole && v.spans[before.path] != nil && declaresAtOnce.MatchString(span.Text) {
		indent := "\n" + text.Indentation(before.document.Line(at.Line))
		span.Text = "{" + indent + span.Text + indent + "}"
	}
	v.replace(before, span)
	for _, i := range e.importsOf(after) {
		if !slices.Contains(e.importsOf(before), i) && !slices.Contains(v.added[before.path], i) {
			v.added[before.path] = append(v.added[before.path], i)
		}
	}
	return nil
}

// changeAround returns the difference between two versions of the declaration that holds a call. It includes the call.
func changeAround(before, after *parsedFile, call *ast.CallExpr) (edit.Span, bool) {
	withoutImports := func(file *parsedFile) []ast.Decl {
		return slices.DeleteFunc(slices.Clone(file.tree.Decls), func(declaration ast.Decl) bool {
			group, isGroup := declaration.(*ast.GenDecl)
			return isGroup && group.Tok == token.IMPORT
		})
	}
	old, next := withoutImports(before), withoutImports(after)
	index := slices.IndexFunc(old, func(declaration ast.Decl) bool { return call.Pos() < declaration.End() })
	if len(old) != len(next) {
		return edit.Span{}, false
	}
	span := before.span(old[index], after.source(next[index]))
	source := before.document.Text
	for span.Start < before.offset(call.Pos()) && span.Text != "" && span.Text[0] == source[span.Start] {
		span.Start++
		span.Text = span.Text[1:]
	}
	for span.End > before.offset(call.End()) && span.Text != "" && span.Text[len(span.Text)-1] == source[span.End-1] {
		span.End--
		span.Text = span.Text[:len(span.Text)-1]
	}
	return span, true
}

// A valueInliner is the refactor.Host for a variable or a constant.
type valueInliner struct {
	*refactor.Editor
	builder *editBuilder
	symbol  lang.Symbol
	removes bool
	// typ is the type of a local variable, as gopls shows it.
	typ string
}

var hoverType = regexp.MustCompile(`(?m)^var \S+ (.*)$`)

func (h *valueInliner) Annotate(ctx context.Context, file *refactor.File) error {
	e := h.builder.engine
	parsed, err := h.builder.parse(file.Path)
	if err != nil {
		return err
	}
	for _, sibling := range e.siblings(file.Path, parsed.tree.Name.Name) {
		for _, symbol := range sibling.declarations {
			for _, name := range file.Names(symbol.Name) {
				name.Mutable = name.Mutable || symbol.Kind == lang.Variable && name.Binding() == nil
			}
		}
	}
	if file.Path != h.symbol.Path {
		return nil
	}
	name := file.At(file.ByteOffset(h.symbol.At))
	if spec := name.Parent; spec.Is("const_spec") {
		h.checkIota(spec)
	}
	hover, err := lsp.Hover.Try(ctx, e, lsp.At(file.Path, parsed.document, h.symbol.At))
	if found := hoverType.FindStringSubmatch(hover.Markdown()); found != nil {
		h.typ = strings.TrimSpace(found[1])
		name.Plain = strings.HasPrefix(h.typ, "*") || strings.HasPrefix(h.typ, "[]") || strings.HasPrefix(h.typ, "map[")
	}
	return err
}

// checkIota fails for a constant whose place in its group gives it, or a later one, its value.
func (h *valueInliner) checkIota(spec *treeNode) {
	for _, other := range spec.Parent.Children[slices.Index(spec.Parent.Children, spec):] {
		isCounted := other.After("=") == nil
		for n := range other.All() {
			isCounted = isCounted || n.Is("iota")
		}
		if isCounted && (other == spec || h.removes) {
			h.Unsupported(other, "this constant takes its value from its place in the group")
		}
	}
}

func (h *valueInliner) Spell(_ context.Context, name, site *treeNode) string {
	v := h.builder
	spelled := name.Text()
	home, _ := v.parse(name.File.Path) // Both have been read.
	there, _ := v.parse(site.File.Path)
	if home == there {
		return spelled
	}
	for _, i := range v.engine.importsOf(home) {
		if i.name == spelled {
			return v.qualifier(there, i)
		}
	}
	homeName := home.tree.Name.Name
	isElsewhere := filepath.Dir(home.path) != filepath.Dir(there.path) || homeName != there.tree.Name.Name
	switch isDeclared := declares(v.engine.siblings(home.path, homeName), spelled); {
	case !isElsewhere:
	case isDeclared && !ast.IsExported(spelled):
		h.Unsupported(site, "the value uses %s, which its package does not export", spelled)
	case isDeclared:
		return v.qualifier(there, namedImport{homeName, v.engine.layout.importPath(filepath.Dir(home.path))}) + "." + spelled
	case declares(v.engine.siblings(there.path, there.tree.Name.Name), spelled):
		h.Unsupported(site, "the value uses %s, which means something else in this package", spelled)
	}
	return spelled
}

// Convert keeps a declared type. It also keeps a variable's value from joining a constant expression, whose arithmetic differs.
func (h *valueInliner) Convert(ctx context.Context, value refactor.Code, declared, use, site *treeNode) refactor.Code {
	typ := ""
	operand := use
	for operand.Parent.Has(refactor.Group) || operand.Parent.Is("unary_expression") {
		operand = operand.Parent
	}
	isNumber := slices.Contains([]string{"int", "rune", "int32", "float64", "complex128"}, h.typ)
	switch {
	case declared != nil:
		typ = h.Copy(ctx, declared, site).Text
	case isNumber && operand.Parent.Is("binary_expression") && h.mayBeUntyped(ctx, value.From) &&
		(operand.Parent.HasToken("<<", ">>") || !slices.ContainsFunc(operand.Parent.Children, func(other *treeNode) bool {
			return other != operand && !h.mayBeUntyped(ctx, other)
		})):
		typ = h.typ
	}
	if typ == "" || value.From.Has(refactor.Call, refactor.Display) && value.From.First().Text() == typ {
		return value
	}
	if strings.HasPrefix(typ, "*") || strings.HasPrefix(typ, "func") || strings.HasPrefix(typ, "<-") {
		typ = "(" + typ + ")"
	}
	return refactor.Code{Text: typ + "(" + value.Text + ")", Precedence: refactor.Primary}
}

func (h *valueInliner) mayBeUntyped(ctx context.Context, n *treeNode) bool {
	if n.Has(refactor.Name, refactor.Member) {
		meant := h.Meaning(ctx, n)
		return meant.Kind == lang.Constant || meant.Path == h.symbol.Path && meant.At == h.symbol.At
	}
	if n.Role == refactor.Call && (n.First().Text() == "min" || n.First().Text() == "max") {
		return true
	}
	return n.Has(refactor.Literal, refactor.Operator, refactor.Group) &&
		!slices.ContainsFunc(n.Children, func(child *treeNode) bool { return !h.mayBeUntyped(ctx, child) })
}

func (*valueInliner) Unimport(*treeNode) bool { return false }

func (h *valueInliner) Commit(context.Context) error {
	h.builder.spans = h.Spans
	return h.builder.commit(h.Plan)
}
