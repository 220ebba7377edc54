package syntax

import "strings"

// MayHaveAnnotations reports whether a source is worth scanning for them.
func (g *Grammar) MayHaveAnnotations(source string) bool {
	return g != nil && g.annotation != "" && strings.Contains(source, g.annotation)
}

// Annotations returns the annotations, decorators or attributes between the start of a declaration and its name.
func (f *File) Annotations(start, name int) []Span {
	if f.grammar == nil || f.grammar.annotation == "" {
		return nil
	}
	var spans []Span
	header := f.Masked[:name]
	for start < name {
		at := strings.Index(header[start:], f.grammar.annotation)
		if at < 0 {
			break
		}
		at += start
		start = min(f.annotationEnd(header, at), name)
		if header[at:start] != "@interface" {
			spans = append(spans, Span{Start: at, End: start})
		}
	}
	return spans
}

func (f *File) annotationEnd(header string, start int) int {
	inside := start + len(f.grammar.annotation)
	switch {
	case f.grammar.indented:
		return len(strings.TrimRight(header[:Until(header, inside, "\n")], " \t\r"))
	case strings.HasSuffix(f.grammar.annotation, "["):
		return Until(header, inside, "") + 1
	}
	end := inside
	if word := dottedName.FindStringIndex(header[inside:]); word != nil && word[0] == 0 {
		end += word[1]
	}
	if arguments := strings.TrimLeft(header[end:], " "); strings.HasPrefix(arguments, "(") {
		return Until(header, len(header)-len(arguments)+1, "") + 1
	}
	return end
}
