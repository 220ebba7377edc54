package java

import (
	"slices"
	"strings"

	"sextant/internal/refactor"
)

// dialect describes tree-sitter's Java trees. What the names mean comes from the compiler, in Annotate.
var dialect = &refactor.Dialect{
	Roles: map[refactor.Role]string{
		refactor.Other: `class_body interface_body enum_body enum_body_declarations annotation_type_body enum_constant modifiers annotation
			marker_annotation try_statement try_with_resources_statement catch_clause catch_formal_parameter finally_clause resource
			switch_block switch_block_statement_group switch_rule switch_label labeled_statement assert_statement static_initializer
			explicit_constructor_invocation element_value_pair`,
		refactor.Part:  "dimensions_expr",
		refactor.Name:  "identifier type_identifier",
		refactor.Label: "super",
		refactor.Literal: `decimal_integer_literal hex_integer_literal octal_integer_literal binary_integer_literal true false null_literal
			decimal_floating_point_literal hex_floating_point_literal character_literal string_literal class_literal`,
		refactor.This:       "this",
		refactor.Member:     "field_access scoped_type_identifier scoped_identifier method_reference",
		refactor.Index:      "array_access",
		refactor.Call:       "method_invocation object_creation_expression",
		refactor.Arguments:  "argument_list annotation_argument_list",
		refactor.Operator:   "binary_expression unary_expression cast_expression instanceof_expression",
		refactor.Logical:    "ternary_expression",
		refactor.Assignment: "assignment_expression update_expression",
		refactor.Display:    "array_creation_expression array_initializer element_value_array_initializer",
		refactor.Group:      "parenthesized_expression",
		refactor.Type: `integral_type floating_point_type boolean_type void_type generic_type array_type type_parameters type_arguments
			throws`,
		refactor.Function:    "method_declaration constructor_declaration compact_constructor_declaration lambda_expression",
		refactor.Parameters:  "formal_parameters inferred_parameters",
		refactor.Parameter:   "formal_parameter spread_parameter",
		refactor.Class:       "class_declaration interface_declaration enum_declaration record_declaration annotation_type_declaration",
		refactor.Block:       "block constructor_body",
		refactor.Statement:   "expression_statement",
		refactor.Declaration: "local_variable_declaration field_declaration constant_declaration",
		refactor.Declarator:  "variable_declarator",
		refactor.Return:      "return_statement",
		refactor.Jump:        "throw_statement break_statement continue_statement yield_statement",
		refactor.Branch:      "if_statement switch_expression synchronized_statement",
		refactor.Each:        "enhanced_for_statement",
		refactor.Loop:        "for_statement while_statement do_statement",
		refactor.Directive:   "import_declaration package_declaration",
	},
	Wrappers:    "modifiers enum_constant variable_declarator resource",
	Actions:     "synchronized_statement try_with_resources_statement assert_statement explicit_constructor_invocation",
	Adjust:      adjust,
	Conditional: "%s ? %s : %s",
	ReceiverOf: func(function *node) refactor.Receiver {
		if hasModifier(function, "static") {
			return refactor.NoReceiver
		}
		return refactor.InstanceReceiver
	},
	Obstacle: obstacle,
	Wrapped:  wrapped,
	Declare: func(name, typ, value string, _ bool) string {
		if typ == "" {
			typ = "var"
		}
		return typ + " " + name + " = " + value
	},
	Terminator: func(*refactor.File) string { return ";" },
}

type node = refactor.Node

func adjust(n *node) {
	switch n.Kind {
	case "method_invocation":
		if last := len(n.Children) - 1; last > 1 {
			n.Wrap(refactor.Member, 0, last).Last().Role = refactor.Label
		}
	case "binary_expression":
		if n.HasToken("&&", "||") {
			n.Role = refactor.Logical
		}
	case "cast_expression":
		n.Fails = n.First().Role != refactor.Type || n.First().Is("generic_type", "array_type")
	case "assignment_expression", "update_expression":
		n.First().Bare().Written = true
	case "element_value_pair", "labeled_statement", "break_statement", "continue_statement":
		if n.First() != nil {
			n.First().Role = refactor.Label
		}
	case "class_body":
		if n.Parent.Role != refactor.Class {
			n.Role = refactor.Class
			n.Value = n
		}
	case "switch_block_statement_group":
		if first := slices.IndexFunc(n.Children, func(child *node) bool { return !child.Is("switch_label") }); first >= 0 {
			n.Wrap(refactor.Block, first, len(n.Children))
		}
	case "enhanced_for_statement":
		n.Lead(n.After(":"))
	case "variable_declarator":
		n.Name = n.First()
		n.Value = n.After("=")
		if first := slices.IndexFunc(n.Parent.Children, func(sibling *node) bool { return sibling.Is(n.Kind) }); first > 0 {
			n.Type = n.Parent.Children[first-1]
		}
		if n.Type != nil && n.Type.Text() == "var" {
			n.Type.Role = refactor.Label
			n.Type = nil
		}
	case "formal_parameter", "method_declaration", "constructor_declaration":
		if at := slices.IndexFunc(n.Children, func(child *node) bool { return child.Is("identifier") }); at >= 0 {
			n.Name = n.Children[at]
			if at > 0 && !n.Is("constructor_declaration") {
				n.Type = n.Children[at-1]
			}
		}
		n.Value = n.Child(refactor.Block)
	case "lambda_expression":
		n.Value = n.Last()
	default:
		if n.Role == refactor.Class {
			n.Name = n.Child(refactor.Name)
			n.Value = n.Last()
		}
	}
}

// scopeAround returns the scope of a local variable. That of a pattern's is taken to be the rest of its block.
func scopeAround(name *node) *node {
	scope := name.Parent
	for scope.Parent != nil && !scope.Has(refactor.Function, refactor.Loop, refactor.Each) &&
		!scope.Is("block", "constructor_body", "switch_block", "catch_clause", "try_with_resources_statement", "record_declaration") {
		scope = scope.Parent
	}
	return scope
}

// modifiersOf returns the modifiers of a member, or nil.
func modifiersOf(member *node) *node {
	if member.Role == refactor.Declarator {
		member = member.Parent
	}
	if member.First().Is("modifiers") {
		return member.First()
	}
	return nil
}

func hasModifier(member *node, words ...string) bool {
	return modifiersOf(member) != nil && modifiersOf(member).HasToken(words...)
}

// inert are the annotations that nothing acts on when a program runs.
var inert = strings.Fields(`Override Deprecated SuppressWarnings SafeVarargs FunctionalInterface Nullable NonNull Nonnull NotNull
	CheckForNull CheckReturnValue CanIgnoreReturnValue VisibleForTesting`)

func wrapped(member *node) *node {
	if modifiersOf(member) != nil {
		for _, annotation := range modifiersOf(member).Children {
			if name := annotation.First().Text(); !slices.Contains(inert, name[strings.LastIndexByte(name, '.')+1:]) {
				return annotation
			}
		}
	}
	return nil
}

func obstacle(n, method *node) string {
	switch {
	case n == method && hasModifier(n, "synchronized"):
		return "it is synchronized"
	case n.Is("super") || n.Role == refactor.This && n.Whole() != n:
		return "it uses " + n.Whole().Text()
	case n.Role == refactor.Label && n.Text() == "getStackTrace" || n.Role == refactor.Name && n.Text() == "StackWalker":
		return "it depends on the depth of the stack"
	}
	return ""
}
