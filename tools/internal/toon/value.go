package toon

import (
	"encoding/json"
	"slices"
)

// A value is an object, a []any, a string, a json.Number, a bool or nil.

// An object keeps its fields in the order of the JSON text.
type object []field

type field struct {
	key   string
	value any
}

func decode(decoder *json.Decoder) (any, error) {
	token, err := decoder.Token()
	if _, opens := token.(json.Delim); !opens {
		return token, err
	}
	fields := object{}
	items := []any{}
	for decoder.More() {
		var key json.Token
		if token == json.Delim('{') {
			key, err = decoder.Token()
			if err != nil {
				return nil, err
			}
		}
		value, err := decode(decoder)
		if err != nil {
			return nil, err
		}
		if name, named := key.(string); named {
			fields = append(fields, field{name, value})
		} else {
			items = append(items, value)
		}
	}
	if _, err = decoder.Token(); token == json.Delim('{') {
		return fields, err
	}
	return items, err
}

func (o object) get(key string) (any, bool) {
	i := slices.IndexFunc(o, func(f field) bool { return f.key == key })
	if i >= 0 {
		return o[i].value, true
	}
	return nil, false
}

func (o object) values() []any {
	values := make([]any, len(o))
	for i, f := range o {
		values[i] = f.value
	}
	return values
}

func isCompound(value any) bool {
	switch value.(type) {
	case object, []any:
		return true
	default:
		return false
	}
}

// A column of a table holds primitives, or else objects that have columns of their own.
type column struct {
	key   string
	inner []column
}

// columnsOf returns the columns that all the rows share, or nil if they make no table.
func columnsOf(rows []any) []column {
	first, _ := rows[0].(object)
	var columns []column
	for _, f := range first {
		cells := make([]any, len(rows))
		for i, row := range rows {
			fields, _ := row.(object)
			var found bool
			cells[i], found = fields.get(f.key)
			if !found || len(fields) != len(first) {
				return nil
			}
		}
		next := column{key: f.key}
		if slices.ContainsFunc(cells, isCompound) {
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
	fields, _ := row.(object)
	var cells []any
	for _, c := range columns {
		value, _ := fields.get(c.key)
		if c.inner == nil {
			cells = append(cells, value)
		} else {
			cells = append(cells, cellsOf(value, c.inner)...)
		}
	}
	return cells
}
