package text

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

func inWord(r rune) bool {
	return r == '_' || r == '$' || unicode.IsLetter(r) || unicode.IsDigit(r)
}

// Words returns the identifiers and numbers in content.
func Words(content string) []string {
	return strings.FieldsFunc(content, func(r rune) bool { return !inWord(r) })
}

// WordOffsets returns the byte offsets at which word stands in content as a
// whole identifier.
func WordOffsets(content, word string) []int { return offsetsBetween(content, word, inWord) }

// GrepOffsets is WordOffsets with a dollar sign as a boundary, as it is for grep -w and in templates.
func GrepOffsets(content, word string) []int {
	return offsetsBetween(content, word, func(r rune) bool { return r != '$' && inWord(r) })
}

func offsetsBetween(content, word string, inWord func(rune) bool) []int {
	var offsets []int
	for from := 0; word != ""; {
		found := strings.Index(content[from:], word)
		if found < 0 {
			break
		}
		start := from + found
		from = start + len(word)
		before, _ := utf8.DecodeLastRuneInString(content[:start])
		after, _ := utf8.DecodeRuneInString(content[from:])
		if !inWord(before) && !inWord(after) {
			offsets = append(offsets, start)
		}
	}
	return offsets
}

// FindWord returns the positions of word on a line.
func (d *Document) FindWord(line int, word string) []Position {
	var positions []Position
	for _, offset := range WordOffsets(d.Line(line), word) {
		positions = append(positions, d.AtByte(d.lineStarts[line-1]+offset))
	}
	return positions
}

// WordAt returns the identifier that holds p or ends at it, and where it starts.
// It is "" if there is none.
func (d *Document) WordAt(p Position) (string, Position) {
	offset := d.ByteOffset(p)
	start := len(strings.TrimRightFunc(d.Text[:offset], inWord))
	end := len(d.Text) - len(strings.TrimLeftFunc(d.Text[offset:], inWord))
	return d.Text[start:end], d.AtByte(start)
}

// Excerpt returns the line of p without its indentation. Of a long line it keeps
// the part around p, so that generated code cannot flood an answer.
func (d *Document) Excerpt(p Position) string {
	const width = 200
	line := d.Line(p.Line)
	if trimmed := strings.TrimSpace(line); utf8.RuneCountInString(trimmed) <= width {
		return strings.Clone(trimmed)
	}
	characters := []rune(line)
	start := max(min(p.Column-1-width/2, len(characters)-width), 0)
	excerpt := strings.TrimSpace(string(characters[start : start+width]))
	if start > 0 {
		excerpt = "…" + excerpt
	}
	if start+width < len(characters) {
		excerpt += "…"
	}
	return excerpt
}

// ExcerptAt is Excerpt for a byte offset. Its cost does not grow with the line, which may be a whole minified file.
func (d *Document) ExcerptAt(offset int) string {
	const reach = 1000 // More bytes than an excerpt can have on either side.
	before := d.Text[max(offset-reach, 0):offset]
	before = strings.ToValidUTF8(before[strings.LastIndexByte(before, '\n')+1:], "")
	after, _, _ := strings.Cut(d.Text[offset:min(offset+reach, len(d.Text))], "\n")
	line := NewDocument(before + strings.ToValidUTF8(after, ""))
	return line.Excerpt(line.AtByte(len(before)))
}

// PositionsOf is AtByte for ascending offsets. It reads each line once.
func (d *Document) PositionsOf(offsets []int) []Position {
	positions := make([]Position, len(offsets))
	for i, offset := range offsets {
		if i == 0 || strings.Contains(d.Text[offsets[i-1]:offset], "\n") {
			positions[i] = d.AtByte(offset)
			continue
		}
		positions[i] = positions[i-1]
		positions[i].Column += utf8.RuneCountInString(d.Text[offsets[i-1]:offset])
	}
	return positions
}

// Cut shortens content to a number of characters, and marks the cut.
func Cut(content string, characters int) string {
	for offset := range content {
		characters--
		if characters < 0 {
			return content[:offset] + "…"
		}
	}
	return content
}

// Count gives a number with its noun.
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}

// LinesWith returns, in order, the lines on which one of the words stands as a whole identifier.
func (d *Document) LinesWith(words ...string) []int {
	var lines []int
	for _, word := range words {
		for _, offset := range WordOffsets(d.Text, word) {
			next, _ := slices.BinarySearch(d.lineStarts, offset+1)
			lines = append(lines, next)
		}
	}
	slices.Sort(lines)
	return slices.Compact(lines)
}

// WordsAround returns the start and the end of each identifier in content that contains part.
func WordsAround(content, part string) [][2]int {
	var words [][2]int
	for from := 0; part != ""; {
		found := strings.Index(content[from:], part)
		if found < 0 {
			break
		}
		start := len(strings.TrimRightFunc(content[:from+found], inWord))
		from = len(content) - len(strings.TrimLeftFunc(content[from+found+len(part):], inWord))
		words = append(words, [2]int{start, from})
	}
	return words
}

var bracketPadding = strings.NewReplacer("( ", "(", ", )", ")", " )", ")")

// OneLine joins the lines of a piece of code, as it would be written if it were short.
func OneLine(code string) string {
	return bracketPadding.Replace(strings.Join(strings.Fields(code), " "))
}
