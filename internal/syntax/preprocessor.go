package syntax

import (
	"regexp"
	"slices"
)

var directiveHead = regexp.MustCompile(`^#[ \t]*(\w*)(?:[ \t]*<[^>\n]*>)?`)

// directive scans a line of C's preprocessor. Its brackets and quotes need not be matched,
// and those in the branches of an #if are alternatives.
func (s *scanner) directive() {
	head := directiveHead.FindStringSubmatch(s.rest())
	s.skip(len(head[0]))
	last := len(s.branches) - 1
	switch head[1] {
	case "if", "ifdef", "ifndef":
		if len(s.brackets) < maxNesting {
			s.branches = append(s.branches, slices.Clone(s.brackets))
		}
	case "else", "elif", "elifdef", "elifndef":
		if last >= 0 {
			s.brackets = slices.Clone(s.branches[last])
		}
	case "endif":
		s.branches = s.branches[:max(last, 0)]
	}
	brackets, unclosed := s.brackets, s.unclosed
	s.brackets = nil
	for s.at < len(s.source) && !s.atLineEnd() {
		if s.hasPrefix("#") {
			s.at++
		} else if !s.skipContinuation() {
			s.token()
		}
	}
	s.brackets = brackets
	if s.unclosed != "comment" {
		s.unclosed = unclosed
	}
}
