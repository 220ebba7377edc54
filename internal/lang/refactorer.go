package lang

import (
	"context"

	"sextant/internal/edit"
	"sextant/internal/text"
	"sextant/internal/watch"
)

// Refactorer is how an engine plans edits. Each method adds to a plan that is empty
// at first, and writes nothing. What an engine cannot do fails as unsupported.
//
// Its caller resolves the target, has the result compiled, and applies it.
type Refactorer interface {
	// Format formats a file with the project's settings.
	Format(ctx context.Context, plan *edit.Plan, path string) error
	// OrganizeImports adds the imports that a file lacks, removes the unused, and
	// sorts them. It takes the likeliest candidate for an ambiguous name.
	OrganizeImports(ctx context.Context, plan *edit.Plan, path string) (Imports, error)
	// Rename applies all the renamings together, and renames any files that the language names after a symbol.
	Rename(ctx context.Context, plan *edit.Plan, renamings []Renaming) error
	// Move updates package clauses and imports for the move of a file or a folder. It edits files at their old
	// paths; the caller adds the move itself afterwards. The gaps say what it could not update.
	Move(ctx context.Context, plan *edit.Plan, from, to string) ([]Gap, error)
	// Delete removes described declarations that nothing uses, and the imports that only they needed.
	Delete(ctx context.Context, plan *edit.Plan, symbols []Symbol) error
	// Fixes returns the quick fixes for the problems on a line, the likeliest first.
	Fixes(ctx context.Context, path string, line int) ([]Fix, error)
	// ChangeSignature changes the declarations of a function and its calls.
	ChangeSignature(ctx context.Context, plan *edit.Plan, change SignatureChange) error
}

// Inliner is an engine that can replace the uses of a function, a constant or a local variable by its definition.
type Inliner interface {
	Inline(ctx context.Context, plan *edit.Plan, inlining Inlining) error
}

// Inlining is a symbol with the uses to replace.
type Inlining struct {
	Symbol Symbol
	// Uses are all the references, or the one that was asked for. They include imports, but no declarations or doc links.
	Uses []Reference
	// Remove is set if the declaration goes too.
	Remove bool
	// Force makes a change that may alter what the program does.
	Force bool
}

// SymbolMover is an engine that can move a declaration to another file.
type SymbolMover interface {
	MoveSymbol(ctx context.Context, plan *edit.Plan, move SymbolMove) error
}

// SymbolMove is a declaration with the file that it goes to, which need not exist.
type SymbolMove struct {
	Symbol Symbol
	// Uses are its references, with imports and doc links.
	Uses        []Reference
	Destination string
	// Force makes a change that may alter what the program does.
	Force bool
}

// DeletionReviewer is an engine that knows how a declaration can matter though nothing names it.
type DeletionReviewer interface {
	// DeletionEffect says how deleting a described symbol may change the program with no compile error, or returns "".
	DeletionEffect(ctx context.Context, symbol Symbol) (string, error)
}

// OverlayEngine is an engine that can answer about files that are not on disk.
type OverlayEngine interface {
	// SupportsOverlay reports whether the engine can handle these source changes as overlays. If so, Sync
	// receives them without stamps while StartOptions.Disk serves the overlays. The overlays are then removed,
	// and Sync receives the inverse changes. No other query runs in between.
	SupportsOverlay(changes []watch.Change) bool
}

// Encodings is an engine whose projects declare the encoding of their sources.
type Encodings interface {
	// Charset returns the encoding of a file, which need not exist, or "" if none is declared.
	Charset(path string) string
}

// Imports is what organizing a file's imports did.
type Imports struct {
	// Added and Removed spell each import as the language does.
	Added, Removed []string
	Ambiguous      []Ambiguity
	// Unresolved are the names for which no import was found.
	Unresolved []string
}

// Ambiguity is a name that several imports could provide.
type Ambiguity struct {
	Name string `json:"name"`
	// Candidates has the likeliest first.
	Candidates []string `json:"candidates"`
}

// OverrideGroup is a symbol with those that must change along with it.
type OverrideGroup struct {
	// Symbols begins with the target. The rest are its overloads, if they were
	// meant too, and all that override one of them or are overridden by one.
	Symbols []Symbol
	// Uses are the references and the declarations of them all, each once. Some may spell an alias.
	Uses []Reference
}

// OverrideGroupResult is an OverrideGroup with the gaps in the search for it.
type OverrideGroupResult struct {
	OverrideGroup
	Gaps []Gap
	// Inherited are the library's members that a member of the group overrides.
	Inherited []Symbol
}

// OverrideFinder is an engine that can find a method's override group faster than by querying each member.
type OverrideFinder interface {
	// FindOverrides may repeat a use, and give them in any order.
	FindOverrides(ctx context.Context, method Symbol) (OverrideGroupResult, error)
}

// Renaming gives an override group a new name.
type Renaming struct {
	OverrideGroup
	NewName string
	// Replacements are the possible uses and the mentions that change too.
	Replacements []Replacement
}

// Spans returns the plain replacement of each use that spells the old name.
func (r Renaming) Spans(plan *edit.Plan) (edit.Spans, error) {
	spans := edit.Spans{}
	documents := map[string]*text.Document{}
	for _, use := range r.Uses {
		if documents[use.Path] == nil {
			var err error
			documents[use.Path], err = plan.Read(use.Path)
			if err != nil {
				return nil, err
			}
		}
		document := documents[use.Path]
		word, start := document.WordAt(use.At)
		if word == r.Symbols[0].Name {
			offset := document.ByteOffset(start)
			spans[use.Path] = append(spans[use.Path], edit.Span{Start: offset, End: offset + len(word), Text: r.NewName})
		}
	}
	return spans, nil
}

// Fix is one way to fix a problem.
type Fix struct {
	Title string
	// Problem is the message of what it fixes.
	Problem string
	// Plan adds the fix to a plan. It is called during the same query, or not at all.
	Plan func(ctx context.Context, plan *edit.Plan) error
}

// SignatureChange is the new signature of a function. Empty fields are left unchanged.
type SignatureChange struct {
	Renaming
	// Parameters is the whole new list. It is nil if the list stays, and empty for no parameters.
	Parameters []Parameter
	ReturnType string
	// Force makes a change that may alter what a caller does.
	Force bool
}

// Parameter is an entry of a new parameter list.
type Parameter struct {
	// From is the name of the existing parameter that this one replaces. If it is empty, the parameter with the
	// name in Declaration is used, if there is one.
	From string
	// Declaration is in the language's syntax, or a name alone, which keeps the type.
	Declaration string
	// Value is what callers pass for a new parameter.
	Value string
}
