package testrun

import (
	"regexp"
	"strings"
	"unicode/utf16"

	"sextant/internal/lang"
	"sextant/internal/text"
)

// notCode matches comments, as far as one line shows them, and punctuation that does nothing by itself.
var notCode = regexp.MustCompile(`^\s*(?:/\*|\*\s|\*/|\*$).*|(?:^|\s)//.*|\belse\b|[\s{}()\[\];,]`)

func hasCode(units []uint16) bool {
	return notCode.ReplaceAllString(string(utf16.Decode(units)), "") != ""
}

// linesOfBlocks reads a report of c8, whose branches are V8's blocks. To c8 every line is a statement, which has run
// unless a block that has not spans it to the last comment.
func (f istanbulFile) linesOfBlocks(path string) (map[int]lang.LineCoverage, error) {
	document, err := text.ReadFile(path, "")
	if err != nil {
		return nil, err
	}
	// Of each line, ran loses what is in the blocks that have not run, and missed gets that.
	var ran, missed [][]uint16
	for line := range strings.Lines(document.Text) {
		ran = append(ran, utf16.Encode([]rune(line)))
		missed = append(missed, nil)
	}
	miss := func(block istanbulRange) {
		for n := max(block.Start.Line, 1); n <= min(block.End.Line, len(ran)); n++ {
			for column, unit := range ran[n-1] {
				if (n > block.Start.Line || column >= block.Start.Column) && (n < block.End.Line || column < block.End.Column) {
					missed[n-1] = append(missed[n-1], unit)
					ran[n-1][column] = ' '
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
