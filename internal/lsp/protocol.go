package lsp

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"

	"sextant/internal/text"
)

// The types here are the few that Sextant reads. They are deliberately looser
// than the specification, which real servers bend.

// Position is zero-based, and counts the units agreed at initialization.
type Position struct {
	Line      int `json:"line"`
	Character int `json:"character"`
}

// PositionOf converts a position in a document for a server that counts UTF-16 units, as all do by default.
func PositionOf(document *text.Document, at text.Position) Position {
	line, character := document.ToProtocol(at, text.UTF16)
	return Position{Line: line, Character: character}
}

// In is the inverse of PositionOf.
func (p Position) In(document *text.Document) text.Position {
	return document.FromProtocol(p.Line, p.Character, text.UTF16)
}

// Range is a half-open span of a document.
type Range struct {
	Start Position `json:"start"`
	End   Position `json:"end"`
}

// Location is a range in a document.
type Location struct {
	URI   string `json:"uri"`
	Range Range  `json:"range"`
}

// DocumentID names a document.
type DocumentID struct {
	URI string `json:"uri"`
}

// WorkspaceFolder is a root that a server serves.
type WorkspaceFolder struct {
	URI  string `json:"uri"`
	Name string `json:"name"`
}

// Progress is one step of a server's long work.
type Progress struct {
	Token any `json:"token"`
	Value struct {
		// Kind is begin, report or end.
		Kind       string `json:"kind"`
		Title      string `json:"title"`
		Message    string `json:"message"`
		Percentage int    `json:"percentage"`
	} `json:"value"`
}

// Message is text that a server shows or logs. Type runs from 1, an error, to 4.
type Message struct {
	Type    int    `json:"type"`
	Message string `json:"message"`
}

// Object is free-form JSON, for what the protocol leaves to each server: settings, options and commands.
type Object = map[string]any

// Sections are settings from which a server gets the part that it asks for.
type Sections Object

// at returns the value at a dotted path, or nil.
func (s Sections) at(section string) any {
	var value any = Object(s)
	for name := range strings.FieldsFuncSeq(section, func(r rune) bool { return r == '.' }) {
		object, _ := value.(Object)
		value = object[name]
	}
	return value
}

// Locations is a reply that may be null, one location, a list of them, or a list of links.
type Locations []Location

// UnmarshalJSON takes a link for the place of its target's name.
func (l *Locations) UnmarshalJSON(data []byte) error {
	if bytes.HasPrefix(data, []byte("{")) {
		data = slices.Concat([]byte("["), data, []byte("]"))
	}
	var items []struct {
		Location
		TargetURI            string
		TargetSelectionRange Range
	}
	err := json.Unmarshal(data, &items)
	for _, item := range items {
		if item.TargetURI != "" {
			item.Location = Location{URI: item.TargetURI, Range: item.TargetSelectionRange}
		}
		*l = append(*l, item.Location)
	}
	return err
}

// DocumentSymbol is a declaration in a document. A server that knows no nesting
// gives Location and none of the ranges.
type DocumentSymbol struct {
	Name           string           `json:"name"`
	Detail         string           `json:"detail"`
	Kind           SymbolKind       `json:"kind"`
	Range          Range            `json:"range"`
	SelectionRange Range            `json:"selectionRange"`
	Children       []DocumentSymbol `json:"children"`
	Location       *Location        `json:"location"`
}

// SymbolInformation is a result of workspace/symbol.
type SymbolInformation struct {
	Name     string
	Location Location
}

// DocumentHighlight is one use of a symbol in a file.
type DocumentHighlight struct {
	Range Range
	Kind  HighlightKind
}

// Completions is a reply that may be null, a list of items, or an object that holds one.
type Completions struct {
	IsIncomplete bool
	Items        []CompletionItem
}

// CompletionItem is something that can be written at a place.
type CompletionItem struct {
	Label, Detail, SortText string
	Kind                    CompletionKind
}

// UnmarshalJSON accepts each form.
func (c *Completions) UnmarshalJSON(data []byte) error {
	if bytes.HasPrefix(data, []byte("[")) {
		return json.Unmarshal(data, &c.Items)
	}
	type plain Completions
	return json.Unmarshal(data, (*plain)(c))
}
