package generic

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"sextant/internal/lang"
	"sextant/internal/lsp"
	"sextant/internal/syntax"
	"sextant/internal/text"
)

// A search gathers the places that name a symbol.
type search struct {
	*reader
	symbol lang.Symbol
	// group holds the identities of the symbol and of the methods that share its uses.
	group  map[string]bool
	member bool
	// unknownSupertype says why not all the supertypes of a method's type are known.
	unknownSupertype string

	mu     sync.Mutex // Guards the fields below.
	places map[place]bool
	gaps   []lang.Gap
	rivals []rival
}

// identity is equal for the declarations of one symbol, such as overloads, or a stub and its source.
func identity(symbol lang.Symbol) string {
	if symbol.Handle != "" {
		return symbol.Handle
	}
	if symbol.ID != "" {
		return symbol.ID
	}
	return fmt.Sprint(symbol.Path, symbol.At)
}

// References returns the uses and the declarations of a symbol.
func (e *Engine) References(ctx context.Context, symbol lang.Symbol, libraries bool) ([]lang.Reference, []lang.Gap, error) {
	if err := e.require("definitionProvider", "resolve definitions"); err != nil {
		return nil, nil, err
	}
	s, err := e.newReader().search(ctx, symbol)
	if err != nil {
		return nil, nil, err
	}
	if libraries && symbol.Library {
		s.gaps = append(s.gaps, lang.Gap{
			Path: e.Options.Root, Reason: "uses inside " + e.server.Language.Title + " libraries are not searched",
		})
	}
	byFile := map[string][]text.Position{}
	for p := range s.places {
		byFile[p.path] = append(byFile[p.path], p.at)
	}
	references, err := each(ctx, slices.Collect(maps.Keys(byFile)), func(ctx context.Context, path string) ([]lang.Reference, error) {
		return s.classify(ctx, path, byFile[path])
	})
	return slices.Concat(references...), append(e.LoadGaps(), s.gaps...), err
}

func (r *reader) search(ctx context.Context, symbol lang.Symbol) (*search, error) {
	s := &search{reader: r, symbol: symbol, group: map[string]bool{identity(symbol): true}, places: map[place]bool{}}
	home := place{symbol.Path, symbol.At}
	server := r.engine.server
	owner, err := r.owner(ctx, symbol)
	if err != nil {
		return nil, err
	}
	s.member = owner != nil || symbol.Kind.IsMember()
	if s.member && symbol.Name != server.Constructor {
		if err := s.addRelatives(ctx); err != nil {
			return nil, err
		}
	}
	if symbol.Kind != lang.Package {
		s.places[home] = true
		if err := s.askServer(ctx, home); err != nil {
			return nil, err
		}
	}
	if err := s.resolveRemaining(ctx); err != nil {
		return nil, err
	}
	if owner != nil && symbol.Name == server.Constructor {
		return s, s.addConstructions(ctx, *owner)
	}
	if err := s.addStandIns(ctx); err != nil {
		return nil, err
	}
	switch {
	case s.unknownSupertype != "" && len(s.places) == 1:
		s.gaps = append(s.gaps, lang.Gap{
			Path:     symbol.Path,
			Reason:   symbol.Name + " may override a method that a library calls, since " + s.unknownSupertype,
			Implicit: true,
		})
	case s.member && server.ImplicitMethods != nil && server.ImplicitMethods.MatchString(symbol.Name):
		s.gaps = append(s.gaps, lang.Gap{
			Path:     symbol.Path,
			Reason:   "the language also uses " + symbol.Name + " implicitly, and those uses are not found",
			Implicit: true,
		})
	case symbol.Kind == lang.Package:
		s.gaps = append(s.gaps, lang.Gap{Path: symbol.Path, Reason: "uses of a module are found only where its name appears"})
	}
	return s, nil
}

// addRelatives counts a call through an overridden or overriding method of the project as a use.
func (s *search) addRelatives(ctx context.Context) error {
	for _, direction := range []lang.Direction{lang.Supertypes, lang.Subtypes} {
		relatives, gaps, err := s.overrides(ctx, s.symbol, direction)
		if err != nil {
			return err
		}
		// A call through a supertype that is not known resolves to a method that seems unrelated.
		if direction == lang.Supertypes && s.symbol.Kind.IsCallable() && len(gaps) > 0 {
			s.unknownSupertype = gaps[0].Reason
		}
		for _, relative := range relatives {
			s.group[identity(relative)] = s.group[identity(relative)] || !relative.Library
		}
	}
	return nil
}

func (s *search) askServer(ctx context.Context, home place) error {
	if !s.engine.Offers("referencesProvider") || s.engine.server.Definition != nil || s.engine.server.MayBeShared != nil {
		return nil
	}
	at, err := s.paramsAt(home)
	if err != nil {
		return err
	}
	params := lsp.ReferenceParams{PositionParams: at}
	params.Context.IncludeDeclaration = true
	locations, err := lsp.References.Try(ctx, s.engine.OnFile(home.path), params)
	if err != nil {
		return err
	}
	for _, location := range locations {
		// What cannot be read is either a library's, or gets a gap in resolveInFile.
		if p, err := s.locate(location); err == nil && s.Lookup(p.path) != nil {
			s.places[p] = true
		}
	}
	return nil
}

// resolveRemaining resolves each occurrence of the symbol's names that is not yet accounted for.
func (s *search) resolveRemaining(ctx context.Context) error {
	for names, done := []string{strings.TrimLeft(s.symbol.Name, "#~")}, 0; done < len(names) && names[done] != ""; done++ {
		files := s.FilesContaining(names[done])
		if s.symbol.ID == "" && !s.member && !s.mayBeShared(ctx) {
			files = slices.DeleteFunc(files, func(f *file) bool { return f.path != s.symbol.Path })
		}
		_, err := each(ctx, files, func(ctx context.Context, f *file) (any, error) {
			return nil, s.resolveInFile(ctx, f, names[done])
		})
		if err != nil {
			return err
		}
		for _, alias := range s.aliases() {
			if !slices.Contains(names, alias) {
				names = append(names, alias)
			}
		}
	}
	return nil
}

// aliases returns the other names that the places found so far give the symbol.
func (s *search) aliases() []string {
	var names []string
	for p := range s.places {
		source, err := s.source(p.path)
		if err != nil || s.member {
			continue
		}
		_, after := source.around(p.at)
		if alias := s.engine.server.Language.Grammar.Alias(after); alias != "" {
			names = append(names, alias)
		}
		if aliases := s.engine.server.Aliases; aliases != nil {
			names = append(names, aliases(s.engine, s.useAt(source, p))...)
		}
	}
	slices.Sort(names)
	return names
}

func (s *search) resolveInFile(ctx context.Context, f *file, name string) error {
	source, err := s.source(f.path)
	if err != nil || f.readErr != "" {
		s.note(lang.Gap{Path: f.path, Reason: cmp.Or(f.readErr, "the file could not be read"), Local: true})
		return nil
	}
	for _, offset := range text.WordOffsets(source.Text, name) {
		if strings.HasPrefix(s.symbol.Name, "#") {
			offset--
			if offset < 0 || source.Text[offset] != '#' {
				continue // Without its mark it is another name.
			}
		}
		p := place{f.path, source.AtByte(offset)}
		if s.has(p) {
			continue
		}
		locations, err := s.definitionsAt(ctx, p)
		if err != nil {
			return err
		}
		meant, err := s.symbolsOf(ctx, locations)
		if err != nil {
			return err
		}
		if slices.ContainsFunc(meant, s.isTarget) {
			s.add(p)
			continue
		}
		reason := ""
		if mayLink := s.engine.server.MayLink; mayLink != nil {
			reason, err = mayLink(ctx, s.engine, s.symbol, s.useAt(source, p), meant)
			if err != nil {
				return err
			}
		}
		if reason == "" && len(locations) == 0 && f.isOverBudget(string(lsp.Definition)) &&
			source.scan().KindAt(offset) == syntax.Code {
			reason = s.engine.overBudgetGap(f.path).Reason
		}
		if reason == "" && (len(locations) == 0 || s.endsAtImport(meant)) && s.couldMean(ctx, f, source, p) {
			reason = s.engine.server.Language.EngineName + " cannot resolve " + name
		}
		isOtherMethod := slices.ContainsFunc(meant, func(other lang.Symbol) bool {
			return other.Kind == lang.Method && !other.Library && (place{other.Path, other.At}) != p
		})
		if reason == "" && isOtherMethod && s.unknownSupertype != "" {
			reason = "it may call an override, since " + s.unknownSupertype
		}
		if reason != "" {
			s.note(lang.PossibleUse(f.path, p.at, reason))
		} else {
			s.noteRival(p, meant)
		}
	}
	return nil
}

// isTarget accepts the symbol's override group, and its copy in what was built from its package.
func (s *search) isTarget(found lang.Symbol) bool {
	if s.group[identity(found)] {
		return true
	}
	origin := s.engine.generatedFrom(found.Path)
	_, theirs, _ := strings.Cut(found.ID, "#")
	_, ours, _ := strings.Cut(s.symbol.ID, "#")
	return origin != "" && text.Within(origin, s.symbol.Path) && ours != "" && ours == theirs
}

// endsAtImport reports whether a name leads no further than to an import, whose module was not found.
func (s *search) endsAtImport(meant []lang.Symbol) bool {
	if len(meant) != 1 || meant[0].ID != "" || meant[0].Library {
		return false
	}
	source, err := s.source(meant[0].Path)
	return err == nil && source.scan().InImport(source.ByteOffset(meant[0].At))
}

// couldMean reports whether a name that resolves to nothing stands where a use of the symbol would.
func (s *search) couldMean(ctx context.Context, f *file, source *source, p place) bool {
	if source.scan().KindAt(source.ByteOffset(p.at)) != syntax.Code {
		return false
	}
	if declared, _ := s.declaredAt(ctx, p); len(declared) > 0 { // A failure leaves the doubt.
		return false
	}
	before, after := source.around(p.at)
	before = strings.TrimSpace(strings.TrimSuffix(before, "#"))
	selected := strings.HasSuffix(before, ".") && !strings.HasSuffix(before, "...") || strings.HasSuffix(before, "->")
	switch {
	case s.member && s.engine.server.Language.Grammar.Indented() && source.scan().InImport(source.ByteOffset(p.at)):
		return false // That is part of a module's name.
	case s.member:
		return selected || strings.HasSuffix(before, "::")
	case selected:
		// It may be reached through its module, or through the global object.
		namesModule := f.words.Has(simple(s.qualifiersOf(s.symbol.Path)[0]))
		return namesModule && (s.isExported() || globalObject.MatchString(before))
	default:
		return !assignment.MatchString(after) // That is the name of an argument.
	}
}

var globalObject = regexp.MustCompile(`\b(?:window|globalThis|global|self)\.$`)

// isExported is true unless the symbol's file shows that it keeps the symbol to itself.
func (s *search) isExported() bool {
	home, err := s.source(s.symbol.Path)
	return err != nil || s.symbol.Depth > 0 || home.scan().MayExport(s.symbol.Name)
}

// addConstructions adds the calls of a class to the uses of its constructor.
func (s *search) addConstructions(ctx context.Context, class lang.Symbol) error {
	uses, err := s.search(ctx, class)
	if err != nil {
		return err
	}
	maps.DeleteFunc(s.places, func(p place, _ bool) bool { return uses.places[p] })
	for p := range uses.places {
		source, err := s.source(p.path)
		if err != nil {
			return err
		}
		before, after := source.around(p.at)
		if (strings.HasPrefix(after, "(") || strings.Contains(before, "new ") && strings.HasPrefix(after, "<")) &&
			p != (place{class.Path, class.At}) {
			s.places[p] = true
		}
	}
	s.gaps = append(s.gaps, uses.gaps...)
	if subtypes, _, err := s.relatives(ctx, class, lang.Subtypes); err != nil || len(subtypes) == 0 {
		return err
	}
	s.gaps = append(s.gaps, lang.Gap{
		Path:       class.Path,
		Reason:     "calls through subclasses that inherit this constructor are not listed; use get_type_hierarchy to find the subclasses",
		Subclasses: true,
	})
	return nil
}

func (s *search) has(p place) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.places[p]
}

func (s *search) add(p place) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.places[p] = true
}

func (s *search) note(gap lang.Gap) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.gaps = append(s.gaps, gap)
}
