package refactor

// A Role is what a node does, in terms that all languages share.
type Role int

// The roles. Children are in the order in which they are evaluated.
const (
	// Other is a node whose children may or may not run.
	Other Role = iota
	// Part is a node that only groups its children, all of which run.
	Part

	// Name declares or uses a variable, a function or a type. Label is any other identifier.
	Name
	Label
	Literal
	This
	// Member has a receiver first and a Label last.
	Member
	Index
	// Call has a callee first, and Arguments.
	Call
	Arguments
	// Keyword is an argument with a Label first.
	Keyword
	Spread
	Operator
	// Logical is an operator that evaluates only its first operand for certain.
	Logical
	// Assignment has its target first.
	Assignment
	// Display makes a new list, map or object.
	Display
	// Group is a pair of parentheses.
	Group
	// Comprehension evaluates its first child at once, and the others later or repeatedly.
	Comprehension
	// Suspend is await or yield.
	Suspend
	Type

	Function
	Parameters
	Parameter
	Class

	// Block is a list of statements to which more can be added.
	Block
	// Statement is an expression as a statement.
	Statement
	// Declaration is a statement of Declarators.
	Declaration
	Declarator
	Return
	// Jump leaves the normal order in another way: it throws, breaks or continues.
	Jump
	// Branch runs its first child, and perhaps the others.
	Branch
	// Each runs its first child once, and the others repeatedly.
	Each
	Loop
	// Directive is an import or a list of exports.
	Directive
)

// A Receiver is what a function is called on.
type Receiver int

// The receivers.
const (
	NoReceiver Receiver = iota
	InstanceReceiver
	ClassReceiver
)

// A Dialect describes a language's syntax trees, and how it spells new code.
type Dialect struct {
	// Roles lists tree-sitter's kinds of node, with spaces between them. Unlisted kinds are left out of the tree.
	Roles map[Role]string
	// Missing lists, by ast-grep's name for a grammar, the kinds that it lacks.
	Missing map[string]string
	// Wrappers are the kinds that can have the same extent as their only child, the outermost first.
	Wrappers string
	// Actions are the kinds besides calls and assignments that have side effects.
	Actions string
	// Adjust completes a node, after its children.
	Adjust func(*Node)
	// PureCalls are the callees that have no side effects, and PlainTypes the types whose values are immutable.
	PureCalls, PlainTypes string

	// Indented is set for Python, whose blocks have no braces and whose variables belong to the whole function.
	Indented bool
	// UnorderedReads is set where a statement may read a variable after a call that stands to its right.
	UnorderedReads bool
	// Absent is what a call passes to leave out an argument, if there is such a value.
	Absent string
	// Conditional is a format for a condition and two values.
	Conditional string

	// ReceiverOf says what a function is called on.
	ReceiverOf func(function *Node) Receiver
	// Obstacle says why a node in a function's body cannot stand anywhere else, or returns "". It is also asked about the function.
	Obstacle func(node, function *Node) string
	// Wrapped returns a decorator that may change how a function is called, or nil.
	Wrapped func(function *Node) *Node
	// OnlyReads reports whether a use neither keeps nor changes the object that a Display makes. It may be nil.
	OnlyReads func(display, use *Node) bool
	// Implied returns a top-level name that a node uses without spelling it, or "". It may be nil.
	Implied func(*Node) string
	// Declare returns the statement that declares a variable. The type may be empty.
	Declare func(name, typ, value string, isAssigned bool) string
	// Terminator returns what ends a statement in a file.
	Terminator func(*File) string
}
