package code

import (
	"context"
	"strings"

	"sextant/internal/edit"
	"sextant/internal/fault"
	"sextant/internal/lang"
	"sextant/internal/syntax"
	"sextant/internal/text"
	"sextant/internal/workspace"
)

// The actions of EditMember.
const (
	Replace      = "replace"
	ReplaceBody  = "replaceBody"
	InsertBefore = "insertBefore"
	InsertAfter  = "insertAfter"
	InsertInto   = "insertInto"
)

// EditMember writes content at a declaration, indented to fit.
func EditMember(
	ctx context.Context,
	project *workspace.Project,
	target Target,
	action, content string,
	options EditOptions,
) (Edited, error) {
	return write(ctx, project, options, func(view *workspace.View) (*proposal, error) {
		answer := &proposal{}
		resolution, err := resolveInProject(ctx, view, target, &answer.Completeness)
		if err != nil {
			return answer, err
		}
		resolution.symbols, err = describe(ctx, resolution.snapshot, resolution.symbols, false)
		if err != nil {
			return answer, err
		}
		symbol, err := resolution.one(project.Root)
		if err != nil {
			return answer, err
		}
		answer.subject = symbol.Name
		answer.Edit, err = planText(ctx, view, func(plan *edit.Plan) error {
			if symbol.Generated {
				return fault.New(fault.Unsupported, "the build generates %s", NameOf(project.Root, symbol)).
					WithHint("Edit the declaration that it is generated from.")
			}
			document, err := plan.Read(symbol.Path)
			if err != nil {
				return err
			}
			m := member{Document: withNewlines(document), grammar: resolution.snapshot.Language.GrammarOf(symbol.Path), path: symbol.Path}
			m.name = NameOf(project.Root, symbol)
			if symbol.Kind == lang.Enum && m.grammar.HasEnumMembers() {
				m.enum = symbol.Name
			}
			if symbol.Extent.Start.Line == 0 {
				return fault.New(fault.Unsupported, "%s has no source of its own", m.name).
					WithHint("Edit the declaration that it is generated from.")
			}
			extent := withIndentation(m.Document, symbol.Extent)
			m.start = m.ByteOffset(extent.Start)
			m.at = m.ByteOffset(symbol.At)
			m.end = m.ByteOffset(extent.End)
			m.indent = text.Indentation(m.Line(extent.Start.Line))
			span, err := m.span(action, strings.ReplaceAll(content, "\r\n", "\n"))
			if err != nil {
				return err
			}
			return plan.Rewrite(symbol.Path, m.Text[:span.Start]+span.Text+m.Text[span.End:])
		})
		return answer, err
	})
}

// A member is a declaration in a document with LF line endings.
type member struct {
	*text.Document
	grammar    *syntax.Grammar
	path, name string
	// start and end delimit the text that get_source returns, and at is the offset of the name.
	start, at, end int
	indent         string
	// enum is the simple name of an enum that has members after its constants.
	enum string
}

func (m member) scan() *syntax.File { return m.grammar.Scan(m.Text) }

func (m member) lineStart(offset int) int { return strings.LastIndexByte(m.Text[:offset], '\n') + 1 }

func (m member) lineEnd(offset int) int {
	line, _, _ := strings.Cut(m.Text[offset:], "\n")
	return offset + len(line)
}

func (m member) span(action, content string) (edit.Span, error) {
	if action == Replace && content == m.Text[m.start:m.end] {
		return edit.Span{}, nil
	}
	startsLine := m.start == m.lineStart(m.start)
	fitted := m.fit(content, m.indent)
	switch action {
	case Replace:
		if !startsLine {
			fitted = strings.TrimLeft(fitted, " \t")
		}
		return edit.Span{Start: m.start, End: m.end, Text: fitted}, nil
	case InsertBefore:
		if !startsLine {
			return edit.Span{Start: m.start, End: m.start, Text: strings.TrimLeft(fitted, " \t") + "\n" + m.indent}, nil
		}
		return edit.Span{Start: m.start, End: m.start, Text: fitted + m.distance(fitted, m.indent)}, nil
	case InsertAfter:
		// A comma or a comment that follows on the line stays with the declaration.
		end := m.lineEnd(m.end)
		if strings.Trim(m.scan().Masked[m.end:end], " \t,;") != "" {
			end = m.end
		}
		return edit.Span{Start: end, End: end, Text: m.distance(fitted, m.indent) + fitted}, nil
	}
	body, found := m.scan().Body(m.at, m.end)
	if !found {
		return edit.Span{}, fault.New(fault.InvalidArgument, "%s has no single block as its body", m.name).
			WithHint("Use the action `replace`.")
	}
	if action == ReplaceBody {
		return m.replaceBody(body, content), nil
	}
	if m.enum != "" {
		return m.insertIntoEnum(body, content), nil
	}
	return m.insertInto(body, m.Text[body.Start:body.End], content), nil
}

// distance returns the newlines to put between a declaration and an inserted one.
func (m member) distance(neighbour, indent string) string {
	switch {
	case !strings.Contains(neighbour+m.Text[m.start:m.end], "\n") && !strings.HasSuffix(neighbour, "}"):
		return "\n"
	case m.grammar.Indented() && indent == "":
		return "\n\n\n"
	default:
		return "\n\n"
	}
}

// inner returns the indentation of a body's contents.
func (m member) inner(body syntax.Span) string {
	sources := []struct{ text, outer string }{
		{m.Text[body.Start:body.End], m.indent},
		{m.scan().Masked, ""},
	}
	for _, source := range sources {
		_, rest, _ := strings.Cut(source.text, "\n")
		for line := range strings.Lines(rest) {
			indent := text.Indentation(line)
			if strings.TrimSpace(line) != "" && len(indent) > len(source.outer) {
				return m.indent + indent[len(source.outer):]
			}
		}
	}
	return m.indent + "    "
}

func (m member) closed(content string) string {
	if m.grammar.Indented() {
		return content
	}
	return content + "\n" + m.indent
}

func (m member) replaceBody(body syntax.Span, content string) edit.Span {
	trimmed := strings.TrimSpace(content)
	whole, braced := m.grammar.Scan(trimmed).Body(0, len(trimmed))
	if braced && !m.grammar.Indented() && whole.Start == 1 {
		content = trimmed[whole.Start:whole.End]
	}
	if strings.TrimSpace(content) == strings.TrimSpace(m.Text[body.Start:body.End]) {
		return edit.Span{}
	}
	return edit.Span{Start: body.Start, End: body.End, Text: m.closed("\n" + m.fit(content, m.inner(body)))}
}

// insertInto replaces a body with the text present, and content after it.
func (m member) insertInto(body syntax.Span, present, content string) edit.Span {
	inner := m.inner(body)
	present = strings.TrimRight(present, " \t\n")
	fitted := m.fit(content, inner)
	separator := "\n"
	if present != "" && strings.Contains(fitted, "\n") {
		separator = "\n\n"
	}
	if present != "" && !strings.Contains(present, "\n") {
		present = "\n" + inner + strings.TrimSpace(present)
	}
	return edit.Span{Start: body.Start, End: body.End, Text: m.closed(present + separator + fitted)}
}

// fit reindents content and trims the blank lines around it. Lines inside strings are unchanged.
func (m member) fit(content, indent string) string {
	content = strings.TrimRight(content, " \t\n")
	content = content[strings.LastIndexByte(content[:len(content)-len(strings.TrimLeft(content, " \t\n"))], '\n')+1:]
	own := text.Indentation(content)
	scanned := m.grammar.Scan(content)
	// The first line alone may have lost its indentation. The last line then shows what it was.
	last := content[strings.LastIndexByte(content, '\n')+1:]
	if own == "" && text.Indentation(last) == indent && strings.HasPrefix(last, indent+"}") {
		return indent + content
	}
	var fitted strings.Builder
	given := indentStep(m.grammar.Mask(content), own)
	wanted := indentStep(m.grammar.Mask(m.Text), "")
	offset := 0
	for line := range strings.Lines(content) {
		isText := offset > 0 && contextAt(scanned, offset-1) == InStrings && !m.isDocString(content, scanned.Spans, offset)
		offset += len(line)
		if !isText && strings.TrimSpace(line) != "" {
			line = indent + withStep(strings.TrimPrefix(line, own), given, wanted)
		}
		fitted.WriteString(line)
	}
	return fitted.String()
}

// indentStep returns how much deeper than outer the first indented line of some code is, or "" if none is.
// Only a line that begins a block counts, since one that continues a statement may be aligned with anything.
func indentStep(code, outer string) string {
	opensBlock := false
	for line := range strings.Lines(code) {
		trimmed := strings.TrimSpace(line)
		if trimmed == "" {
			continue
		}
		if step, deeper := strings.CutPrefix(text.Indentation(line), outer); opensBlock && deeper && step != "" {
			return step
		}
		opensBlock = strings.HasSuffix(trimmed, "{") || strings.HasSuffix(trimmed, ":")
	}
	return ""
}

// withStep converts a line's indentation between tabs and spaces. What is less than a step aligns, and stays.
func withStep(line, given, wanted string) string {
	if given == "" || wanted == "" || given[0] == wanted[0] {
		return line
	}
	depth := 0
	for strings.HasPrefix(line, given) {
		line = line[len(given):]
		depth++
	}
	return strings.Repeat(wanted, depth) + line
}

// isDocString reports whether an offset lies in a string that is a statement by itself.
func (m member) isDocString(content string, spans []syntax.Span, offset int) bool {
	for _, span := range spans {
		if span.Start < offset && offset <= span.End {
			before := strings.TrimRight(content[:span.Start], " \t")
			return m.grammar.Indented() && (before == "" || strings.HasSuffix(before, ":\n"))
		}
	}
	return false
}
