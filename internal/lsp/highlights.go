package lsp

// HighlightKind is the protocol's DocumentHighlightKind. It is 0 where a server gives none.
type HighlightKind int

// The kinds of highlight.
const (
	HighlightText HighlightKind = iota + 1
	HighlightRead
	HighlightWrite
)

// DocumentHighlight is one use of a symbol in a file.
type DocumentHighlight struct {
	Range Range
	Kind  HighlightKind
}
