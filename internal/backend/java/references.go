package java

import (
	"context"
	"errors"
	"slices"
	"strings"

	"sextant/internal/lang"
	"sextant/internal/lsp"
	"sextant/internal/syntax"
	"sextant/internal/text"
)

// A match is a reference as References.java writes it.
type match struct {
	File             string
	Offset, Length   int
	Access           lang.Access
	Doubt, Enclosing string
}

// A target is a declaration as Commands.java reads it.
type target struct {
	Handle string `json:"handle"`
	File   string `json:"file,omitempty"`
	Offset int    `json:"offset"`
}

// targets returns a symbol's declaration in each unit that compiles its file.
func (r *reader) targets(ctx context.Context, symbol lang.Symbol) ([]target, error) {
	at := r.places[symbol.Path]
	if at == nil || len(at.copies) == 0 {
		return []target{{Handle: symbol.Handle}}, nil
	}
	// At the position of a generated member, the compiler finds any of the names that Lombok put there.
	if generated, err := r.isGenerated(ctx, symbol); generated && symbol.Handle != "" || err != nil {
		return []target{{Handle: symbol.Handle}}, err
	}
	source, err := r.text(ctx, at.copies[0])
	if err != nil {
		return nil, err
	}
	var targets []target
	for _, copied := range at.copies {
		next := target{Handle: symbol.Handle, File: copied, Offset: source.Document.UTF16Offset(symbol.At)}
		if len(at.copies) > 1 {
			twins, err := r.symbolsAt(ctx, copied, symbol.At)
			if err != nil {
				return nil, err
			}
			if len(twins) == 1 && twins[0].ID == symbol.ID {
				next.Handle = twins[0].Handle
			}
		}
		targets = append(targets, next)
	}
	return targets, nil
}

// candidates are the files that could use some symbols.
type candidates struct {
	// served are the server's copies of them.
	served   []string
	outlines map[*file]*outline
	gaps     []lang.Gap
}

func couldUse(f *file, symbol lang.Symbol) bool {
	switch {
	case symbol.ID == "" && symbol.Kind != lang.Method:
		return f.path == symbol.Path
	case symbol.Name == "value" && symbol.Kind == lang.Method && symbol.ID != "":
		// An annotation's value is set without being named.
		name := lang.ParseName(symbol.ID)
		return f.mentions(symbol.Name) || f.mentions(name.Segments[len(name.Segments)-2])
	default:
		return f.mentions(symbol.Name)
	}
}

func (r *reader) candidates(ctx context.Context, symbols ...lang.Symbol) (candidates, error) {
	return r.among(ctx, r.possibleUsers(symbols...))
}

func (r *reader) possibleUsers(symbols ...lang.Symbol) []*file {
	if len(symbols) == 1 && symbols[0].ID != "" && symbols[0].Name != "value" {
		return r.FilesContaining(symbols[0].Name)
	}
	return r.sources(func(f *file) bool {
		return slices.ContainsFunc(symbols, func(symbol lang.Symbol) bool { return couldUse(f, symbol) })
	})
}

func (r *reader) among(ctx context.Context, files []*file) (candidates, error) {
	outlines, err := r.outlines(ctx, files)
	return r.outlined(files, outlines), err
}

// outlined takes a file that has no outline to be free of syntax errors.
func (r *reader) outlined(files []*file, outlines map[*file]*outline) candidates {
	c := candidates{served: []string{}, outlines: outlines, gaps: slices.Clone(r.gaps)}
	for _, f := range files {
		at := r.places[f.path]
		c.served = append(c.served, at.copies...)
		if at.excludedReason != "" && !at.unread {
			c.gaps = append(c.gaps, lang.Gap{Path: f.path, Reason: at.excludedReason, Local: true})
		} else if c.outlines[f] != nil && c.outlines[f].broken {
			c.gaps = append(c.gaps, lang.Gap{Path: f.path, Reason: lang.SyntaxErrors, Local: true})
		}
	}
	return c
}

// search returns the matches of a symbol in the sources. It outlines only the files that the plugin names, since
// most files with a common name have no match.
func (r *reader) search(ctx context.Context, symbol lang.Symbol) (candidates, []match, error) {
	targets, err := r.targets(ctx, symbol)
	if err != nil {
		return candidates{}, nil, err
	}
	files := r.possibleUsers(symbol)
	var matches []match
	err = r.engine.ask(ctx, "references", lsp.Object{"targets": targets, "files": r.outlined(files, nil).served}, &matches)
	if refused := new(lsp.ResponseError); errors.As(err, &refused) && strings.Contains(refused.Message, "does not compile") {
		c, err := r.among(ctx, files)
		c.gaps = append(c.gaps, lang.Gap{
			Path: symbol.Path, Reason: "the compiler cannot bind the declaration, so its uses cannot be found",
		})
		return c, nil, err
	} else if err != nil {
		return candidates{}, nil, err
	}
	named := map[string]bool{symbol.Path: true}
	for _, m := range matches {
		named[r.pathOf(m.File)] = true
	}
	outlines, err := r.outlines(ctx, slices.DeleteFunc(slices.Clone(files), func(f *file) bool { return !named[f.path] }))
	return r.outlined(files, outlines), slices.DeleteFunc(matches, func(m match) bool { return m.Doubt == "syntax" }), err
}

// sourceless returns a gap for each library in which no use can be found.
func (s *snapshot) sourceless() []lang.Gap {
	var gaps []lang.Gap
	for _, c := range s.configurations {
		for _, library := range c.Classpath {
			gap := lang.Gap{Path: library.Library, Reason: "only libraries with source attachments are searched"}
			if library.Library != "" && library.Sources == "" && !slices.Contains(gaps, gap) {
				gaps = append(gaps, gap)
			}
		}
	}
	return gaps
}

func (e *engine) References(ctx context.Context, symbol lang.Symbol, libraries bool) ([]lang.Reference, []lang.Gap, error) {
	r := e.newReader()
	c, matches, err := r.search(ctx, symbol)
	var more []match
	if err == nil && libraries && symbol.Library {
		c.gaps = append(c.gaps, r.sourceless()...)
		err = e.ask(ctx, "libraryReferences", lsp.Object{"handle": symbol.Handle}, &more)
	}
	if err != nil {
		return nil, nil, err
	}
	return r.referencesOf(ctx, symbol, c, append(matches, more...))
}

// referencesOf adds to a symbol's matches its declaration, and its uses through generated code.
func (r *reader) referencesOf(
	ctx context.Context, symbol lang.Symbol, c candidates, matches []match,
) ([]lang.Reference, []lang.Gap, error) {
	references, err := r.declarationOf(ctx, symbol)
	if err != nil {
		return nil, nil, err
	}
	references, gaps, err := r.references(ctx, c, symbol, references, matches)
	if err != nil {
		return nil, nil, err
	}
	calls, moreGaps, err := r.usesThroughLombok(ctx, symbol)
	if err != nil {
		return nil, nil, err
	}
	statements, err := r.statementCalls(ctx, symbol, func() ([]lang.Symbol, error) {
		above, _, err := r.engine.Implementations(ctx, symbol, lang.Supertypes)
		return above, err
	})
	if err != nil {
		return nil, nil, err
	}
	derived, err := r.usesThroughDerivedTypes(ctx, symbol)
	return slices.Concat(references, calls, derived), slices.Concat(gaps, moreGaps, implicitUses(symbol), statements), err
}

// references adds the matches among some candidates to the references that are known, and finds the gaps.
func (r *reader) references(
	ctx context.Context,
	c candidates,
	symbol lang.Symbol,
	references []lang.Reference,
	matches []match,
) ([]lang.Reference, []lang.Gap, error) {
	for _, m := range matches {
		reference, err := r.reference(ctx, m, symbol)
		if err != nil {
			return nil, nil, err
		}
		if m.Access != "" {
			references = append(references, reference)
		}
		if m.Doubt != "" {
			c.gaps = append(c.gaps, doubtOf(m, reference, symbol.Name))
		}
	}
	for i, reference := range references {
		if o := c.outlines[r.Lookup(reference.Path)]; o != nil {
			references[i].Enclosing = o.enclosing(reference.At)
		}
	}
	return references, c.gaps, nil
}

func doubtOf(m match, reference lang.Reference, name string) lang.Gap {
	switch m.Doubt {
	case "unbound":
		return lang.PossibleUse(reference.Path, reference.At, name+" does not resolve, so it may be a use")
	case "failing":
		return lang.PossibleUse(reference.Path, reference.At, "the match does not compile, so it may refer to a different "+name)
	default:
		return lang.Gap{Path: reference.Path, Reason: unreadReason, Local: true}
	}
}

const unreadReason = "the compiler could not read the file"

// enclosing returns the innermost declaration around a position. Fields that are
// declared together share the start of their extents.
func (o *outline) enclosing(at text.Position) string {
	var found lang.Symbol
	for _, symbol := range o.symbols {
		if symbol.Extent.Contains(at) && (found.ID == "" || symbol.Depth > found.Depth || symbol.At.Compare(at) <= 0) {
			found = symbol
		}
	}
	return found.ID
}

// declarationOf returns the declaration as a reference, if it has a place.
func (r *reader) declarationOf(ctx context.Context, symbol lang.Symbol) ([]lang.Reference, error) {
	symbol, document, err := r.placed(ctx, symbol)
	if document == nil {
		return nil, err
	}
	reference := lang.Reference{
		Path: symbol.Path, At: symbol.At, Access: lang.Declaration, Declares: true, Enclosing: symbol.ID,
		Text: document.Excerpt(symbol.At), Library: symbol.Library, Test: symbol.Test, Generated: symbol.Generated,
	}
	if symbol.Kind.HoldsValue() && initializer.MatchString(syntax.Java.Mask(document.Text[document.ByteOffset(symbol.At):])) {
		reference.Access = lang.Write
	}
	return []lang.Reference{reference}, nil
}

func (r *reader) reference(ctx context.Context, m match, symbol lang.Symbol) (lang.Reference, error) {
	reference := lang.Reference{Path: r.pathOf(m.File), Access: m.Access, Enclosing: m.Enclosing, Library: isLibraryPath(m.File)}
	if !symbol.Kind.HoldsValue() && m.Access != lang.Doc {
		reference.Access = lang.Use
	}
	if at := r.places[reference.Path]; at != nil {
		reference.Test = at.test
		reference.Generated = r.engine.isGeneratedFile(reference.Path)
	}
	source, err := r.text(ctx, m.File)
	if source.Document == nil {
		return reference, err
	}
	document := source.Document
	reference.At = document.AtUTF16(m.Offset)
	names := text.WordOffsets(
		document.Slice(text.Range{Start: reference.At, End: document.AtUTF16(m.Offset + m.Length)}), symbol.Name,
	)
	if names != nil {
		reference.At = document.AtByte(document.ByteOffset(reference.At) + names[0])
	}
	reference.Text = document.Excerpt(reference.At)
	reference.Imports = strings.HasPrefix(reference.Text, "import ")
	return reference, nil
}
