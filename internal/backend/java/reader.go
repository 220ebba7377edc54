package java

import (
	"context"
	"errors"
	"path/filepath"
	"strings"

	"sextant/internal/fault"
	"sextant/internal/lang"
	"sextant/internal/lsp"
	"sextant/internal/text"
)

// A declaration is a symbol as Declarations.java writes it. Offsets count UTF-16 units.
type declaration struct {
	Handle, ID, Name, Signature string
	Aliases                     []string
	Kind                        lang.Kind
	// File is a workspace path, or a library path.
	File    string
	Library bool
	// Offset is -1 when the place is not known.
	Offset, Start, End, Depth int
}

// A reader turns the server's replies to one question into places in the project.
type reader struct {
	*snapshot
	engine *engine
	texts  map[string]lang.Source
}

func (e *engine) newReader() *reader {
	return &reader{snapshot: e.current.Load(), engine: e, texts: map[string]lang.Source{}}
}

// pathOf returns the path under which results show one of the server's files.
func (r *reader) pathOf(served string) string {
	if original, found := r.originals[served]; found {
		return original
	}
	return filepath.FromSlash(served)
}

// served returns the server's name for a file, or says why it does not have it.
func (r *reader) served(path string) (string, error) {
	at := r.places[path]
	switch {
	case isLibraryPath(path):
		return path, nil
	case at == nil:
		return "", r.outside(path)
	case len(at.copies) == 0:
		return "", fault.New(fault.Unsupported, "%s is not in the code model: %s", text.Relative(r.engine.options.Root, path), at.excludedReason).
			WithHint("Call get_source with `path` to read its text.")
	default:
		return at.copies[0], nil
	}
}

func (r *reader) outside(path string) error {
	return fault.New(fault.OutsideProject, "%s is not in the project's sources or libraries", path).
		WithHint("Name a file inside the project, or a library path from an earlier result.")
}

// text returns one of the server's files as the server has it.
func (r *reader) text(ctx context.Context, served string) (source lang.Source, err error) {
	if source, found := r.texts[served]; found {
		return source, nil
	}
	if isLibraryPath(served) {
		source, err = r.libraryText(ctx, served)
	} else {
		source.Document, err = text.ReadFile(filepath.Join(r.engine.mirror, served), "")
	}
	if err == nil {
		r.texts[served] = source
	}
	return source, err
}

func (r *reader) libraryText(ctx context.Context, path string) (lang.Source, error) {
	var reply struct {
		Text       string
		Decompiled bool
	}
	if err := r.engine.ask(ctx, "text", lsp.Object{"file": path}, &reply); err != nil {
		if refused := new(lsp.ResponseError); errors.As(err, &refused) && strings.Contains(refused.Message, "no such class") {
			return lang.Source{}, r.outside(path)
		}
		return lang.Source{}, err
	}
	source := lang.Source{Library: true, Decompiled: reply.Decompiled && reply.Text != ""}
	if reply.Text != "" {
		source.Document = text.NewDocument(reply.Text)
	}
	switch {
	case !reply.Decompiled:
	case strings.Contains(path, "jrt-fs.jar!"):
		source.Hint = "This JDK has no source for the class. Install the package that provides its lib/src.zip."
	default:
		source.Hint = "The library's source is not on this machine, and its build could not download it. " +
			"Put its -sources.jar next to the jar."
		source.Fetch = func(ctx context.Context) bool { return r.fetchSources(ctx, path) }
	}
	return source, nil
}

func (e *engine) Source(ctx context.Context, path string) (lang.Source, error) {
	r := e.newReader()
	if isLibraryPath(path) {
		return r.text(ctx, path)
	}
	if r.places[path] == nil && !e.options.Folders().Contain(path) {
		return lang.Source{}, r.outside(path)
	}
	document, err := e.options.Disk.ReadFile(path, r.charset(path))
	return lang.Source{Document: document}, err
}

func (e *engine) Charset(path string) string { return e.current.Load().charset(path) }

func (r *reader) symbol(ctx context.Context, d declaration) (lang.Symbol, error) {
	symbol := lang.Symbol{
		ID: d.ID, Aliases: d.Aliases, Name: d.Name, Kind: d.Kind, Path: r.pathOf(d.File), Depth: d.Depth,
		Signature: text.Cut(d.Signature, lang.MaxSignature), Library: d.Library, Handle: d.Handle,
	}
	if at := r.places[symbol.Path]; at != nil {
		symbol.Test = at.test
		symbol.Generated = r.engine.isGeneratedFile(symbol.Path)
	}
	if d.Offset < 0 {
		return symbol, nil
	}
	source, err := r.text(ctx, d.File)
	if document := source.Document; document != nil {
		symbol.At = document.AtUTF16(d.Offset)
		symbol.Extent = text.Range{
			Start: document.AtUTF16(d.Start),
			End:   document.AtUTF16(d.End),
		}
	}
	return symbol, err
}

// symbols runs an operation that returns declarations.
func (r *reader) symbols(ctx context.Context, operation string, request lsp.Object) ([]lang.Symbol, error) {
	var declarations []declaration
	if err := r.engine.ask(ctx, operation, request, &declarations); err != nil {
		return nil, err
	}
	return r.convert(ctx, declarations)
}

func (r *reader) convert(ctx context.Context, declarations []declaration) (symbols []lang.Symbol, err error) {
	symbols = make([]lang.Symbol, len(declarations))
	for i, d := range declarations {
		symbols[i], err = r.symbol(ctx, d)
		if err != nil {
			return nil, err
		}
	}
	return symbols, nil
}
