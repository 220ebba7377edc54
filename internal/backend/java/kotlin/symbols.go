package kotlin

import (
	"context"
	"slices"
	"strings"

	"sextant/internal/lang"
	"sextant/internal/lsp"
	"sextant/internal/text"
)

// filesAtOnce keeps a request short, so that a change need not wait for long.
const filesAtOnce = 20

// A declaration is one as Declaration.java writes it. Offsets count UTF-16 units.
type declaration struct {
	Key, File, ID, Name, Signature, Library string
	Kind                                    lang.Kind
	Offset, Start, End, Depth               int
	Aliases, Annotations, JavaNames         []string
}

// An outline is a file as Outlines.java reads it.
type outline struct {
	PackageName, Facade              string
	PackageStart, PackageEnd, Header int
	Imports                          []importLine
	Declarations                     []declaration
	Surfaces                         []surface
	Broken                           bool
}

func (s *State) loadOutlines(ctx context.Context, files []*file) error {
	missing := slices.DeleteFunc(slices.Clone(files), func(f *file) bool { return f.outline.Load() != nil })
	for batch := range slices.Chunk(missing, 10*filesAtOnce) {
		var texts []string
		for _, f := range batch {
			texts = append(texts, f.document.Text)
		}
		var outlines []*outline
		if err := s.ask(ctx, "outline", lsp.Object{"files": copiesOf(batch), "texts": texts}, &outlines); err != nil {
			return err
		}
		for i, f := range batch {
			f.outline.Store(outlines[i])
		}
	}
	return nil
}

// outlineGaps loads the outlines of some files, and returns a gap for each that is missing or partial.
func (s *State) outlineGaps(ctx context.Context, files []*file) (gaps []lang.Gap, err error) {
	failure := s.loadOutlines(ctx, files)
	if failure != nil && !isFailure(failure) {
		return nil, failure
	}
	for _, f := range files {
		switch o := f.outline.Load(); {
		case f.readErr != "":
			gaps = append(gaps, lang.Gap{Path: f.Path, Reason: f.readErr, Local: true})
		case o == nil:
			gaps = append(gaps, lang.Gap{Path: f.Path, Reason: reasonOf(failure), Local: true})
		case o.Broken:
			gaps = append(gaps, lang.Gap{Path: f.Path, Reason: lang.SyntaxErrors, Local: true})
		}
	}
	return gaps, nil
}

// outlined returns a file whose outline is loaded.
func (s *State) outlined(ctx context.Context, path string) (*file, *outline, error) {
	f, err := s.fileAt(path)
	if err == nil {
		err = s.loadOutlines(ctx, []*file{f})
	}
	if err != nil {
		return nil, nil, err
	}
	return f, f.outline.Load(), nil
}

func (f *file) symbol(d declaration) lang.Symbol {
	return lang.Symbol{
		ID: d.ID, Aliases: d.Aliases, Name: d.Name, Kind: d.Kind, Path: f.Path, Depth: d.Depth,
		At:        f.document.AtUTF16(d.Offset),
		Extent:    text.Range{Start: f.document.AtUTF16(d.Start), End: f.document.AtUTF16(d.End)},
		Signature: text.Cut(d.Signature, lang.MaxSignature), Test: f.Test, Generated: f.Generated,
	}
}

// Outline returns the declarations of a file.
func (s *State) Outline(ctx context.Context, path string) (symbols []lang.Symbol, gaps []lang.Gap, err error) {
	f, o, err := s.outlined(ctx, path)
	if err != nil {
		return nil, nil, err
	}
	for _, d := range o.Declarations {
		symbols = append(symbols, f.symbol(d))
	}
	gaps, err = s.outlineGaps(ctx, []*file{f})
	return symbols, gaps, err
}

// Names returns the simple names of all declarations.
func (s *State) Names(ctx context.Context) (names []string, err error) {
	_, err = s.outlineGaps(ctx, s.sorted) // Declarations has the gaps.
	for _, f := range s.sorted {
		if o := f.outline.Load(); o != nil {
			for _, d := range o.Declarations {
				names = append(names, d.Name)
			}
		}
	}
	return names, err
}

// Declarations returns those with some simple names. One name may also be that which Java has for a declaration.
func (s *State) Declarations(ctx context.Context, names []string) (symbols []lang.Symbol, gaps []lang.Gap, err error) {
	files := s.sorted
	wanted := map[string]bool{}
	for _, name := range names {
		wanted[name] = true
	}
	if len(names) == 1 {
		property, _ := propertyOf(names[0])
		files = s.containing(names[0], property, strings.ToLower(names[0]), "is"+strings.TrimPrefix(names[0], "set"))
	}
	gaps, err = s.outlineGaps(ctx, files)
	for _, f := range files {
		o := f.outline.Load()
		if o == nil {
			continue
		}
		for _, d := range o.Declarations {
			hasSpaces := strings.Contains(d.Name, " ")
			if wanted[d.Name] || hasSpaces && wanted[lang.ParseName(d.Name).Last()] ||
				len(names) == 1 && slices.Contains(d.JavaNames, names[0]) {
				symbols = append(symbols, f.symbol(d))
			}
		}
	}
	return symbols, gaps, err
}

// Target is what a name refers to. Its symbol is whole if it is in a Kotlin source. In a Java source it has only a
// place, and in a library the ID that Java has for it.
type Target = lang.Symbol

// libraryHandle begins the handle of a library's symbol that only Kotlin knows. Its key follows.
const libraryHandle = "kotlin:"

// IsOwn reports whether Kotlin, and not Java, answers for a symbol.
func IsOwn(symbol lang.Symbol) bool {
	return IsSource(symbol.Path) || strings.HasPrefix(symbol.Handle, libraryHandle)
}

func (s *State) targets(declarations []declaration) (targets []Target) {
	for _, d := range declarations {
		if f := s.copies[d.File]; f != nil {
			targets = append(targets, f.symbol(d))
		} else if d.Library != "" {
			targets = append(targets, Target{
				ID: d.Library, Name: d.Name, Kind: d.Kind, Library: true, Handle: libraryHandle + d.Key,
				Signature: text.Cut(d.Signature, lang.MaxSignature),
			})
		}
	}
	return targets
}

func (s *State) askAt(ctx context.Context, operation, path string, at text.Position, result any) error {
	f, err := s.fileAt(path)
	if err != nil {
		return err
	}
	return s.ask(ctx, operation, lsp.Object{"file": f.copy, "offset": f.document.UTF16Offset(at)}, result)
}

// TargetsAt returns what the name at a position refers to.
func (s *State) TargetsAt(ctx context.Context, path string, at text.Position) ([]Target, error) {
	var declarations []declaration
	err := s.askAt(ctx, "select", path, at, &declarations)
	return s.targets(declarations), err
}

// TypeAt returns the type of the value, or the result type of the function, whose name is at a position.
func (s *State) TypeAt(ctx context.Context, path string, at text.Position) (resolved string, err error) {
	err = s.askAt(ctx, "type", path, at, &resolved)
	return resolved, err
}

// Completions returns those at a position.
func (s *State) Completions(ctx context.Context, path string, at text.Position) (completions []lang.Completion, err error) {
	err = s.askAt(ctx, "complete", path, at, &completions)
	return completions, err
}

// Text returns a symbol's declaration.
func (s *State) Text(symbol lang.Symbol) string {
	if f := s.files[symbol.Path]; f != nil {
		return f.document.Slice(symbol.Extent)
	}
	return ""
}

// Annotations returns the simple names of those of a symbol in an outline.
func (s *State) Annotations(symbol lang.Symbol) []string {
	if f := s.files[symbol.Path]; f != nil && f.outline.Load() != nil {
		for _, d := range f.outline.Load().Declarations {
			if d.ID == symbol.ID && d.Kind == symbol.Kind {
				return d.Annotations
			}
		}
	}
	return nil
}

// JavaNames returns a file's package, and the class through which Java sees its top-level functions and properties.
func (s *State) JavaNames(path string) (packageName, facade string) {
	if f := s.files[path]; f != nil && f.outline.Load() != nil {
		return f.packageName(), f.outline.Load().Facade
	}
	return "", ""
}
