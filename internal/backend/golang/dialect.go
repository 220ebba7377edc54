package golang

import (
	"slices"
	"strings"

	"sextant/internal/refactor"
)

// dialect describes tree-sitter's Go trees, as far as inlining a variable or a constant needs.
var dialect = &refactor.Dialect{
	Roles: map[refactor.Role]string{
		refactor.Other: `expression_case default_case type_case communication_case select_statement labeled_statement for_clause type_spec
			type_switch_statement`,
		refactor.Part:  "keyed_element range_clause defer_statement go_statement send_statement",
		refactor.Name:  "identifier type_identifier package_identifier",
		refactor.Label: "field_identifier label_name",
		refactor.Literal: `int_literal float_literal imaginary_literal rune_literal interpreted_string_literal raw_string_literal
			true false nil
			iota`,
		refactor.Member:      "selector_expression qualified_type",
		refactor.Index:       "index_expression slice_expression type_assertion_expression",
		refactor.Call:        "call_expression type_conversion_expression",
		refactor.Arguments:   "argument_list",
		refactor.Operator:    "binary_expression unary_expression",
		refactor.Assignment:  "assignment_statement inc_statement dec_statement receive_statement",
		refactor.Display:     "composite_literal literal_value",
		refactor.Group:       "parenthesized_expression",
		refactor.Type:        "slice_type array_type map_type channel_type function_type struct_type interface_type",
		refactor.Function:    "function_declaration method_declaration func_literal",
		refactor.Parameter:   "parameter_declaration variadic_parameter_declaration type_parameter_declaration",
		refactor.Block:       "block",
		refactor.Statement:   "expression_statement",
		refactor.Declaration: "var_declaration const_declaration",
		refactor.Declarator:  "short_var_declaration var_spec const_spec",
		refactor.Return:      "return_statement",
		refactor.Jump:        "break_statement continue_statement goto_statement fallthrough_statement",
		refactor.Branch:      "if_statement expression_switch_statement",
		refactor.Loop:        "for_statement",
		refactor.Directive:   "import_declaration package_clause",
	},
	Wrappers:       "expression_statement receive_statement parameter_declaration const_spec",
	Actions:        "defer_statement go_statement send_statement select_statement labeled_statement",
	Adjust:         adjust,
	PureCalls:      "len cap min max string int int32 int64 uint uint32 uint64 float64 byte rune",
	UnorderedReads: true,
}

type treeNode = refactor.Node

func adjust(n *treeNode) {
	switch n.Kind {
	case "binary_expression":
		n.Plain = true
		if n.HasToken("&&", "||") {
			n.Role = refactor.Logical
		}
	case "unary_expression":
		n.Plain = true
		n.Acts = n.HasToken("<-")
		n.Reads = n.HasToken("*")
		n.Fails = n.Reads
		if n.HasToken("&") {
			escape(n.First())
		}
	case "call_expression":
		n.Plain = true
		if n.First().Has(refactor.Member) {
			escape(n.First()) // The method may take its address.
		}
	case "slice_expression":
		escape(n.First())
	case "keyed_element":
		if n.First().Has(refactor.Name) && !n.Parent.Parent.First().Has(refactor.Type) {
			n.First().Role = refactor.Label
		}
	case "assignment_statement", "inc_statement", "dec_statement", "range_clause", "receive_statement", "type_switch_statement":
		adjustAssignment(n)
	case "short_var_declaration", "var_spec", "const_spec":
		adjustDeclarator(n)
	case "parameter_declaration", "variadic_parameter_declaration", "type_parameter_declaration", "type_spec":
		for _, name := range n.Children {
			if n.Parent.Role == refactor.Function && name.Is("identifier") || n.Is("type_spec") && name == n.First() {
				name.Scope = scopeAround(n)
			}
		}
	case "for_statement":
		if clause := n.First(); clause.Is("range_clause") {
			n.Role = refactor.Each
			n.Lead(clause.Last())
		}
	case "expression_case", "default_case", "type_case", "communication_case":
		if first := n.After(":"); first != nil {
			n.Wrap(refactor.Block, slices.Index(n.Children, first), len(n.Children))
		}
	}
}

// escape marks the variable of which an operand is a part.
func escape(operand *treeNode) {
	for operand.Has(refactor.Member, refactor.Index, refactor.Group) {
		operand = operand.First()
	}
	if operand != nil {
		operand.Escapes = true
	}
}

// scopeAround returns the scope of a declaration, which is nil at the top level.
func scopeAround(n *treeNode) *treeNode {
	for scope := n.Parent; scope != nil; scope = scope.Parent {
		if scope.Is("block") || strings.HasSuffix(scope.Kind, "_case") || scope.Has(refactor.Function, refactor.Branch, refactor.Loop) {
			return scope
		}
	}
	return nil
}

func adjustAssignment(n *treeNode) {
	values := len(n.Children)
	for _, token := range []string{"range", "="} {
		if first := n.After(token); first != nil && values == len(n.Children) {
			values = slices.Index(n.Children, first)
		}
	}
	isSwitch := n.Is("type_switch_statement")
	if values == len(n.Children) && (isSwitch || n.Is("receive_statement")) {
		return
	}
	for _, target := range n.Children[:values] {
		switch {
		case target.Role != refactor.Name:
			n.Acts = true
			escape(target)
		case isSwitch:
			target.Scope, target.From = n, n.Children[values].End
		case n.HasToken(":="):
			target.Scope, target.From = scopeAround(n), n.End
		default:
			target.Written = true
		}
	}
	if n.Is("assignment_statement") && len(n.Children) > 2 {
		n.Wrap(refactor.Part, values, len(n.Children))
		n.Wrap(refactor.Part, 0, values)
	}
}

func adjustDeclarator(n *treeNode) {
	names := 0
	for names < len(n.Children) && (names == 0 || n.File.Text[n.Children[names-1].End] == ',') {
		n.Children[names].Scope = scopeAround(n)
		n.Children[names].From = n.End
		names++
	}
	value := n.After("=")
	switch {
	case value == nil:
	case names > 1 || value != n.Last():
		n.Wrap(refactor.Part, slices.Index(n.Children, value), len(n.Children))
	default:
		n.Name, n.Value = n.First(), value
		n.Name.Fixed = n.Is("const_spec")
		if len(n.Children) > 2 {
			// Punctuation such as * has no node.
			written := strings.TrimRight(n.File.Scan.Masked[n.Name.End:value.Start], "= \t\r\n")
			n.Type = n.Wrap(refactor.Type, 1, len(n.Children)-1)
			n.Type.End = n.Name.End + len(written)
			n.Type.Start = n.Type.End - len(strings.TrimSpace(written))
		}
	}
}
