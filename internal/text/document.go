// Package text decodes source files and converts between the ways in which
// programs count positions and spell paths. No other package does either.
package text

import (
	"sort"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// Position is a place in a document as users count it: lines and columns start
// at 1, and a column is one character.
type Position struct{ Line, Column int }

// Compare orders positions as they occur in a document.
func (p Position) Compare(other Position) int {
	if p.Line != other.Line {
		return p.Line - other.Line
	}
	return p.Column - other.Column
}

// Range runs from Start up to, but not including, End.
type Range struct{ Start, End Position }

// Contains reports whether p lies in r.
func (r Range) Contains(p Position) bool {
	return r.Start.Compare(p) <= 0 && p.Compare(r.End) < 0
}

// Unit is what an engine counts within a line.
type Unit int

// The units of LSP.
const (
	UTF16 Unit = iota
	UTF8
)

func (u Unit) width(r rune) int {
	if u == UTF8 {
		return utf8.RuneLen(r)
	}
	return utf16.RuneLen(r)
}

// Document is decoded text with an index of its lines. It never changes.
type Document struct {
	// Text is UTF-8 without a byte order mark. Line ends are as in the file.
	Text string
	// BOM tells whether the file began with a byte order mark.
	BOM bool
	// UTF16 tells whether that mark was one of UTF-16, which some compilers reject.
	UTF16 bool

	lineStarts  []int // Byte offsets in Text.
	utf16Starts []int // The same places in UTF-16 units.
}

// NewDocument indexes content, which is UTF-8.
func NewDocument(content string) *Document {
	content, marked := strings.CutPrefix(content, "\uFEFF")
	d := &Document{Text: content, BOM: marked, lineStarts: []int{0}, utf16Starts: []int{0}}
	// Compilers disagree about a stray CR, so it ends lines only in a file that
	// has no other line ends.
	terminator := '\n'
	if !strings.Contains(content, "\n") {
		terminator = '\r'
	}
	units := 0
	for offset, r := range content {
		if r < utf8.RuneSelf {
			units++
		} else {
			units += UTF16.width(r)
		}
		if r == terminator {
			d.lineStarts = append(d.lineStarts, offset+1)
			d.utf16Starts = append(d.utf16Starts, units)
		}
	}
	return d
}

// LineCount returns the number of lines. A final line end starts no new line.
func (d *Document) LineCount() int {
	count := len(d.lineStarts)
	if count > 1 && d.lineStarts[count-1] == len(d.Text) {
		count--
	}
	return count
}

// Line returns a line without its end, or "" if there is no such line.
func (d *Document) Line(number int) string { return d.Lines(number, number) }

// Lines returns the lines from first to last, without the end of the last.
func (d *Document) Lines(first, last int) string {
	first = max(first, 1)
	if first > len(d.lineStarts) || last < first {
		return ""
	}
	end := len(d.Text)
	if last < len(d.lineStarts) {
		end = d.lineStarts[last]
	}
	return strings.TrimSuffix(strings.TrimSuffix(d.Text[d.lineStarts[first-1]:end], "\n"), "\r")
}

// Slice returns the text in r.
func (d *Document) Slice(r Range) string {
	start := d.ByteOffset(r.Start)
	return d.Text[start:max(start, d.ByteOffset(r.End))]
}

// AtByte returns the position of a byte offset in Text.
func (d *Document) AtByte(offset int) Position {
	offset = min(max(offset, 0), len(d.Text))
	line := sort.SearchInts(d.lineStarts, offset+1)
	return Position{line, utf8.RuneCountInString(d.Text[d.lineStarts[line-1]:offset]) + 1}
}

// ByteOffset returns the offset of p in Text. A column past the end of its line
// means the end of the line.
func (d *Document) ByteOffset(p Position) int {
	if p.Line > len(d.lineStarts) {
		return len(d.Text)
	}
	return d.lineStarts[max(p.Line, 1)-1] + d.unitsBefore(p, UTF8)
}

// AtUTF16 returns the position of an offset that counts UTF-16 units in Text.
func (d *Document) AtUTF16(offset int) Position {
	offset = max(offset, 0)
	line := sort.SearchInts(d.utf16Starts, offset+1)
	return d.inLine(line, offset-d.utf16Starts[line-1], UTF16)
}

// UTF16Offset is the inverse of AtUTF16.
func (d *Document) UTF16Offset(p Position) int {
	p.Line = min(max(p.Line, 1), len(d.lineStarts))
	return d.utf16Starts[p.Line-1] + d.unitsBefore(p, UTF16)
}

// FromProtocol converts a zero-based LSP position. Servers that read a file
// themselves count its byte order mark as a character.
func (d *Document) FromProtocol(line, character int, unit Unit) Position {
	if line == 0 && d.BOM {
		character -= unit.width('\uFEFF')
	}
	return d.inLine(line+1, character, unit)
}

// ToProtocol is the inverse of FromProtocol.
func (d *Document) ToProtocol(p Position, unit Unit) (line, character int) {
	character = d.unitsBefore(p, unit)
	if p.Line == 1 && d.BOM {
		character += unit.width('\uFEFF')
	}
	return p.Line - 1, character
}

func (d *Document) inLine(line, units int, unit Unit) Position {
	column := 1
	for _, r := range d.Line(line) {
		units -= unit.width(r)
		if units < 0 {
			break
		}
		column++
	}
	return Position{line, column}
}

func (d *Document) unitsBefore(p Position, unit Unit) int {
	units, column := 0, 1
	for _, r := range d.Line(p.Line) {
		if column >= p.Column {
			break
		}
		units += unit.width(r)
		column++
	}
	return units
}

// Indentation returns the blanks with which a line begins.
func Indentation(line string) string { return line[:len(line)-len(strings.TrimLeft(line, " \t"))] }
