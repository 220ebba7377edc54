package debug

import (
	"context"
	"strings"

	"sextant/internal/code"
	"sextant/internal/fault"
	"sextant/internal/lang"
	"sextant/internal/text"
	"sextant/internal/workspace"
)

// linesOf returns the lines that a breakpoint's target means.
func linesOf(
	ctx context.Context,
	project *workspace.Project,
	target code.Target,
) (path string, document *text.Document, lines []int, err error) {
	if target.Symbol == "" && (target.Path == "" || target.Line == 0) {
		return "", nil, nil, fault.New(fault.InvalidArgument, "no line was specified").
			WithHint("Pass `path` and `line`, or a function as `symbol`.")
	}
	var declared code.Declared
	if target.Symbol != "" {
		declared, err = code.Locate(ctx, project, code.Target{Symbol: target.Symbol, Path: target.Path})
	} else {
		var file workspace.File
		file, err = project.File(target.Path)
		declared.Path = file.Path
		declared.Language = file.Language
		if err == nil && file.Library {
			err = fault.New(fault.OutsideProject, "%s is not a source file of the project", target.Path).
				WithHint("Set a breakpoint at the call, and step into it.")
		}
	}
	if err == nil {
		document, err = text.ReadFile(declared.Path, "")
	}
	name := text.Relative(project.Root, declared.Path)
	switch {
	case err != nil:
		return "", nil, nil, err
	case declared.Language == nil || declared.Language.TestRunner == "":
		return "", nil, nil, fault.New(fault.Unsupported, "Sextant cannot debug the language of %s", name).
			WithHint("Name a source file that a test runs.")
	case target.Line > document.LineCount():
		return "", nil, nil, fault.New(fault.InvalidArgument,
			"%s has %d lines, so there is no line %d", name, document.LineCount(), target.Line).
			WithHint("Call get_outline for current line numbers.")
	case target.Line > 0:
		return declared.Path, document, []int{target.Line}, nil
	}
	for _, symbol := range declared.Symbols {
		line := firstStatement(declared.Language, document, symbol)
		if line > 0 && !symbol.Kind.IsType() {
			lines = append(lines, line)
		}
	}
	if lines == nil {
		err = fault.New(fault.InvalidArgument, "%s is not a function with a body", target.Symbol).
			WithHint("Name a function that has a body, such as an implementation, or add a `line`.")
	}
	return declared.Path, document, lines, err
}

// firstStatement returns the first line of code in a body, or 0. In a language with indented blocks, it skips a
// leading docstring.
func firstStatement(language *lang.Language, document *text.Document, symbol lang.Symbol) int {
	body, found := language.Grammar.Scan(document.Text).Body(document.ByteOffset(symbol.At), document.ByteOffset(symbol.Extent.End))
	if !found {
		return 0
	}
	blanks := " \t\r\n"
	if language.Grammar.Indented() {
		blanks += `"`
	}
	rest := strings.TrimLeft(language.Grammar.Mask(document.Text)[body.Start:body.End], blanks)
	return document.AtByte(body.End - len(rest)).Line
}
