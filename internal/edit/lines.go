package edit

import (
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff/lcs"
)

// WithLineEndsOf gives content the line ends of old. Where those are mixed, a line keeps
// the end of the line that it replaces, and a new one gets the commoner.
func WithLineEndsOf(old, content string) string {
	crlf := strings.Count(old, "\r\n")
	all := strings.Count(old, "\n")
	if all == 0 && !strings.Contains(old, "\r") {
		return content
	}
	usual := "\n"
	if all == 0 {
		usual = "\r"
	} else if 2*crlf > all {
		usual = "\r\n"
	}
	content = strings.ReplaceAll(content, "\r\n", "\n")
	if crlf == 0 || crlf == all {
		return strings.ReplaceAll(content, "\n", usual)
	}
	original := slices.Collect(strings.Lines(old))
	before := slices.Collect(strings.Lines(strings.ReplaceAll(old, "\r\n", "\n")))
	after := slices.Collect(strings.Lines(content))
	var out strings.Builder
	kept := 0
	for _, diff := range lcs.DiffLines(before, after) {
		out.WriteString(strings.Join(original[kept:diff.Start], ""))
		kept = diff.End
		for i, line := range after[diff.ReplStart:diff.ReplEnd] {
			end := usual
			if replaced := diff.Start + i; replaced < diff.End && strings.HasSuffix(original[replaced], "\n") {
				end = original[replaced][len(before[replaced])-1:]
			}
			out.WriteString(strings.Replace(line, "\n", end, 1))
		}
	}
	return out.String() + strings.Join(original[kept:], "")
}
