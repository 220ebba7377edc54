package lang

import (
	"regexp"
	"slices"
	"strings"

	"sextant/internal/edit"
	"sextant/internal/fault"
	"sextant/internal/syntax"
	"sextant/internal/text"
)

// PossibleUse returns the gap for one occurrence of a name that an engine can neither bind to the symbol nor rule out.
func PossibleUse(path string, at text.Position, reason string) Gap {
	return Gap{Path: path, At: at, Reason: reason, Local: true}
}

// A Spelling is a name that a language or a framework derives from a symbol's own.
type Spelling struct {
	Word string
	// Within is set if Word stands inside a longer identifier. It must match that identifier, with Word as its first group.
	Within *regexp.Regexp
	// Reason makes an occurrence in the language's own code a possible use. Without one, the compiler
	// has bound it to something else.
	Reason string
	// DataOnly is set if no code refers to the symbol by this spelling, as with the name of a column.
	DataOnly bool
}

// An Occurrence is a place where a symbol's name, or a spelling of it, stands in a text file.
type Occurrence struct {
	Path     string
	Document *text.Document
	// Offset and End count bytes.
	Offset, End int
	// Kind is syntax.Code throughout a file whose syntax is unknown.
	Kind syntax.Kind
	// Home is the file that declares the symbol, or nil if that is not in the project.
	Home *text.Document
}

// Before returns the text from the start of the line up to the name. Of a long line it returns only the last part.
func (o Occurrence) Before() string {
	const longest = 1000
	before := o.Document.Text[max(o.Offset-longest, 0):o.Offset]
	return before[strings.LastIndexByte(before, '\n')+1:]
}

// A Replacement changes a word that is no reference, because the caller asked for it.
type Replacement struct {
	Path     string
	At       text.Position
	Old, New string
}

// AddReplacements adds the spans of the renaming's Replacements.
func (r Renaming) AddReplacements(plan *edit.Plan, spans edit.Spans) error {
	for _, replacement := range r.Replacements {
		document, err := plan.Read(replacement.Path)
		if err != nil {
			return err
		}
		start := document.ByteOffset(replacement.At)
		span := edit.Span{Start: start, End: min(start+len(replacement.Old), len(document.Text)), Text: replacement.New}
		if document.Text[span.Start:span.End] != replacement.Old {
			return fault.New(fault.Conflict, "%s changed while the edit was computed", replacement.Path).
				WithHint("Nothing was written. Call again.")
		}
		isCovered := slices.ContainsFunc(spans[replacement.Path], func(other edit.Span) bool {
			return other.Start < span.End && span.Start < other.End
		})
		if !isCovered {
			spans[replacement.Path] = append(spans[replacement.Path], span)
		}
	}
	return nil
}
