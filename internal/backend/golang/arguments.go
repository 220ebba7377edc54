package golang

import (
	"context"
	"go/ast"
	"go/token"
	"slices"
	"strings"

	"sextant/internal/fault"
	"sextant/internal/lang"
)

func isVariadic(list []parameter) bool {
	return len(list) > 0 && strings.HasPrefix(list[len(list)-1].kind, "...")
}

// changeCalls goes backwards, so that a call among the arguments of another is done first.
func (s *signatureChange) changeCalls(ctx context.Context) error {
	inPlace := len(s.new) >= len(s.present)
	for i, p := range s.new {
		inPlace = inPlace && (p.from == i || p.from < 0 && p.value == "" && isVariadic(s.new[:i+1]))
	}
	for _, use := range slices.Backward(s.Uses) {
		if inPlace || use.Declares || use.Access == lang.Doc ||
			slices.ContainsFunc(s.Symbols, func(symbol lang.Symbol) bool { return symbol.Path == use.Path && symbol.At == use.At }) {
			continue
		}
		file, err := s.parse(use.Path)
		if err != nil {
			return err
		}
		nodes := file.around(use.At)
		if call := callOf(nodes); call != nil {
			err = s.changeCall(ctx, file, call)
		} else {
			err = s.conflict(file, nodes[0], "the function is also used as a value, and calls through that value cannot be updated")
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// callOf returns the call whose function is the innermost of the nodes, or nil.
func callOf(nodes []ast.Node) *ast.CallExpr {
	for i, node := range nodes[1:] {
		var inner ast.Node
		switch node := node.(type) {
		case *ast.CallExpr:
			if node.Fun == nodes[i] {
				return node
			}
		case *ast.SelectorExpr:
			inner = node.Sel
		case *ast.ParenExpr:
			inner = node.X
		case *ast.IndexExpr:
			inner = node.X
		case *ast.IndexListExpr:
			inner = node.X
		}
		if inner != nodes[i] {
			break
		}
	}
	return nil
}

func (s *signatureChange) changeCall(ctx context.Context, file *parsedFile, call *ast.CallExpr) error {
	leading, err := s.receiverArguments(ctx, file, call)
	if err != nil {
		return err
	}
	given := call.Args[leading:]
	if fixed := len(s.present); len(given) != fixed && (!isVariadic(s.present) || len(given) < fixed-1) {
		return s.conflict(file, call, "a call does not pass its arguments individually")
	}
	// groups holds the arguments of each present parameter.
	groups := make([][]ast.Expr, len(s.present))
	for i, argument := range given {
		at := min(i, len(groups)-1)
		groups[at] = append(groups[at], argument)
	}
	if err := s.checkEffects(file, groups); err != nil {
		return err
	}
	var items []string
	keep := func(arguments []ast.Expr) {
		for _, argument := range arguments {
			items = append(items, s.take(file, file.span(argument, "")))
			if call.Ellipsis.IsValid() && argument == call.Args[len(call.Args)-1] {
				items[len(items)-1] += "..."
			}
		}
	}
	keep(call.Args[:leading])
	for _, p := range s.new {
		switch {
		case p.from >= 0:
			keep(groups[p.from])
		case p.value != "":
			value, err := s.spelledFor(ctx, file, p.value)
			if err != nil {
				return err
			}
			items = append(items, value)
		case !strings.HasPrefix(p.kind, "..."):
			return fault.New(fault.InvalidArgument, "the callers need a value for the new parameter %s", p.name).
				WithHint("Write it as `%s %s = value`.", p.name, p.kind)
		}
	}
	return s.relist(file, call.Lparen, call.Rparen, items)
}

// receiverArguments is 1 for a call such as T.Method(t), and else 0.
func (s *signatureChange) receiverArguments(ctx context.Context, file *parsedFile, call *ast.CallExpr) (int, error) {
	selector, selected := ast.Unparen(call.Fun).(*ast.SelectorExpr)
	if !selected || s.Symbols[0].Kind != lang.Method || len(call.Args) == 0 || typeName(selector.X) == nil ||
		!isVariadic(s.present) && len(call.Args) == len(s.present) {
		return 0, nil
	}
	meant, err := s.symbolsAt(ctx, file.path, file.position(typeName(selector.X).Pos()))
	if len(meant) > 0 && meant[0].Kind.IsType() {
		return 1, nil
	}
	return 0, err
}

// checkEffects reports a conflict where an argument that calls or receives would be dropped, or run in another order.
func (s *signatureChange) checkEffects(file *parsedFile, groups [][]ast.Expr) error {
	latest := -1
	for from, group := range groups {
		at := slices.IndexFunc(group, hasEffect)
		if at < 0 {
			continue
		}
		to := slices.IndexFunc(s.new, func(p parameter) bool { return p.from == from })
		if to < 0 {
			return s.conflict(file, group[at], "an argument that may have side effects would be dropped")
		} else if to < latest {
			return s.conflict(file, group[at], "arguments that may have side effects would be evaluated in a different order")
		}
		latest = to
	}
	return nil
}

// pure are the built-in functions and conversions that only compute.
var pure = []string{
	"len",
	"cap",
	"make",
	"new",
	"min",
	"max",
	"string",
	"int",
	"int32",
	"int64",
	"uint",
	"uint32",
	"uint64",
	"float64",
	"byte",
	"rune",
}

func hasEffect(argument ast.Expr) (effect bool) {
	ast.Inspect(argument, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.FuncLit:
			return false
		case *ast.UnaryExpr:
			effect = effect || node.Op == token.ARROW
		case *ast.CallExpr:
			name, named := node.Fun.(*ast.Ident)
			_, converts := node.Fun.(*ast.ArrayType)
			effect = effect || !converts && (!named || !slices.Contains(pure, name.Name))
		}
		return true
	})
	return effect
}
