package kotlin

import (
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"sextant/internal/lang"
	"sextant/internal/lsp"
	"sextant/internal/progress"
	"sextant/internal/text"
)

// A use is one as References.java writes it.
type use struct {
	Offset                                       int
	Access                                       lang.Access
	Doubt                                        string
	Implicit, Imports, Shared, AsProperty, Label bool
	Call                                         *call
	file                                         *file
}

func (u use) position() text.Position { return u.file.document.AtUTF16(u.Offset) }

// keysOf returns those of Targets.java for the symbols, of either language, that Kotlin can see.
func (s *State) keysOf(symbols ...lang.Symbol) []string {
	keys := []string{}
	for _, symbol := range symbols {
		if key, found := strings.CutPrefix(symbol.Handle, libraryHandle); found {
			keys = append(keys, key)
		} else if symbol.Library {
			for _, id := range append([]string{symbol.ID}, symbol.Aliases...) {
				keys = append(keys, strings.ReplaceAll(id, "...", "[]"))
			}
		} else if f := s.files[symbol.Path]; f != nil {
			keys = append(keys, fmt.Sprintf("%s:%d", f.copy, f.document.UTF16Offset(symbol.At)))
		}
	}
	return keys
}

// operatorName matches the functions that Kotlin calls without naming them. A Java method needs no modifier for that.
var operatorName = regexp.MustCompile(`^(unary(Plus|Minus)|not|inc|dec|(plus|minus|times|div|rem)(Assign)?|range(To|Until)|contains|` +
	`[gs]et(Value)?|invoke|equals|compareTo|iterator|next|hasNext|provideDelegate|component\d+)$`)

// destructuring matches where it may begin: in a declaration, a loop, or a lambda's parameters.
var destructuring = regexp.MustCompile(`(?:\bva[lr]|\bfor\s*\(|[{,])\s*\(`)

// wordsFor returns the names by which Kotlin may refer to a symbol.
func wordsFor(symbol lang.Symbol) []string {
	words := []string{symbol.Name}
	if property, isAccessor := propertyOf(symbol.Name); isAccessor && !IsSource(symbol.Path) {
		words = append(words, property, "is"+strings.TrimPrefix(symbol.Name, "set"))
	}
	return words
}

// Search is a symbol with those that it overrides, whose calls may run it too.
type Search struct {
	Symbols, Overridden []lang.Symbol
}

func (s *State) uses(ctx context.Context, search Search) (uses []use, gaps []lang.Gap, err error) {
	symbol := search.Symbols[0]
	keys := s.keysOf(search.Symbols...)
	if len(keys) == 0 {
		return nil, s.excludedGaps(wordsFor(symbol)...), nil
	}
	words := wordsFor(symbol)
	for _, constructor := range search.Symbols {
		if constructor.Kind == lang.Constructor {
			words = append(words, s.aliasesOf(constructor.Name)...)
		}
	}
	if hasModifier(symbol.Signature, "companion") {
		words = append(words, lang.ParseName(symbol.ID).Owner().Last()) // The name of its class stands for it.
	}
	files := s.containing(words...)
	isOperator := symbol.Kind.IsCallable() && operatorName.MatchString(symbol.Name)
	isComponent := symbol.Kind == lang.Field && hasModifier(s.ownerOf(symbol).Signature, "data")
	switch {
	case isOperator || isComponent:
		files = slices.DeleteFunc(slices.Clone(s.sorted), func(f *file) bool {
			return s.Excluded(f.Path) != "" && !isOperator && !f.mentionsAny(words) && !destructuring.MatchString(f.document.Text)
		})
	case symbol.ID == "" && !symbol.Kind.IsMember() && !isParameter(symbol): // An argument may name a parameter anywhere.
		files = slices.DeleteFunc(files, func(f *file) bool { return f.Path != symbol.Path })
	}
	if files, gaps, err = s.searchable(ctx, files); err != nil {
		return nil, nil, err
	}
	for batch := range slices.Chunk(files, filesAtOnce) {
		if len(files) > filesAtOnce {
			progress.Report(ctx, "searching Kotlin from %s on", filepath.Base(batch[0].Path))
		}
		var found [][]use
		request := lsp.Object{
			"files": copiesOf(batch), "words": words, "keys": keys, "overridden": s.keysOf(search.Overridden...),
			"implicit": isOperator || symbol.Kind == lang.Constructor, "destructuring": isComponent || isOperator,
		}
		if err := s.ask(ctx, "references", request, &found); err != nil {
			return nil, nil, err
		}
		for i, f := range batch {
			for _, u := range found[i] {
				u.file = f
				uses = append(uses, u)
			}
		}
	}
	return uses, gaps, nil
}

func isParameter(symbol lang.Symbol) bool {
	return symbol.Kind == lang.Variable && !hasModifier(symbol.Signature, "val") && !hasModifier(symbol.Signature, "var")
}

// excludedGaps returns one for each Kotlin file with one of some words that is not searched.
func (s *State) excludedGaps(words ...string) (gaps []lang.Gap) {
	for _, f := range s.containing(words...) {
		if reason := s.Excluded(f.Path); reason != "" {
			gaps = append(gaps, lang.Gap{Path: f.Path, Reason: reason, Local: true})
		}
	}
	return gaps
}

// ownerOf returns the Kotlin type that has a member, or the zero value.
func (s *State) ownerOf(member lang.Symbol) declaration {
	owner, _, _ := strings.Cut(member.ID, "#")
	if f := s.files[member.Path]; f != nil && f.outline.Load() != nil {
		for _, d := range f.outline.Load().Declarations {
			if d.ID == owner {
				return d
			}
		}
	}
	return declaration{}
}

// aliasesOf returns the type aliases that may stand for a type.
func (s *State) aliasesOf(name string) []string {
	files := s.containing("typealias") // The compiled ones have outlines.
	aliases := lang.Dependents([]string{name}, func(aliased string) (names []string) {
		for _, f := range files {
			if o := f.outline.Load(); o != nil {
				for _, d := range o.Declarations {
					if d.Kind == lang.Type && text.WordOffsets(d.Signature, aliased) != nil {
						names = append(names, d.Name)
					}
				}
			}
		}
		return names
	})
	return slices.Sorted(maps.Keys(aliases))
}

// References returns the uses in Kotlin of symbols of either language, which have one name, and the declarations of
// those in Kotlin.
func (s *State) References(ctx context.Context, search Search) (references []lang.Reference, gaps []lang.Gap, err error) {
	symbol := search.Symbols[0]
	aliased, err := s.aliasedOwnerGaps(ctx, symbol)
	if err != nil {
		return nil, nil, err
	}
	if search.Symbols, err = s.WithCounterparts(ctx, search.Symbols...); err != nil {
		return nil, nil, err
	}
	uses, gaps, err := s.uses(ctx, search)
	gaps = append(gaps, aliased...)
	for _, u := range uses {
		if u.Doubt != "" {
			gaps = append(gaps, lang.PossibleUse(u.file.Path, u.position(), u.Doubt))
		}
		if u.Access == "" {
			continue
		}
		reference := u.file.reference(u.position())
		reference.Imports = u.Imports
		reference.Access = u.Access
		if !symbol.Kind.HoldsValue() && u.Access != lang.Doc {
			reference.Access = lang.Use
		}
		references = append(references, reference)
	}
	for _, declared := range search.Symbols {
		if f := s.files[declared.Path]; f != nil && IsSource(f.Path) {
			references = append(references, f.declarationOf(declared))
		}
	}
	if symbol.Kind == lang.Function && symbol.Name == "main" && symbol.ID != "" {
		gaps = append(gaps, lang.Gap{Path: symbol.Path, Reason: "the JVM calls main by its name", Implicit: true, Local: true})
	}
	return references, gaps, err
}

func (f *file) declarationOf(symbol lang.Symbol) lang.Reference {
	reference := f.reference(symbol.At)
	reference.Declares = true
	reference.Access = lang.Declaration
	rest := f.document.Slice(text.Range{Start: symbol.At, End: symbol.Extent.End})
	if firstLine, _, _ := strings.Cut(rest, "\n"); symbol.Kind.HoldsValue() && initialized.MatchString(firstLine) {
		reference.Access = lang.Write
	}
	return reference
}

var initialized = regexp.MustCompile(`^[^=(]*=`)

func (f *file) reference(at text.Position) lang.Reference {
	reference := lang.Reference{Path: f.Path, At: at, Text: f.document.Excerpt(at), Test: f.Test, Generated: f.Generated}
	if o := f.outline.Load(); o != nil {
		offset := f.document.UTF16Offset(at)
		for _, d := range o.Declarations {
			if d.Start <= offset && offset < d.End {
				reference.Enclosing = d.ID
			}
		}
	}
	return reference
}

// AnnotationGaps returns a possible use for each argument list of an annotation, which may set its value with no name.
func (s *State) AnnotationGaps(annotation string) (gaps []lang.Gap) {
	list := regexp.MustCompile(`[@:.]` + regexp.QuoteMeta(annotation) + `\(`)
	for _, f := range s.containing(annotation) {
		for _, at := range list.FindAllStringIndex(f.document.Text, -1) {
			gaps = append(gaps, lang.PossibleUse(f.Path, f.document.AtByte(at[1]), "an argument with no name may set it"))
		}
	}
	return gaps
}
