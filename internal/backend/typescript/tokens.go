package typescript

import (
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"sextant/internal/backend/generic"
	"sextant/internal/lsp"
	"sextant/internal/syntax"
	"sextant/internal/text"
)

// The functions here step through masked code, in which comments are blank and strings are quotation marks.

func isJavaScript(path string) bool {
	return strings.HasPrefix(languageIDs[filepath.Ext(path)], "javascript")
}

func inName(r rune) bool {
	return r == '_' || r == '$' || unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r)
}

func inPath(r rune) bool { return r == '.' || inName(r) }

// skipSpace returns the offset of the first token at or after an offset.
func skipSpace(masked string, offset int) int {
	return len(masked) - len(strings.TrimLeftFunc(masked[offset:], unicode.IsSpace))
}

// codeBefore returns the code up to the end of the token before an offset.
func codeBefore(masked string, offset int) string {
	return strings.TrimRightFunc(masked[:offset], unicode.IsSpace)
}

// codeAfter returns the code from the token after the name at an offset.
func codeAfter(masked string, offset int) string {
	return masked[skipSpace(masked, offset+len(nameAt(masked, offset))):]
}

func nameAt(code string, offset int) string {
	return code[offset : len(code)-len(strings.TrimLeftFunc(code[offset:], inName))]
}

// pathAt returns the dotted name, such as module.exports.f, that starts at an offset.
func pathAt(code string, offset int) string {
	return code[offset : len(code)-len(strings.TrimLeftFunc(code[offset:], inPath))]
}

func lastName(code string) string { return code[len(strings.TrimRightFunc(code, inName)):] }

func lastPath(code string) string { return code[len(strings.TrimRightFunc(code, inPath)):] }

func startsWithAny(code, characters string) bool {
	return code != "" && strings.IndexByte(characters, code[0]) >= 0
}

func endsWithAny(code, characters string) bool {
	return code != "" && strings.IndexByte(characters, code[len(code)-1]) >= 0
}

// startsWithEquals accepts the operator that assigns, and none that compares or makes a function.
func startsWithEquals(code string) bool {
	return strings.HasPrefix(code, "=") && !startsWithAny(code[1:], "=>")
}

func endsWithEquals(code string) bool {
	return strings.HasSuffix(code, "=") && !endsWithAny(code[:len(code)-1], "=!<>+-*/%&|^?")
}

func endsWithVariableKeyword(code string) bool {
	return slices.Contains([]string{"const", "let", "var"}, lastName(code))
}

// pastBracket returns the offset after the partner of an opening bracket.
func pastBracket(masked string, open int) int {
	return min(syntax.Until(masked, open+1, "")+1, len(masked))
}

// expressionEnd returns the end of the expression that starts at an offset, which need not have a semicolon.
func expressionEnd(masked string, start int) int {
	for end := syntax.Until(masked, start, ";,\n"); ; end = syntax.Until(masked, end+1, ";,\n") {
		written := codeBefore(masked, end)
		next := masked[skipSpace(masked, end):]
		steps := strings.HasPrefix(next, "++") || strings.HasPrefix(next, "--")
		continues := endsWithAny(written, "=>+-*/%&|^?:.<") || startsWithAny(next, "([{.?:+-*/%&|^=") && !steps
		if !strings.HasPrefix(masked[end:], "\n") || !continues {
			return max(start, len(written))
		}
	}
}

// receiverOf returns the code up to the end of the object from which the name at an offset is selected.
func receiverOf(masked string, offset int) (code string, isSelected bool) {
	before := codeBefore(masked, offset)
	if !strings.HasSuffix(before, ".") || strings.HasSuffix(before, "...") {
		return "", false
	}
	return strings.TrimSuffix(codeBefore(before, len(before)-1), "?"), true
}

// masked returns a use's file with the code of its interpolations left in.
func masked(use generic.Use) string { return use.Syntax.MaskedLiterals }

// movedTo returns another offset of a use's file.
func movedTo(use generic.Use, offset int) generic.Use {
	use.Offset = offset
	return use
}

func rangeOf(code generic.MaskedDocument, start, end int) lsp.Range {
	return lsp.Range{
		Start: lsp.PositionOf(code.Document, code.AtByte(start)),
		End:   lsp.PositionOf(code.Document, code.AtByte(end)),
	}
}

func offsetOf(code generic.MaskedDocument, position lsp.Position) int {
	return code.ByteOffset(position.In(code.Document))
}

// locationOf returns the location of the name at a use.
func locationOf(use generic.Use) lsp.Location {
	end := use.Offset + len(nameAt(use.Code.Text, use.Offset))
	return lsp.Location{URI: text.URI(use.Path), Range: rangeOf(use.Code, use.Offset, end)}
}
