package lsp

import (
	"encoding/json"
	"html"
	"regexp"
	"strings"

	"sextant/internal/syntax"
	"sextant/internal/text"
)

// HoverResult is what a server shows for a position.
type HoverResult struct {
	Contents json.RawMessage
}

// Markdown returns the text of a hover. The older forms are a string, a piece of code, or a list of those.
func (h HoverResult) Markdown() string {
	var parts []json.RawMessage
	if json.Unmarshal(h.Contents, &parts) != nil {
		parts = []json.RawMessage{h.Contents}
	}
	var paragraphs []string
	for _, part := range parts {
		var markup struct{ Language, Value string }
		if json.Unmarshal(part, &markup) != nil {
			_ = json.Unmarshal(part, &markup.Value) // Anything else has no text.
		}
		if markup.Language != "" {
			markup.Value = "```" + markup.Language + "\n" + markup.Value + "\n```"
		}
		paragraphs = append(paragraphs, markup.Value)
	}
	return strings.Join(paragraphs, "\n\n")
}

var (
	// leadingCode matches the signature with which a hover begins.
	leadingCode = regexp.MustCompile("(?s)^(?:\\s*(?:```.*?```|---))*")
	codeBlock   = regexp.MustCompile("(?s)```[^\n]*\n(.*?)```")
	// labelledType matches the line on which clangd gives a type.
	labelledType = regexp.MustCompile("(?m)^(?:Type:|→) `(.*)`")
	// afterType matches what servers write after a type: a value, bounds, a comment, an import or more overloads.
	afterType = regexp.MustCompile(`^ (?:= |where |// |\(\+\d|import |export |def )`)
	// escapeOrCode matches an escaped character or an entity in Markdown, or else code, which has neither.
	escapeOrCode = regexp.MustCompile("(?s)```.*?```|`[^`\n]*`|\\\\[[:punct:]]|&#?\\w+;| +\n")
)

// Documentation returns the text after a hover's signature, without the escapes of Markdown.
func (h HoverResult) Documentation() string {
	prose := leadingCode.ReplaceAllString(h.Markdown(), "")
	return strings.TrimSpace(escapeOrCode.ReplaceAllStringFunc(prose, func(found string) string {
		switch found[0] {
		case '\\':
			return found[1:]
		case '&':
			return strings.ReplaceAll(html.UnescapeString(found), "\u00a0", " ")
		case ' ':
			return "\n"
		}
		return found
	}))
}

// Type returns the type of the value with a name, or the result type of the function, or "".
//
// Servers show a declaration with its types filled in. ty shows the type of a value alone.
func (h HoverResult) Type(name string, isFunction bool) string {
	if found := labelledType.FindStringSubmatch(h.Markdown()); found != nil && strings.HasPrefix(h.Markdown(), "###") {
		return found[1]
	}
	blocks := codeBlock.FindAllStringSubmatch(leadingCode.FindString(h.Markdown()), -1)
	for _, block := range blocks {
		code := text.OneLine(block[1])
		depths := syntax.Depths(code)
		for _, offset := range text.WordOffsets(code, strings.TrimPrefix(name, "#")) {
			before := code[:offset]
			after := strings.TrimLeft(code[offset+len(strings.TrimPrefix(name, "#")):], "?!")
			if depths[offset] != 0 {
				continue
			}
			if isFunction && strings.Contains(after, "(") && strings.ContainsAny(after[:1], "(<[:") {
				return resultOf(after)
			}
			if strings.HasPrefix(after, ": ") || before != "" && strings.HasPrefix(after, " ") && !strings.Contains(before, "|") {
				return typeIn(strings.TrimPrefix(after, ":"))
			}
		}
	}
	if len(blocks) != 1 {
		return ""
	}
	if isFunction {
		return resultOf(text.OneLine(blocks[0][1]))
	}
	return text.OneLine(blocks[0][1])
}

// resultOf returns the type after the first parameter list of a signature.
func resultOf(signature string) string {
	depths := syntax.Depths(signature)
	for i := range signature {
		if signature[i] == ')' && depths[i] == 0 {
			result := signature[i+1:]
			for _, mark := range []string{":", " ->", " =>"} {
				result = strings.TrimPrefix(result, mark)
			}
			return typeIn(result)
		}
	}
	return ""
}

func typeIn(rest string) string {
	depths := syntax.Depths(rest)
	for i := range rest {
		if depths[i] == 0 && afterType.MatchString(rest[i:]) {
			return strings.TrimSpace(rest[:i])
		}
	}
	return strings.TrimSpace(rest)
}
