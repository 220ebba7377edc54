package testrun

import (
	"regexp"
	"strings"

	"sextant/internal/lang"
	"sextant/internal/text"
)

// notCode matches comments, as far as one line shows them, and punctuation that does nothing by itself.
var notCode = regexp.MustCompile(`^\s*(?:/\*|\*\s|\*/|\*$).*|(?:^|\s)//.*|\belse\b|[\s{}()\[\];,]`)

func hasCode(line []rune) bool { return notCode.ReplaceAllString(string(line), "") != "" }

// linesOfBlocks reads a report of c8, whose branches are V8's blocks. To c8 every line is a statement, which has run
// unless a block that has not spans it to the last comment.
func (f istanbulFile) linesOfBlocks(path string) (map[int]lang.LineCoverage, error) {
	document, err := text.ReadFile(path, "")
	if err != nil {
		return nil, err
	}
	// Of each line, ran loses what is in the blocks that have not run, and missed gets that.
	var ran, missed [][]rune
	for line := range strings.Lines(document.Text) {
		ran = append(ran, []rune(line))
		missed = append(missed, nil)
	}
	miss := func(block istanbulRange) {
		start := document.FromProtocol(block.Start.Line-1, block.Start.Column, text.UTF16)
		end := document.FromProtocol(block.End.Line-1, block.End.Column, text.UTF16)
		for n := start.Line; n <= min(end.Line, len(ran)); n++ {
			for i, character := range ran[n-1] {
				if at := (text.Position{Line: n, Column: i + 1}); at.Compare(start) >= 0 && at.Compare(end) < 0 {
					missed[n-1] = append(missed[n-1], character)
					ran[n-1][i] = ' '
				}
			}
		}
	}
	for id, statement := range f.StatementMap {
		if f.S[id] == 0 {
			miss(statement)
		}
	}
	for id, branch := range f.BranchMap {
		if len(f.B[id]) == 1 && f.B[id][0] == 0 {
			miss(branch.Loc)
		}
	}
	lines := map[int]lang.LineCoverage{}
	for i := range ran {
		if line := (lang.LineCoverage{Hit: hasCode(ran[i]), Missed: hasCode(missed[i])}); line.Hit || line.Missed {
			lines[i+1] = line
		}
	}
	return lines, nil
}
