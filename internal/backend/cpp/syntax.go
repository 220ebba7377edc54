package cpp

import (
	"context"
	"regexp"
	"strings"

	"sextant/internal/backend/generic"
	"sextant/internal/fault"
	"sextant/internal/lang"
	"sextant/internal/lsp"
	"sextant/internal/text"
)

const (
	macroDetail  = "#define"
	constantKind = 14
)

// definition matches a macro's. Its groups are the directive, the name, and the rest with its further lines.
var definition = regexp.MustCompile(`(?m)^[ \t]*(#[ \t]*define[ \t]+)(\w+)((?:\\\r?\n|[^\r\n])*)`)

// macros returns the macros that a file defines, which clangd does not outline.
func macros(code generic.MaskedDocument) (symbols []lsp.DocumentSymbol) {
	span := func(start, end int) (r lsp.Range) {
		r.Start.Line, r.Start.Character = code.ToProtocol(code.AtByte(start), text.UTF16)
		r.End.Line, r.End.Character = code.ToProtocol(code.AtByte(end), text.UTF16)
		return r
	}
	for _, match := range definition.FindAllStringSubmatchIndex(code.Masked, -1) {
		symbol := lsp.DocumentSymbol{
			Name:           code.Masked[match[4]:match[5]],
			Detail:         macroDetail,
			Kind:           lsp.SymbolConstant,
			Range:          span(match[2], match[1]),
			SelectionRange: span(match[4], match[5]),
		}
		if strings.HasPrefix(code.Masked[match[6]:], "(") {
			symbol.Kind = lsp.SymbolFunction
		}
		symbols = append(symbols, symbol)
	}
	return symbols
}

// OutlineText fails, since a copy of a file does not find its includes, and clangd then leaves declarations out.
func (e *engine) OutlineText(context.Context, string, []byte) ([]lang.Symbol, []lang.Gap, error) {
	return nil, nil, fault.New(fault.Unsupported, "clangd lists declarations only as they are on disk")
}

var commentMarks = regexp.MustCompile(`(?m)[ \t]*\*+/[ \t]*$|^[ \t]*(//[/!]*|/\*[*!]*|\*+(?:[ \t]|$))[ \t]?`)

// Describe takes the documentation from the comment above, since clangd's hover mixes it with sizes and types.
func (e *engine) Describe(ctx context.Context, symbols []lang.Symbol, documentation bool) ([]lang.Symbol, error) {
	described, err := e.Engine.Describe(ctx, symbols, false)
	for i := 0; i < len(described) && documentation && err == nil; i++ {
		var code generic.MaskedDocument
		code, err = e.ReadMasked(described[i].Path)
		if err == nil {
			start := code.ByteOffset(described[i].Extent.Start)
			comment := code.Text[start : len(code.Masked)-len(strings.TrimLeft(code.Masked[start:], " \t\r\n"))]
			described[i].Documentation = strings.TrimSpace(commentMarks.ReplaceAllString(strings.ReplaceAll(comment, "\r", ""), ""))
		}
	}
	return described, err
}
