package golang

import (
	"go/ast"
	"go/token"
	"slices"

	"sextant/internal/lang"
	"sextant/internal/text"
)

// access says how the identifier at a position uses the field or variable that
// it names. Only a change of the variable itself is a write: m[k] = v reads m.
func (s *parsedFile) access(at text.Position, symbol lang.Symbol) lang.Access {
	nodes := s.around(at)
	if len(nodes) < 2 {
		return lang.Read
	}
	operand, _ := nodes[0].(ast.Expr)
	for i, parent := range nodes[1:] {
		switch parent := parent.(type) {
		case *ast.ParenExpr:
			operand = parent
			continue
		case *ast.SelectorExpr:
			if parent.Sel == operand {
				operand = parent
				continue
			}
		case *ast.IncDecStmt:
			return lang.ReadWrite
		case *ast.AssignStmt:
			if !slices.Contains(parent.Lhs, operand) {
				break
			}
			if parent.Tok == token.ASSIGN || parent.Tok == token.DEFINE {
				return lang.Write
			}
			return lang.ReadWrite
		case *ast.RangeStmt:
			if parent.Key == operand || parent.Value == operand {
				return lang.Write
			}
		case *ast.KeyValueExpr:
			// A bare field name is a key only in a struct literal.
			if parent.Key == operand && i == 0 && symbol.Kind == lang.Field {
				return lang.Write
			}
		case *ast.ValueSpec:
			if name, ok := operand.(*ast.Ident); ok && slices.Contains(parent.Names, name) {
				if len(parent.Values) > 0 || symbol.Kind == lang.Constant {
					return lang.Write
				}
				return lang.Declaration
			}
		}
		break
	}
	if s.path == symbol.Path && at == symbol.At {
		return lang.Declaration
	}
	return lang.Read
}
