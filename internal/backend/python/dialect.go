package python

import (
	"slices"
	"strings"

	"sextant/internal/refactor"
)

// dialect describes tree-sitter's Python trees.
var dialect = &refactor.Dialect{
	Roles: map[refactor.Role]string{
		refactor.Other: `elif_clause else_clause except_clause finally_clause try_statement case_clause case_pattern for_in_clause if_clause
			assert_statement delete_statement global_statement nonlocal_statement pass_statement
			as_pattern_target pattern_list tuple_pattern
			list_pattern dotted_name aliased_import relative_import wildcard_import keyword_pattern splat_pattern class_pattern decorator
			type_alias_statement print_statement exec_statement`,
		refactor.Part:      "decorated_definition pair slice interpolation format_expression with_clause with_item as_pattern",
		refactor.Name:      "identifier",
		refactor.Literal:   "integer float true false none ellipsis",
		refactor.Member:    "attribute member_type",
		refactor.Index:     "subscript",
		refactor.Call:      "call",
		refactor.Arguments: "argument_list",
		refactor.Keyword:   "keyword_argument",
		refactor.Spread:    "list_splat dictionary_splat",
		refactor.Operator: `binary_operator unary_operator not_operator comparison_operator string concatenated_string tuple
			expression_list`,
		refactor.Logical:       "boolean_operator conditional_expression",
		refactor.Assignment:    "assignment augmented_assignment named_expression",
		refactor.Display:       "list dictionary set",
		refactor.Group:         "parenthesized_expression",
		refactor.Comprehension: "list_comprehension dictionary_comprehension set_comprehension generator_expression",
		refactor.Suspend:       "await yield",
		refactor.Type:          "type type_parameter",
		refactor.Function:      "function_definition lambda",
		refactor.Parameters:    "parameters lambda_parameters",
		refactor.Parameter: `typed_parameter default_parameter typed_default_parameter list_splat_pattern dictionary_splat_pattern
			keyword_separator positional_separator`,
		refactor.Class:     "class_definition",
		refactor.Block:     "block",
		refactor.Statement: "expression_statement",
		refactor.Return:    "return_statement",
		refactor.Jump:      "raise_statement break_statement continue_statement",
		refactor.Branch:    "if_statement match_statement with_statement",
		refactor.Each:      "for_statement",
		refactor.Loop:      "while_statement",
		refactor.Directive: "import_statement import_from_statement future_import_statement",
	},
	Wrappers: `block expression_statement with_clause with_item lambda_parameters type as_pattern_target case_pattern relative_import
		dotted_name`,
	Actions:     "delete_statement with_statement assert_statement import_statement import_from_statement",
	Adjust:      adjust,
	PureCalls:   "len isinstance issubclass callable abs bool int float str repr ord chr round type hasattr",
	PlainTypes:  "int float str bool bytes",
	Indented:    true,
	Conditional: "%[2]s if %[1]s else %[3]s",
	ReceiverOf:  receiverOf,
	Obstacle:    obstacle,
	Wrapped:     wrapped,
	OnlyReads:   onlyReads,
	Declare:     func(name, _, value string, _ bool) string { return name + " = " + value },
	Terminator:  func(*refactor.File) string { return "" },
}

type treeNode = refactor.Node

func adjust(n *treeNode) {
	switch n.Kind {
	case "string", "concatenated_string":
		n.Plain = true
		if !slices.ContainsFunc(n.Children, func(child *treeNode) bool { return child.Role != refactor.Literal }) {
			n.Role = refactor.Literal
		}
	case "tuple", "expression_list":
		n.Pure = true
	case "comparison_operator":
		n.Pure = n.HasToken("is")
		if len(n.Children) > 2 {
			n.Role = refactor.Logical
		}
	case "conditional_expression", "for_statement":
		if len(n.Children) > 1 {
			bindAll(n.First(), n, n.Kind == "for_statement")
			n.Lead(n.Children[1])
		}
	case "keyword_argument", "keyword_pattern":
		n.First().Role = refactor.Label
	case "call":
		if n.Last().Is("generator_expression") {
			n.Wrap(refactor.Arguments, 1, 2)
		}
	case "assignment", "named_expression":
		adjustAssignment(n)
	case "augmented_assignment", "delete_statement":
		for _, target := range targets(n.First()) {
			target.Written = true
		}
		bindAll(n.First(), n, true)
	case "as_pattern_target", "splat_pattern":
		bindAll(n.First(), n, true)
	case "dotted_name":
		for _, later := range n.Children[1:] {
			later.Role = refactor.Label
		}
		bindAll(n.First(), n, len(n.Children) == 1 && n.Parent.Is("case_pattern", "keyword_pattern"))
	case "for_in_clause":
		for _, target := range targets(n.First()) {
			target.Scope = n.Parent
		}
	case "type_alias_statement":
		n.Name = n.First().First()
		bindAll(n.Name, n, true)
	default:
		adjustByRole(n)
	}
}

func adjustByRole(n *treeNode) {
	switch n.Role {
	case refactor.Comprehension:
		if clause := n.Children[min(1, len(n.Children)-1)]; clause.Is("for_in_clause") {
			n.Lead(clause.Last())
			n.First().Outside = n
		}
	case refactor.Parameter:
		n.Name = n.First()
		if n.Name.Has(refactor.Parameter) {
			n.Name = n.Name.Name
		}
		n.Type = n.Child(refactor.Type)
		n.Value = n.After("=")
	case refactor.Function, refactor.Class:
		adjustDefinition(n)
	case refactor.Directive:
		adjustImport(n)
	default:
	}
}

func adjustAssignment(n *treeNode) {
	bindAll(n.First(), n, true)
	if n.First().Role == refactor.Name {
		n.Name = n.First()
		n.Type = n.Child(refactor.Type)
		n.Value = n.After("=")
	}
	if n.Is("named_expression") {
		n.Value = nil // It has no statement that could be removed.
	}
}

func adjustDefinition(n *treeNode) {
	n.Value = n.Last()
	if !n.Is("lambda") {
		n.Name = n.First()
		n.Type = n.After("->")
		bindAll(n.Name, n, true)
	}
	for _, child := range n.Children {
		switch {
		case child.Is("type_parameter"):
			for _, parameter := range child.Children {
				for parameter.First() != nil {
					parameter = parameter.First()
				}
				parameter.Scope = n
			}
		case child.Role == refactor.Parameters:
			for _, parameter := range child.Children {
				if parameter.Role == refactor.Name {
					parameter.Scope = n
				} else if parameter.Name != nil {
					parameter.Name.Scope = n
				}
			}
			fallthrough
		case child != n.Value && !slices.ContainsFunc(n.Children, func(other *treeNode) bool { return other.Is("type_parameter") }):
			child.Outside = n
		}
	}
	if n.Role == refactor.Class {
		n.Value.Role = refactor.Other // A new statement there would declare an attribute.
	}
}

func adjustImport(n *treeNode) {
	for name := range n.All() {
		if name.Role == refactor.Name {
			name.Role = refactor.Label
		}
	}
	for _, item := range itemsOf(n) {
		local := item.First()
		if item.Is("aliased_import") {
			local = item.Last()
		}
		if local != nil {
			local.Role = refactor.Name
			bindAll(local, n, true)
		}
	}
}

// itemsOf returns what an import lists.
func itemsOf(statement *treeNode) []*treeNode {
	if statement.Is("import_from_statement") && statement.First() != nil {
		return statement.Children[1:]
	}
	return statement.Children
}

// targets returns the variables that assigning to a pattern sets.
func targets(pattern *treeNode) []*treeNode {
	var names []*treeNode
	pattern.Walk(func(n *treeNode) bool {
		if n.Role == refactor.Name {
			names = append(names, n)
		}
		return !n.Has(refactor.Member, refactor.Index)
	})
	return names
}

// bindAll declares the variables of a pattern in the scope around a statement, unless that says global or nonlocal.
func bindAll(pattern, statement *treeNode, binds bool) {
	if !binds {
		return
	}
	scope := statement.Around(refactor.Function, refactor.Class)
	for _, name := range targets(pattern) {
		name.Scope = scope
		if scope == nil {
			name.Scope = name.File.Root
		}
		scope.Walk(func(n *treeNode) bool {
			if n.Is("global_statement", "nonlocal_statement") &&
				slices.ContainsFunc(n.Children, func(listed *treeNode) bool { return listed.Text() == name.Text() }) {
				name.Scope = nil
				name.Written = true
			}
			return n == scope ||
				n.Start < name.Start && n.Has(refactor.Block, refactor.Branch, refactor.Other, refactor.Each, refactor.Loop)
		})
	}
}

// decoratorsOf returns each decorator of a definition with the last name of its callee.
func decoratorsOf(definition *treeNode) (decorators []*treeNode, names []string) {
	if definition.Parent.Is("decorated_definition") {
		for _, decorator := range definition.Parent.Children {
			if decorator.Is("decorator") {
				decorators = append(decorators, decorator)
				names = append(names, lastName(dottedName.FindString(decorator.First().Text())))
			}
		}
	}
	return decorators, names
}

func receiverOf(function *treeNode) refactor.Receiver {
	_, decorators := decoratorsOf(function)
	switch {
	case function.Name == nil || !function.Around(refactor.Function, refactor.Class).Has(refactor.Class),
		slices.Contains(decorators, "staticmethod"):
		return refactor.NoReceiver
	case slices.Contains(decorators, "classmethod"), slices.Contains([]string{"__new__", "__init_subclass__"}, function.Name.Text()):
		return refactor.ClassReceiver
	}
	return refactor.InstanceReceiver
}

// transparent are the decorators that pass arguments on as they are, and register nothing.
var transparent = strings.Fields(`staticmethod classmethod overload override final abstractmethod dataclass total_ordering unique
	runtime_checkable cache lru_cache contextmanager asynccontextmanager`)

func wrapped(definition *treeNode) *treeNode {
	decorators, names := decoratorsOf(definition)
	if at := slices.IndexFunc(names, func(name string) bool { return !slices.Contains(transparent, name) }); at >= 0 {
		return decorators[at]
	}
	return nil
}

// onlyReads accepts a test for an item, and a loop over the items.
func onlyReads(_, use *treeNode) bool {
	parent := use.Parent
	return parent.Is("comparison_operator") && parent.HasToken("in") && parent.Last() == use ||
		parent.Has(refactor.Each, refactor.Comprehension) && parent.First() == use
}

func obstacle(n, within *treeNode) string {
	isMoved := within.Parent == nil
	_, decorators := decoratorsOf(n)
	wraps := func(name string) bool { return name != "staticmethod" && name != "classmethod" && name != "final" }
	switch {
	case n.Is("global_statement") || n.Role == refactor.Name && n.Text() == "globals" && n.IsCallee():
		return "it uses the variables of its own module"
	case isMoved:
		return ""
	case n == within && n.HasToken("async"):
		return "it is a coroutine"
	case n == within && slices.ContainsFunc(decorators, wraps):
		return "a decorator changes what it does"
	case n.Is("nonlocal_statement") || n.Role == refactor.Directive:
		return "it has a nonlocal or import statement"
	case n.Role == refactor.Name && n.IsCallee() && slices.Contains([]string{"super", "locals", "vars", "eval", "exec"}, n.Text()):
		return "it calls " + n.Text()
	case n.Has(refactor.Name, refactor.Label) && n != within.Name && within.Around(refactor.Class) != nil &&
		strings.HasPrefix(n.Text(), "__") && !strings.HasSuffix(n.Text(), "__"):
		return "it uses " + n.Text() + ", which is private to its class"
	case n.Role == refactor.Label && slices.Contains([]string{"stacklevel", "_getframe", "currentframe"}, n.Text()):
		return "it depends on the depth of the stack"
	}
	return ""
}
