package generic

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"

	"sextant/internal/lang"
	"sextant/internal/lsp"
	"sextant/internal/text"
)

// An outline is the declarations of a file, in the order of its text. It never changes.
type outline struct {
	entries []entry
	// byName gives the index of the entry whose name is at a position.
	byName map[text.Position]int
	// unbalanced is set when the file's brackets do not pair, and refusal when the server gave no outline.
	unbalanced bool
	refusal    string
}

// An entry is a symbol that lacks its qualifier, which depends on the other files.
type entry struct {
	lang.Symbol
	// names lead from the file's top level to it. They are nil for what is local.
	names []string
	// parent is the index of the entry around it, or -1.
	parent int
	member bool
	// baseCount is the number of supertypes in a type's header.
	baseCount int
}

// kinds converts the protocol's SymbolKind. The others are variables.
var kinds = map[lsp.SymbolKind]lang.Kind{
	lsp.SymbolModule:        lang.Package,
	lsp.SymbolNamespace:     lang.Package,
	lsp.SymbolPackage:       lang.Package,
	lsp.SymbolClass:         lang.Class,
	lsp.SymbolMethod:        lang.Method,
	lsp.SymbolProperty:      lang.Field,
	lsp.SymbolField:         lang.Field,
	lsp.SymbolConstructor:   lang.Method,
	lsp.SymbolEnum:          lang.Enum,
	lsp.SymbolInterface:     lang.Interface,
	lsp.SymbolFunction:      lang.Function,
	lsp.SymbolConstant:      lang.Constant,
	lsp.SymbolObject:        lang.Class,
	lsp.SymbolEnumMember:    lang.Constant,
	lsp.SymbolStruct:        lang.Struct,
	lsp.SymbolOperator:      lang.Method,
	lsp.SymbolTypeParameter: lang.Type,
}

var (
	identifier = regexp.MustCompile(`^[#~]?[\pL_$][\pL\pN\pM_$]*$`)
	// typeAlias and functionValue tell, from its line, what servers list as a class or a variable.
	typeAlias  = regexp.MustCompile(`\b(type|typealias|using)\s+$`)
	classValue = regexp.MustCompile(`^[\pL\pN_$]+\s*[=:]\s*class\b`)
	// required matches from a name that is bound to a CommonJS module, or to a part of one.
	required      = regexp.MustCompile(`^[\w$\s,:]*\}?\s*=\s*require\(`)
	functionValue = regexp.MustCompile(
		`^[#\pL\pN_$]+\s*(:[^=\n]+)?=\s*(async\s+)?(function\b|lambda\b|(<[^\n]*>)?\((?:[^()]|\([^()]*\))*\)\s*(:[^=\n]+)?=>|[\pL_$][\w$]*\s*=>)`,
	)
)

func (r *reader) outline(ctx context.Context, f *file) (*outline, error) {
	if known := f.outline.Load(); known != nil {
		return known, nil
	}
	return r.engine.outlineFrom(ctx, f, f.path)
}

// outlineFrom outlines the text at a path as that of a file.
func (e *Engine) outlineFrom(ctx context.Context, f *file, path string) (*outline, error) {
	if err := e.require("documentSymbolProvider", "list the declarations of a file"); err != nil {
		return nil, err
	}
	b := outliner{outline: &outline{byName: map[text.Position]int{}}, engine: e, file: f}
	var err error
	// The reader does not keep it, since a search outlines every file.
	b.source, err = e.readSource(path)
	if err != nil {
		return nil, err
	}
	symbols, err := lsp.DocumentSymbols.Send(ctx, e.OnFile(path), lsp.InFile(path))
	if lsp.IsResponseError(err) {
		return &outline{refusal: err.Error()}, nil
	} else if err != nil {
		return nil, err
	}
	symbols = nested(symbols)
	if e.server.ExtraSymbols != nil {
		symbols = append(symbols, e.server.ExtraSymbols(MaskedDocument{b.source.Document, b.source.masked()})...)
	}
	if e.server.CorrectSymbols != nil {
		symbols = e.server.CorrectSymbols(f.path, MaskedDocument{b.source.Document, b.source.masked()}, symbols)
	}
	b.add(symbols, -1)
	if err := b.identify(ctx); err != nil {
		return nil, err
	}
	b.unbalanced = b.source.scan().Err != nil
	f.outline.Store(b.outline)
	return b.outline, nil
}

// nested arranges by their ranges the symbols of a server that gives a flat list.
func nested(symbols []lsp.DocumentSymbol) []lsp.DocumentSymbol {
	if len(symbols) == 0 || symbols[0].Location == nil {
		return symbols
	}
	slices.SortStableFunc(symbols, func(a, b lsp.DocumentSymbol) int {
		return compare(a.Location.Range.Start, b.Location.Range.Start)
	})
	var top []lsp.DocumentSymbol
	for len(symbols) > 0 {
		symbol, inside := symbols[0], 1
		symbol.Range = symbol.Location.Range
		symbol.SelectionRange = symbol.Location.Range
		for inside < len(symbols) && compare(symbols[inside].Location.Range.Start, symbol.Range.End) < 0 {
			inside++
		}
		symbol.Children = nested(symbols[1:inside])
		top, symbols = append(top, symbol), symbols[inside:]
	}
	return top
}

func compare(a, b lsp.Position) int { return cmp.Or(a.Line-b.Line, a.Character-b.Character) }

type outliner struct {
	*outline
	engine *Engine
	file   *file
	source *source
	// given holds what each entry was made from.
	given []lsp.DocumentSymbol
}

func (b *outliner) add(symbols []lsp.DocumentSymbol, parent int) {
	slices.SortStableFunc(symbols, func(a, b lsp.DocumentSymbol) int {
		return compare(a.SelectionRange.Start, b.SelectionRange.Start)
	})
	for _, symbol := range symbols {
		next := b.convert(symbol, parent)
		name := b.source.ByteOffset(next.At)
		isRequired := required.MatchString(b.source.ahead(name)) && !strings.HasSuffix(b.source.masked()[:name], ".")
		if kinds[symbol.Kind] == "" && (b.source.scan().InImport(name) || isRequired) {
			continue // It only passes on what is declared elsewhere.
		}
		_, repeated := b.byName[next.At]
		// What has no name is of interest only as a class, or as a parent.
		if !repeated && (next.Name != "" || next.Kind.IsType()) {
			b.byName[next.At] = len(b.entries)
		}
		if repeated {
			next.names = nil
		}
		b.entries = append(b.entries, next)
		b.given = append(b.given, symbol)
		b.add(symbol.Children, len(b.entries)-1)
	}
}

func (b *outliner) convert(symbol lsp.DocumentSymbol, parent int) entry {
	s := b.source
	next := entry{parent: parent, Symbol: lang.Symbol{
		Name:    strings.Clone(symbol.Name), // A hook's may be a part of the file's text.
		Kind:    cmp.Or(kinds[symbol.Kind], lang.Variable),
		Path:    b.file.path,
		At:      symbol.SelectionRange.Start.In(s.Document),
		Extent:  text.Range{Start: symbol.Range.Start.In(s.Document), End: symbol.Range.End.In(s.Document)},
		Library: b.file.library,
		Test:    !b.file.library && b.engine.IsTest(b.file.path),
	}}
	if !identifier.MatchString(next.Name) {
		next.Name = ""
	}
	// Some servers select the whole declaration, or a qualified name.
	selected := s.ByteOffset(next.At)
	names := text.WordOffsets(s.masked()[selected:max(selected, s.ByteOffset(symbol.SelectionRange.End.In(s.Document)))], next.Name)
	if names != nil {
		selected += names[0]
		next.At = s.AtByte(selected)
	}
	switch lineStart := strings.LastIndexByte(s.Text[:selected], '\n') + 1; {
	case next.Kind != lang.Field && typeAlias.MatchString(s.masked()[lineStart:selected]):
		next.Kind = lang.Type
	case next.Kind.HoldsValue() && classValue.MatchString(s.ahead(selected)):
		next.Kind = lang.Class
	case next.Kind.HoldsValue() && functionValue.MatchString(s.ahead(selected)):
		next.Kind = lang.Function
	}
	next.Extent = s.statement(next.Extent, next.At)
	if next.Kind.IsType() {
		next.baseCount = len(s.bases(next.Symbol))
	}
	next.Signature = s.signature(next.Extent, selected)
	if parent < 0 {
		next.names = []string{next.Name}
	} else if around := b.entries[parent]; !isInBody(around.Symbol, next.At) && !s.inHeader(around.Symbol, selected) {
		next.Depth, next.member = around.Depth+1, around.Kind != lang.Package && !next.Kind.IsType()
		if around.names != nil {
			next.names = append(slices.Clone(around.names), next.Name)
		}
	}
	if next.Name == "" {
		next.names = nil
	}
	if next.member && next.Kind == lang.Variable {
		next.Kind = lang.Field
	} else if next.member && next.Kind == lang.Function {
		next.Kind = lang.Method
	}
	return next
}

// isInBody tells what is local to a function from a member that a later statement assigns to it.
func isInBody(around lang.Symbol, at text.Position) bool {
	return around.Kind.IsCallable() && around.Extent.Contains(at)
}

func (r *reader) qualifiersOf(path string) []string {
	if known := r.qualifiers[path]; known != nil {
		return known
	}
	return r.engine.qualifiers(path)
}

// symbol gives an entry its qualified names.
func (r *reader) symbol(f *file, e entry) lang.Symbol {
	if e.names == nil || e.ID != "" {
		return e.Symbol
	}
	var ids []string
	for _, qualifier := range r.qualifiersOf(f.path) {
		if join := r.engine.server.QualifiedName; join != nil {
			ids = append(ids, join(qualifier, e.names, e.member))
		} else {
			ids = append(ids, qualifier+"#"+strings.Join(e.names, "."))
		}
	}
	e.ID, e.Aliases = ids[0], ids[1:]
	return e.Symbol
}

// named returns the symbols of a file that have a qualified name, and that keep accepts.
func (r *reader) named(ctx context.Context, f *file, keep func(entry) bool) ([]lang.Symbol, error) {
	o, err := r.outline(ctx, f)
	if err != nil {
		return nil, err
	}
	var symbols []lang.Symbol
	for _, e := range o.entries {
		if e.names != nil && keep(e) {
			symbols = append(symbols, r.symbol(f, e))
		}
	}
	return symbols, nil
}

// enclosing returns the qualified name of the innermost declaration around a position.
func (r *reader) enclosing(f *file, o *outline, at text.Position) string {
	found := -1
	for i, e := range o.entries {
		// An attribute that a method assigns is listed there, but belongs to the class.
		assigned := e.Kind.HoldsValue() && found >= 0 && o.entries[found].Kind.IsCallable()
		if e.names != nil && e.Extent.Contains(at) && (!assigned || e.At == at) {
			found = i
		}
	}
	if found < 0 {
		return ""
	}
	return r.symbol(f, o.entries[found]).ID
}

// isTestAt reports whether a position is in a test that stands among production code.
func (o *outline) isTestAt(at text.Position) bool {
	return slices.ContainsFunc(o.entries, func(e entry) bool { return e.Test && e.Extent.Contains(at) })
}
