package toon

import (
	"slices"

	"sextant/tools/internal/ordered"
)

// A column of a table holds primitives, or else objects that have columns of their own.
type column struct {
	key   string
	inner []column
}

// columnsOf returns the columns that all the rows share, or nil if they make no table.
func columnsOf(rows []any) []column {
	first, _ := rows[0].(ordered.Object)
	var columns []column
	for _, f := range first {
		cells := make([]any, len(rows))
		for i, row := range rows {
			fields, _ := row.(ordered.Object)
			var found bool
			cells[i], found = fields.Get(f.Key)
			if !found || len(fields) != len(first) {
				return nil
			}
		}
		next := column{key: f.Key}
		if slices.ContainsFunc(cells, ordered.IsCompound) {
			next.inner = columnsOf(cells)
			if next.inner == nil {
				return nil
			}
		}
		columns = append(columns, next)
	}
	return columns
}

// cellsOf returns the primitives of a row in the order of the columns.
func cellsOf(row any, columns []column) []any {
	fields, _ := row.(ordered.Object)
	var cells []any
	for _, c := range columns {
		value, _ := fields.Get(c.key)
		if c.inner == nil {
			cells = append(cells, value)
		} else {
			cells = append(cells, cellsOf(value, c.inner)...)
		}
	}
	return cells
}
