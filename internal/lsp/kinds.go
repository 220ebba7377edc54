package lsp

// SymbolKind is the kind of a DocumentSymbol.
type SymbolKind int

// The kinds of symbol, as the protocol numbers them.
const (
	SymbolFile SymbolKind = iota + 1
	SymbolModule
	SymbolNamespace
	SymbolPackage
	SymbolClass
	SymbolMethod
	SymbolProperty
	SymbolField
	SymbolConstructor
	SymbolEnum
	SymbolInterface
	SymbolFunction
	SymbolVariable
	SymbolConstant
	SymbolString
	SymbolNumber
	SymbolBoolean
	SymbolArray
	SymbolObject
	SymbolKey
	SymbolNull
	SymbolEnumMember
	SymbolStruct
	SymbolEvent
	SymbolOperator
	SymbolTypeParameter
)

// CompletionKind is the kind of a CompletionItem.
type CompletionKind int

// The kinds of completion, as the protocol numbers them.
const (
	CompletionText CompletionKind = iota + 1
	CompletionMethod
	CompletionFunction
	CompletionConstructor
	CompletionField
	CompletionVariable
	CompletionClass
	CompletionInterface
	CompletionModule
	CompletionProperty
	CompletionUnit
	CompletionValue
	CompletionEnum
	CompletionKeyword
	CompletionSnippet
	CompletionColor
	CompletionFile
	CompletionReference
	CompletionFolder
	CompletionEnumMember
	CompletionConstant
	CompletionStruct
	CompletionEvent
	CompletionOperator
	CompletionTypeParameter
)

// HighlightKind is the kind of a DocumentHighlight. It is 0 where a server gives none.
type HighlightKind int

// The kinds of highlight.
const (
	HighlightText HighlightKind = iota + 1
	HighlightRead
	HighlightWrite
)
