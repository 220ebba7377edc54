package lang

import (
	"context"

	"sextant/internal/text"
)

// Gap is something that an answer could not cover.
type Gap struct {
	Path   string
	Reason string
	// Local is set if only that file's contents are missing, so that an answer about other files is still complete.
	Local bool
	// Nameless is set if what is missing has no name, such as a lambda. It cannot affect a rename.
	Nameless bool
	// Subclasses is set if only the calls of subclasses that inherit a constructor are missing.
	Subclasses bool
	// Members is set if only members are missing, not types.
	Members bool
	// At is set if the gap is only about the occurrence of a name there. See PossibleUse.
	At text.Position
	// Implicit is set if the language or a library uses the symbol without naming it, so that it cannot be renamed.
	Implicit bool
	// Generated is set if it is only about generated code, and casts no doubt on what was found in the sources.
	Generated bool
	// Unrunnable is set if it is about tests for a framework that Sextant does not run. The reason names that.
	Unrunnable bool
}

// SyntaxErrors is the reason of the gap for a file that parses only in part.
const SyntaxErrors = "the file has syntax errors, so parts of it may be skipped"

// Kind is what a symbol is.
type Kind string

// The kinds of symbol.
const (
	Class       Kind = "class"
	Interface   Kind = "interface"
	Enum        Kind = "enum"
	Record      Kind = "record"
	Annotation  Kind = "annotation"
	Struct      Kind = "struct"
	Type        Kind = "type" // Any other named type.
	Function    Kind = "function"
	Method      Kind = "method"
	Constructor Kind = "constructor"
	Field       Kind = "field"
	Constant    Kind = "constant"
	Variable    Kind = "variable"
	Package     Kind = "package"
	Label       Kind = "label"
)

// IsMember reports whether k is a field or a method.
func (k Kind) IsMember() bool { return k == Field || k == Method }

// IsType reports whether k declares a type.
func (k Kind) IsType() bool {
	switch k {
	case Class, Interface, Enum, Record, Annotation, Struct, Type:
		return true
	default:
		return false
	}
}

// IsCallable reports whether k is a function of some sort.
func (k Kind) IsCallable() bool { return k == Function || k == Method || k == Constructor }

// HoldsValue reports whether a symbol of kind k is read and written.
func (k Kind) HoldsValue() bool { return k == Field || k == Variable || k == Constant }

// Symbol is a declaration.
type Symbol struct {
	// ID is the qualified name that results show. It is empty for what has no such
	// name, such as a local variable.
	ID string
	// Aliases are other qualified names for the symbol.
	Aliases []string
	Name    string
	Kind    Kind
	Path    string
	// At is the position of the name. It is zero for a library symbol that has not been described, or that has
	// no source.
	At text.Position
	// Extent is the whole declaration, with its doc comment.
	Extent text.Range
	// Depth is the number of declarations around it.
	Depth         int
	Signature     string
	Documentation string
	Library       bool
	Test          bool
	// Generated is set for one in a file that a build writes.
	Generated bool
	// Embedded is set for an embedded field, which is named after its type.
	Embedded bool
	// Handle is opaque data for the engine that set it.
	Handle string
}

// MaxSignature is the length in characters at which a signature is cut.
const MaxSignature = 300

// Access is how a reference uses its symbol.
type Access string

// The kinds of access. The first three are for symbols that hold a value.
const (
	Read      Access = "read"
	Write     Access = "write"
	ReadWrite Access = "readWrite"
	// Doc is a link in a doc comment.
	Doc Access = "doc"
	// Use is any reference to a type, a function or a package.
	Use Access = "reference"
	// Declaration is a declaration with no initializer.
	Declaration Access = "declaration"
)

// Reference is one place that names a symbol.
type Reference struct {
	Path   string
	At     text.Position
	Access Access
	// Declares is set for the declaration itself. With an initializer, it is a Write.
	Declares bool
	// Imports is set for a name in an import that an edit may sort, split or drop.
	Imports bool
	// Enclosing is the ID of the declaration around it, if any.
	Enclosing string
	// Text is the line, as text.Document.Excerpt gives it.
	Text    string
	Library bool
	Test    bool
	// Generated is set for one in a file that a build writes. No edit changes it.
	Generated bool
}

// Direction is the way to go in a hierarchy.
type Direction int

// The directions.
const (
	Supertypes Direction = iota
	Subtypes
)

// Relative is a type in the hierarchy of another.
type Relative struct {
	Symbol Symbol
	// Depth is 1 for a direct supertype or subtype.
	Depth int
	// Parent is the index of the relative through which this one was reached, or
	// -1 for the type that was asked about.
	Parent int
}

// Severity ranks problems, the worst first.
type Severity int

// The severities.
const (
	Error Severity = iota
	Warning
	Info
)

func (s Severity) String() string { return [...]string{"error", "warning", "info"}[s] }

// Problem is one finding of a compiler or a build tool.
type Problem struct {
	Path     string
	At       text.Position
	Severity Severity
	Message  string
	Code     string
	// Text is the line, as text.Document.Excerpt gives it.
	Text string
	Test bool
	// Lint marks a finding of the slower checks.
	Lint bool
	// Breaking marks a warning that the project's checker accepts, but that is likely to fail at run time.
	// A refactoring must not add one.
	Breaking bool
}

// Checker is a compiler, type checker or linter whose findings are among a project's problems.
type Checker struct {
	Name, Version string
	// Note says what its findings mean where that is not plain, such as that it is not the project's own.
	Note string
}

// Problems is the state of a whole project.
type Problems struct {
	List []Problem
	Gaps []Gap
	// Checkers are the programs that ran, the one that decides what is an error first.
	Checkers []Checker
	// Stale is set if the engine cannot guarantee that all problems are current. Gaps say where.
	Stale bool
	// Skipped names the slower checks that were left out, if there are any.
	Skipped string
	// Untyped are the sources that are parsed, but that no checker checks.
	Untyped []string
	// Unchecked reports whether a problem found earlier could be absent only
	// because its file was not checked this time. It may be nil.
	Unchecked func(Problem) bool
}

// Source is the text of a file.
type Source struct {
	// Document is nil for a library file that has no text at all.
	Document *text.Document
	Library  bool
	// Decompiled is set when the text was made from compiled code.
	Decompiled bool
	// Hint says how to get the real source, when this is not it.
	Hint string
	// Fetch, if set, tries to download the real source. It reports whether asking again is worthwhile.
	Fetch func(ctx context.Context) bool
}

// Completion is one completion item.
type Completion struct {
	Label string
	// Kind is a Kind where one fits, or else a word such as "keyword".
	Kind string
	// Detail is its type or signature, if the engine gives one.
	Detail string
}
