package debug

import (
	"context"
	"slices"
	"strings"

	"sextant/internal/code"
	"sextant/internal/fault"
	"sextant/internal/lang"
	"sextant/internal/text"
	"sextant/internal/workspace"
)

// linesOf returns the lines that a breakpoint's target means, in the project or a library.
func linesOf(
	ctx context.Context,
	project *workspace.Project,
	target code.Target,
) (file workspace.File, document *text.Document, lines []int, err error) {
	if target.Symbol == "" && (target.Path == "" || target.Line == 0) {
		return file, nil, nil, fault.New(fault.InvalidArgument, "no line was specified").
			WithHint("Pass `path` and `line`, a function as `symbol`, or an `exception`.")
	}
	path := target.Path
	var symbols []lang.Symbol
	if target.Symbol != "" {
		if symbols, err = code.Declarations(ctx, project, code.Target{Symbol: target.Symbol, Path: target.Path}); err != nil {
			return file, nil, nil, err
		}
		path = symbols[0].Path
	}
	file, err = project.File(path)
	if err == nil {
		document, err = textOf(ctx, project, file)
	}
	name := text.Relative(project.Root, file.Path)
	switch {
	case err != nil:
		return file, nil, nil, err
	case file.Language == nil || file.Language.TestRunner == "":
		return file, nil, nil, fault.New(fault.Unsupported, "Sextant cannot debug the language of %s", name).
			WithHint("Name a source file that a test or a program runs.")
	case target.Line > document.LineCount():
		return file, nil, nil, fault.New(fault.InvalidArgument,
			"%s has %d lines, so there is no line %d", name, document.LineCount(), target.Line).
			WithHint("Call get_outline for current line numbers.")
	case target.Line > 0:
		return file, document, []int{target.Line}, nil
	}
	for _, symbol := range symbols {
		if symbol.Path != path {
			continue
		}
		line := firstStatement(file.Language, document, symbol)
		if line > 0 && !symbol.Kind.IsType() {
			lines = append(lines, line)
		}
	}
	if lines == nil {
		err = fault.New(fault.InvalidArgument, "%s is not a function with a body", target.Symbol).
			WithHint("Name a function that has a body, such as an implementation, or add a `line`.")
	}
	return file, document, lines, err
}

// textOf refuses a library's file whose lines are not those that run.
func textOf(ctx context.Context, project *workspace.Project, file workspace.File) (*text.Document, error) {
	if !file.Library {
		return text.ReadFile(file.Path, "")
	}
	source, err := code.Lines(ctx, project, file.Path, 0, 0)
	if err != nil {
		return nil, err
	}
	if !source.Available || slices.ContainsFunc(stubEndings, func(ending string) bool { return strings.HasSuffix(file.Path, ending) }) {
		return nil, fault.New(fault.Unsupported, "%s is decompiled or only declares types, so its lines never run", file.Path).
			WithHint("Pass the `path` and `line` of the library's real source, or set a breakpoint at the call and step into it.")
	}
	return text.NewDocument(source.Excerpts[0].Text), nil
}

var stubEndings = []string{".pyi", ".d.ts", ".d.mts", ".d.cts"}

// firstStatement returns the first line of code in a body, or 0. In a language with indented blocks, it skips a
// leading docstring.
func firstStatement(language *lang.Language, document *text.Document, symbol lang.Symbol) int {
	grammar := language.GrammarOf(symbol.Path)
	body, found := grammar.Scan(document.Text).Body(document.ByteOffset(symbol.At), document.ByteOffset(symbol.Extent.End))
	if !found {
		return 0
	}
	blanks := " \t\r\n"
	if grammar.Indented() {
		blanks += `"`
	}
	rest := strings.TrimLeft(grammar.Mask(document.Text)[body.Start:body.End], blanks)
	return document.AtByte(body.End - len(rest)).Line
}
