package lang

import "strings"

// BodyOf returns what is inside the block of a declaration, whose name and end are at those offsets of a source.
func (l *Language) BodyOf(source string, name, end int) (Span, bool) {
	masked, depth := l.Lexis.Mask(source), 0
	if l.Indented {
		for i := name; i < end; i++ {
			switch masked[i] {
			case '(', '[', '{':
				depth++
			case ')', ']', '}':
				depth--
			case '=', ':':
				if depth > 0 {
					continue
				}
				// A colon just after the name, with a type and a value, declares a variable.
				rest, _, _ := strings.Cut(masked[i+1:end], "\n")
				if strings.TrimSpace(rest) == "" {
					return Span{Start: i + 1 + len(rest), End: end}, masked[i] == ':'
				}
				header := strings.Fields(masked[strings.LastIndexByte(masked[:name], '\n')+1 : name])
				return Span{Start: i + 1, End: end}, masked[i] == ':' && len(header) > 0
			}
		}
		return Span{}, false
	}
	last := len(strings.TrimRight(masked[:end], " \t\r\n;,")) - 1
	for i := last; i >= name && masked[last] == '}'; i-- {
		switch masked[i] {
		case '}':
			depth++
		case '{':
			depth--
			if depth == 0 {
				return Span{Start: i + 1, End: last}, true
			}
		}
	}
	return Span{}, false
}
