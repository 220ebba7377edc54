package syntax

import (
	"regexp"
	"slices"
	"strings"
)

// stringAt scans a string in one of the quotes, whose prefix begins at start.
func (s *scanner) stringAt(start int, quotes []quote) bool {
	at := slices.IndexFunc(quotes, func(q quote) bool { return s.hasPrefix(q.open) })
	if at < 0 {
		return false
	}
	before := s.checkpoint()
	s.skip(len(quotes[at].open))
	s.inStrings++
	closed := s.withinBudget() && s.stringBody(start, quotes[at])
	s.inStrings--
	if !closed {
		s.restore(before)
		// C allows a lone apostrophe in the prose that #if 0 leaves out.
		if !s.preprocessor || !s.hasPrefix("'") {
			s.fail("string", start)
		}
		return false
	}
	if s.inStrings == 0 {
		s.spans = append(s.spans, Span{start, s.at, String})
	}
	s.afterOperand = true
	return true
}

// stringBody records the literal parts of a string, the first of which begins at part.
func (s *scanner) stringBody(part int, q quote) bool {
	// fields counts the f-string's replacement fields whose format specification is being read.
	fields := 0
	for s.at < len(s.source) {
		switch {
		case s.hasPrefix(q.close):
			s.skip(len(q.close))
			s.literalSpans = append(s.literalSpans, Span{part, s.at, String})
			return true
		case s.atLineEnd() && !q.multiline && fields == 0:
			return false
		case s.hasPrefix(`\`) && !q.raw:
			s.skipEscape(q)
		case fields > 0 && s.hasPrefix("}"):
			s.at++
			fields--
		case q.formatted && fields == 0 && s.hasPrefix("{{"):
			s.skip(2)
		case q.interpolation != "" && s.hasPrefix(q.interpolation):
			s.skip(strings.IndexByte(q.interpolation, '{') + 1)
			s.literalSpans = append(s.literalSpans, Span{part, s.at, String})
			s.interpolates = true
			stops := "}"
			if q.formatted {
				stops = "}:"
			}
			if !s.embedded(stops) {
				return false
			}
			if s.hasPrefix(":") {
				fields++
			}
			part = s.at
			s.at++
		default:
			s.at++
		}
	}
	return false
}

func (s *scanner) skipEscape(q quote) {
	switch {
	case s.skipContinuation():
	case q.formatted && (s.hasPrefix(`\{`) || s.hasPrefix(`\}`)):
		s.at++ // A backslash does not escape a brace.
	case q.formatted && namedCharacter.MatchString(s.rest()):
		s.skip(len(namedCharacter.FindString(s.rest())))
	default:
		s.skip(2)
	}
}

var (
	namedCharacter = regexp.MustCompile(`^\\N\{[A-Z][A-Z\d -]*\}`)
	shortCharacter = regexp.MustCompile(`^'(?:[^'\\\n]|\\[^\n][^'\n]{0,8})'`)
	cRawOpener     = regexp.MustCompile(`^"([^\s()\\]{0,16})\(`)
)

// character scans a character literal, and leaves alone the apostrophe of a lifetime or a label.
func (s *scanner) character(start int) bool {
	if !s.hasPrefix("'") {
		return false
	}
	literal := shortCharacter.FindString(s.rest())
	if literal == "" {
		return false
	}
	s.skip(len(literal))
	s.emit(start, String)
	return true
}

func (s *scanner) pythonString(prefix string) bool {
	if !s.hasPrefix(`"`) && !s.hasPrefix("'") {
		return false
	}
	letters := strings.ToLower(prefix)
	if !slices.Contains([]string{"r", "u", "b", "br", "rb", "f", "fr", "rf", "t", "tr", "rt"}, letters) {
		return false
	}
	// Even in a raw string, a backslash keeps the next quotation mark from ending it.
	quotes := slices.Clone(s.quotes)
	for i := range quotes {
		if strings.ContainsAny(letters, "ft") {
			quotes[i].interpolation = "{"
			quotes[i].formatted = true
		}
	}
	return s.stringAt(s.at-len(prefix), quotes)
}

func (s *scanner) rustString(prefix string) bool {
	start := s.at - len(prefix)
	switch prefix {
	case "b", "c":
		return s.stringAt(start, s.quotes) || s.character(start)
	case "r", "br", "cr":
		hashes := s.rest()[:len(s.rest())-len(strings.TrimLeft(s.rest(), "#"))]
		return s.stringAt(start, []quote{{open: hashes + `"`, close: `"` + hashes, multiline: true, raw: true}})
	}
	return false
}

func (s *scanner) cString(prefix string) bool {
	start := s.at - len(prefix)
	encoding, raw := strings.CutSuffix(prefix, "R")
	if !slices.Contains([]string{"", "u8", "u", "U", "L"}, encoding) {
		return false
	}
	if !raw {
		return s.stringAt(start, s.quotes)
	}
	opener := cRawOpener.FindStringSubmatch(s.rest())
	return opener != nil && s.stringAt(start, []quote{{open: opener[0], close: ")" + opener[1] + `"`, multiline: true, raw: true}})
}
