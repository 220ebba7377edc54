package text

import (
	"cmp"
	"strconv"
)

// ParsePosition reads a line and a column as a tool prints them. Each is all digits, or "" for 1.
func ParsePosition(line, column string) (at Position) {
	at.Line, _ = strconv.Atoi(cmp.Or(line, "1"))
	at.Column, _ = strconv.Atoi(cmp.Or(column, "1"))
	return at
}
