package typescript

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"sextant/internal/refactor"
)

// dialect describes tree-sitter's trees of TSX, which also serve for JavaScript. Those of TypeScript have
// `<T>value` in place of JSX.
var dialect = &refactor.Dialect{
	Roles: map[refactor.Role]string{
		refactor.Other: `else_clause try_statement catch_clause finally_clause switch_body switch_case switch_default
			labeled_statement class_body
			class_heritage decorator object_pattern array_pattern pair_pattern rest_pattern assignment_pattern object_assignment_pattern
			public_field_definition class_static_block enum_body enum_assignment import_clause named_imports
			namespace_import import_specifier
			export_clause export_specifier namespace_export import_require_clause accessibility_modifier empty_statement debugger_statement
			meta_property internal_module module jsx_opening_element jsx_closing_element jsx_attribute property_signature type_parameter
			with_statement`,
		refactor.Part:    "export_statement ambient_declaration pair template_substitution computed_property_name jsx_expression",
		refactor.Name:    "identifier type_identifier shorthand_property_identifier shorthand_property_identifier_pattern",
		refactor.Label:   "property_identifier private_property_identifier statement_identifier super",
		refactor.Literal: "number string true false null undefined",
		refactor.This:    "this",
		refactor.Member:  "member_expression nested_type_identifier nested_identifier",
		refactor.Index:   "subscript_expression",
		refactor.Call:    "call_expression new_expression",
		refactor.Spread:  "spread_element",
		refactor.Operator: `binary_expression unary_expression template_string as_expression satisfies_expression non_null_expression
			type_assertion instantiation_expression sequence_expression`,
		refactor.Arguments:  "arguments",
		refactor.Logical:    "ternary_expression",
		refactor.Assignment: "assignment_expression augmented_assignment_expression update_expression",
		refactor.Display:    "object array regex jsx_element jsx_self_closing_element",
		refactor.Group:      "parenthesized_expression",
		refactor.Suspend:    "await_expression yield_expression",
		refactor.Type: `type_annotation type_arguments type_parameters type_predicate_annotation asserts_annotation implements_clause
			interface_declaration type_alias_declaration interface_body object_type mapped_type_clause infer_type index_signature`,
		refactor.Function: `function_declaration generator_function_declaration function_expression generator_function arrow_function
			method_definition function_signature method_signature abstract_method_signature function_type constructor_type call_signature
			construct_signature`,
		refactor.Parameters:  "formal_parameters",
		refactor.Parameter:   "required_parameter optional_parameter",
		refactor.Class:       "class_declaration abstract_class_declaration class enum_declaration",
		refactor.Block:       "statement_block",
		refactor.Statement:   "expression_statement",
		refactor.Declaration: "lexical_declaration variable_declaration",
		refactor.Declarator:  "variable_declarator",
		refactor.Return:      "return_statement",
		refactor.Jump:        "throw_statement break_statement continue_statement",
		refactor.Branch:      "if_statement switch_statement",
		refactor.Each:        "for_in_statement",
		refactor.Loop:        "for_statement while_statement do_statement",
		refactor.Directive:   "import_statement",
	},
	Missing: map[string]string{
		"tsx":        "type_assertion",
		"typescript": "jsx_opening_element jsx_closing_element jsx_attribute jsx_expression jsx_element jsx_self_closing_element",
	},
	Wrappers: `expression_statement required_parameter variable_declarator import_clause import_specifier export_specifier type_parameter
		public_field_definition property_signature jsx_attribute`,
	Adjust: adjust,
	PureCalls: `Math.abs Math.min Math.max Math.floor Math.ceil Math.round Math.sqrt Math.pow Number Boolean String Array.isArray
		Number.isInteger Number.isNaN Number.isFinite parseInt parseFloat`,
	PlainTypes:  "number string boolean bigint",
	Absent:      "undefined",
	Conditional: "%s ? %s : %s",
	ReceiverOf:  receiverOfFunction,
	Obstacle:    obstacle,
	Wrapped:     wrapped,
	OnlyReads:   onlyReads,
	Implied:     implied,
	Declare:     declareVariable,
	Terminator:  terminator,
}

type node = refactor.Node

func adjust(n *node) {
	switch n.Kind {
	case "shorthand_property_identifier", "shorthand_property_identifier_pattern":
		n.Shorthand = true
	case "regex":
		if !strings.ContainsAny(n.Text()[strings.LastIndexByte(n.Text(), '/'):], "gy") {
			n.Role = refactor.Literal // Without those flags it has no state.
		}
	case "template_string":
		n.Plain = len(n.Children) == 0
		if n.Plain {
			n.Role = refactor.Literal
		}
	case "binary_expression":
		if n.HasToken("&&", "||", "??") {
			n.Role = refactor.Logical
		}
		n.Plain = n.Role == refactor.Operator && !n.HasToken("+", "in")
	case "unary_expression":
		n.Acts = n.HasToken("delete")
		n.Plain = !n.Acts
	case "as_expression", "satisfies_expression":
		if len(n.Children) > 1 {
			n.Wrap(refactor.Type, 1, len(n.Children))
		}
	case "switch_case", "switch_default":
		// Statements can be added to a case, but not before its label.
		if first := n.After(":"); first != nil {
			n.Wrap(refactor.Block, slices.Index(n.Children, first), len(n.Children))
		}
	case "jsx_opening_element", "jsx_closing_element", "jsx_self_closing_element":
		if tag := n.First(); tag.Has(refactor.Name) && tag.Text() == strings.ToLower(tag.Text()) {
			tag.Role = refactor.Label
		}
		n.Acts = true
	case "variable_declarator":
		n.Name = n.First()
		n.Type = n.Child(refactor.Type)
		n.Value = n.After("=")
		declareNames(n.Name, scopeAround(n, n.Parent.Is("variable_declaration")))
	case "public_field_definition", "property_signature":
		n.Name = n.Child(refactor.Label)
		n.Type = n.Child(refactor.Type)
		n.Value = n.After("=")
	case "pair":
		if n.Last().Has(refactor.Function) {
			n.Name, n.Value = n.First(), n.Last()
		}
	case "for_in_statement":
		adjustForIn(n)
	case "catch_clause":
		if len(n.Children) > 1 {
			declareNames(n.First(), n)
		}
	case "type_parameter":
		declareNames(n.First(), n.Parent.Parent)
	case "mapped_type_clause", "infer_type", "index_signature":
		if n.First().Has(refactor.Name) {
			declareNames(n.First(), n.Top())
		}
	case "interface_declaration", "type_alias_declaration", "internal_module":
		n.Name = n.First()
		declareNames(n.Name, scopeAround(n, false))
	case "import_statement", "export_statement":
		adjustDirective(n)
	default:
		adjustByRole(n)
	}
}

func adjustByRole(n *node) {
	switch n.Role {
	case refactor.Member, refactor.Index, refactor.Call:
		n.Optional = n.First() != nil && n.First().Optional || slices.ContainsFunc(n.Tokens(), func(token string) bool {
			return strings.HasPrefix(token, "?.")
		})
	case refactor.Assignment:
		for _, name := range patternNames(n.First()) {
			name.Written = true
		}
	case refactor.Parameter:
		pattern := n.First()
		for _, child := range n.Children {
			if !child.Is("decorator", "accessibility_modifier") {
				pattern = child
				break
			}
		}
		declareNames(pattern, n.Parent.Parent)
		if pattern.Is("rest_pattern") {
			pattern = pattern.First()
		}
		if pattern.Has(refactor.Name) {
			n.Name = pattern
		}
		n.Type = n.Child(refactor.Type)
		n.Value = n.After("=")
		n.Optional = n.Is("optional_parameter")
		n.Escapes = n.First().Is("accessibility_modifier") || n.HasToken("readonly") // It is also a property.
	case refactor.Function, refactor.Class:
		adjustDefinition(n)
	default:
	}
}

func adjustDefinition(n *node) {
	if n.Is("arrow_function") && n.First().Has(refactor.Name) {
		n.First().Scope = n
		n.Wrap(refactor.Parameters, 0, 1)
	}
	for _, child := range n.Children {
		if child.Role == refactor.Parameters || child.Is("class_heritage", "class_body") {
			break
		}
		if child.Has(refactor.Name, refactor.Label, refactor.Literal) {
			n.Name = child
		}
	}
	if n.Is("arrow_function") || n.Last().Is("statement_block", "class_body", "enum_body") {
		n.Value = n.Last()
	}
	if list := slices.Index(n.Children, n.Child(refactor.Parameters)); list >= 0 &&
		list+1 < len(n.Children) && n.Children[list+1] != n.Value {
		n.Type = n.Children[list+1]
	}
	switch {
	case !n.Name.Has(refactor.Name):
	case strings.HasSuffix(n.Kind, "_declaration"), n.Is("function_signature"):
		n.Name.Scope = scopeAround(n, false)
	default:
		n.Name.Scope = n
	}
}

func adjustForIn(n *node) {
	if n.HasToken("(const", "(let", "const", "let") {
		declareNames(n.First(), n)
	} else {
		for _, name := range patternNames(n.First()) {
			name.Written = true
		}
	}
	if len(n.Children) > 1 {
		n.Lead(n.Children[1])
	}
}

// adjustDirective handles imports, and the exports that declare nothing.
func adjustDirective(n *node) {
	hasModule := n.HasToken("from") || n.Is("import_statement")
	if !hasModule && !n.First().Is("export_clause") {
		return
	}
	n.Role = refactor.Directive
	for name := range n.All() {
		isLast := name.Parent.Last() == name || name.Parent.Is("import_clause", "import_require_clause")
		switch {
		case name.Role != refactor.Name:
		case n.Is("import_statement") && isLast:
			name.Scope = scopeAround(n, false)
		case hasModule || name != name.Parent.First():
			name.Role = refactor.Label
		}
	}
}

// scopeAround returns the scope of a declaration. That of `var` is the whole function.
func scopeAround(n *node, isHoisted bool) *node {
	for scope := n.Parent; scope != nil; scope = scope.Parent {
		isBlock := scope.Is("statement_block", "switch_body", "for_statement")
		if isBlock && (!isHoisted || scope.Parent.Role == refactor.Function) {
			return scope
		}
	}
	return n.File.Root
}

// patternNames returns the variables that a pattern binds or assigns.
func patternNames(pattern *node) []*node {
	switch {
	case pattern.Has(refactor.Name):
		return []*node{pattern}
	case pattern.Is("pair_pattern"):
		return patternNames(pattern.Last())
	case pattern.Is("rest_pattern", "assignment_pattern", "object_assignment_pattern", "parenthesized_expression", "non_null_expression"):
		return patternNames(pattern.First())
	case !pattern.Is("object_pattern", "array_pattern"):
		return nil
	}
	var names []*node
	for _, child := range pattern.Children {
		names = append(names, patternNames(child)...)
	}
	return names
}

func declareNames(pattern, scope *node) {
	for _, name := range patternNames(pattern) {
		name.Scope = scope
	}
}

func receiverOfFunction(function *node) refactor.Receiver {
	if function.Is("method_definition") || function.Parent.Is("public_field_definition") {
		return refactor.InstanceReceiver
	}
	return refactor.NoReceiver
}

func wrapped(definition *node) *node {
	siblings := definition.Parent.Children
	candidates := slices.Concat(definition.Children,
		siblings[max(slices.Index(siblings, definition)-1, 0):slices.Index(siblings, definition)])
	if at := slices.IndexFunc(candidates, func(n *node) bool { return n.Is("decorator") }); at >= 0 {
		return candidates[at]
	}
	return nil
}

// implied is the name that JSX calls, unless the project's settings import another for it.
func implied(n *node) string {
	if n.Is("jsx_element", "jsx_self_closing_element") {
		return "React"
	}
	return ""
}

// onlyReads accepts a search with a global regular expression that starts anew, and a test for an item of an array.
func onlyReads(display, use *node) bool {
	if display.Is("regex") {
		method := use.Parent.Parent.First().Last()
		return use.Parent.Role == refactor.Arguments && use.Parent.First() == use && !strings.Contains(path.Base(display.Text()), "y") &&
			method != nil && slices.Contains([]string{"replace", "replaceAll", "match", "split", "search"}, method.Text())
	}
	return display.Is("array") && use.Parent.Role == refactor.Member && use.Parent.IsCallee() &&
		slices.Contains([]string{"includes", "indexOf", "join"}, use.Parent.Last().Text())
}

// loadsByPath matches a call that loads a module, unless it names a package.
var loadsByPath = regexp.MustCompile(`^(?:import|require)\(\s*(?:["']\.|[^"'\s])`)

func obstacle(n, within *node) string {
	isMoved := within.Parent == nil
	switch {
	case n.Is("meta_property") && (!isMoved || n.Text() == "import.meta") && !strings.HasPrefix(n.Parent.Text(), "import.meta.env"):
		return "it uses " + n.Text()
	case n.Role == refactor.Call && loadsByPath.MatchString(n.Text()) && n.First() != nil && !n.First().Has(refactor.Member, refactor.Call):
		return "it loads a module by a path that may be relative to its file"
	case n.Role == refactor.Name && n.Binding() == nil && (n.Text() == "exports" || n.Text() == "module"):
		return "it uses the CommonJS " + n.Text() + " of its file"
	case isMoved:
		return ""
	case n == within && (n.HasToken("async", "get", "set") || strings.Contains(n.Kind, "generator") || n.HasToken("*")):
		return "it is asynchronous, a generator or an accessor"
	case n.Is("super") || n.Role == refactor.Name && n.Binding() == nil && (n.Text() == "arguments" || n.Text() == "eval"):
		return "it uses " + n.Text()
	case n.Is("variable_declaration") || n != within && n.Is("function_declaration") || n.Is("lexical_declaration") && n.HasToken("using"):
		return "it declares something with var, using or function, whose scope would change"
	}
	return ""
}

func declareVariable(name, typ, value string, isAssigned bool) string {
	keyword := "const "
	if isAssigned {
		keyword = "let "
	}
	if typ != "" {
		name += ": " + typ
	}
	return keyword + name + " = " + value
}

// terminator follows the file's first statement that could have a semicolon.
func terminator(file *refactor.File) string {
	for n := range file.Root.All() {
		if n.Has(refactor.Statement, refactor.Return, refactor.Directive, refactor.Declaration) {
			if strings.HasSuffix(n.Text(), ";") {
				break
			}
			return ""
		}
	}
	return ";"
}
