package golang

import (
	"cmp"
	"context"
	"go/ast"
	"go/token"
	"slices"

	"sextant/internal/edit"
	"sextant/internal/fault"
	"sextant/internal/lang"
	"sextant/internal/syntax"
)

func (e *engine) Delete(_ context.Context, plan *edit.Plan, symbols []lang.Symbol) error {
	v := e.newEditBuilder()
	parts := map[*parsedFile][]edit.Span{}
	for _, symbol := range symbols {
		if err := v.refuseEntryPoint(symbol, symbol.Name); err != nil {
			return err
		}
		if _, err := e.planned(plan, symbol.Path); err != nil {
			return err
		}
		home, _ := v.parse(symbol.Path) // It has just been read.
		span, whole, err := home.removal(symbol)
		switch {
		case err != nil:
			return err
		case whole:
			parts[home] = append(parts[home], span)
		default:
			v.replace(home, span)
		}
	}
	for home, spans := range parts {
		slices.SortFunc(spans, func(a, b edit.Span) int { return a.Start - b.Start })
		v.replace(home, syntax.Removals(home.document.Text, spans...)...)
	}
	return v.commit(plan)
}

// DeletionEffect implements lang.DeletionReviewer. No compiler checks a type assertion.
func (e *engine) DeletionEffect(ctx context.Context, symbol lang.Symbol) (string, error) {
	implemented, _, err := e.Implementations(ctx, symbol, lang.Supertypes)
	if err != nil || len(implemented) == 0 {
		return "", err
	}
	return "without " + symbol.Name + ", its type no longer has " + cmp.Or(implemented[0].ID, "an interface's method") +
		", and a type assertion may fail", nil
}

// removal returns the whole declaration of a symbol, or else the replacement that takes the name out of one that stays.
func (s *parsedFile) removal(symbol lang.Symbol) (span edit.Span, whole bool, err error) {
	nodes := s.around(symbol.At)
	commented := func(node ast.Node, doc, comment *ast.CommentGroup) (edit.Span, bool, error) {
		span := s.span(node, "")
		if doc != nil {
			span.Start = s.offset(doc.Pos())
		}
		if comment != nil {
			span.End = s.offset(comment.End())
		}
		return span, true, nil
	}
	inGroup := func(spec ast.Spec, doc, comment *ast.CommentGroup) (edit.Span, bool, error) {
		group, _ := nodes[2].(*ast.GenDecl)
		switch {
		case len(group.Specs) > 1:
			return commented(spec, doc, comment)
		case group.Lparen.IsValid():
			return commented(group, group.Doc, nil)
		default:
			return commented(group, group.Doc, comment)
		}
	}
	for i, node := range nodes {
		switch node := node.(type) {
		case *ast.FuncDecl:
			if i == 1 {
				return commented(node, node.Doc, nil)
			}
		case *ast.TypeSpec:
			if i == 1 {
				return inGroup(node, node.Doc, node.Comment)
			}
		case *ast.ValueSpec:
			if i != 1 {
				break
			}
			group, _ := nodes[2].(*ast.GenDecl)
			if countsOn(group, node) ||
				len(node.Names) > 1 && (node.Values != nil || group.Tok == token.CONST) {
				return s.span(nodes[0], "_"), false, nil
			} else if len(node.Names) > 1 {
				return s.withoutName(node.Names, nodes[0]), false, nil
			}
			return inGroup(node, node.Doc, node.Comment)
		case *ast.Field:
			if !symbol.Kind.IsMember() || i > 1 && !symbol.Embedded {
				break
			}
			if len(node.Names) > 1 {
				return s.withoutName(node.Names, nodes[0]), false, nil
			}
			return commented(node, node.Doc, node.Comment)
		}
	}
	return span, false, fault.New(fault.Unsupported, "%s has no separate declaration", symbol.Name).
		WithHint("change_signature removes a parameter, and apply_fix an unused variable.")
}

// countsOn reports whether a later constant takes its value from its place after a spec.
func countsOn(group *ast.GenDecl, spec ast.Spec) bool {
	return group.Tok == token.CONST &&
		slices.ContainsFunc(group.Specs[slices.Index(group.Specs, spec)+1:], func(later ast.Spec) bool {
			value, _ := later.(*ast.ValueSpec)
			for node := range ast.Preorder(value) {
				if name, ok := node.(*ast.Ident); ok && name.Name == "iota" {
					return true
				}
			}
			return value.Values == nil
		})
}

func (s *parsedFile) withoutName(names []*ast.Ident, name ast.Node) edit.Span {
	at := slices.IndexFunc(names, func(other *ast.Ident) bool { return other == name })
	if at == 0 {
		return edit.Span{Start: s.offset(name.Pos()), End: s.offset(names[1].Pos())}
	}
	return edit.Span{Start: s.offset(names[at-1].End()), End: s.offset(name.End())}
}
