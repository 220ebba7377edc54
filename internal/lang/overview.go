package lang

import (
	"context"
	"regexp"

	"sextant/internal/text"
)

// TypeResolver is an Engine that knows types.
type TypeResolver interface {
	// TypeAt returns the type of the value, or the result type of the function, whose name starts at a position.
	// symbol is what the name refers to. The type is "" if the engine has none.
	TypeAt(ctx context.Context, path string, at text.Position, symbol Symbol) (string, error)
}

// TextOutliner is an Engine that can outline another version of a file, which need not exist.
type TextOutliner interface {
	// OutlineText is Outline for some content at a path.
	OutlineText(ctx context.Context, path string, content []byte) ([]Symbol, []Gap, error)
}

// Unreferenced is a declaration to which no reference was found.
type Unreferenced struct {
	Symbol
	// Source is the text of its file.
	Source string
	// Text is that of the declaration.
	Text string
	// HasSubtypes is set for a member of a type that has some.
	HasSubtypes bool
	// LibraryBases are the library's types among its supertypes, or among those of the type whose member it is.
	LibraryBases []Symbol
}

// EntryPattern finds entry points by their text.
type EntryPattern struct {
	// Files is a pattern for the names of files, as path.Match takes it.
	Files string
	// Word is one that such a file contains. If it is empty, every file with such a name is read.
	Word string
	// Text ends on the line of an entry point.
	Text *regexp.Regexp
}

// EntryIn returns an EntryPattern. It panics if the expression is malformed.
func EntryIn(files, word, expression string) EntryPattern {
	return EntryPattern{files, word, regexp.MustCompile(expression)}
}
