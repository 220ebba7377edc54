// Package ordered decodes JSON into values whose objects keep the order of their fields.
//
// A value is an Object, a []any, a string, a json.Number, a bool or nil.
package ordered

import (
	"bytes"
	"encoding/json"
	"slices"
)

// Object has its fields in the order of the JSON text.
type Object []Field

// Field is a member of an object.
type Field struct {
	Key   string
	Value any
}

// Decode returns the value of a JSON text.
func Decode(source []byte) (any, error) {
	decoder := json.NewDecoder(bytes.NewReader(source))
	decoder.UseNumber()
	return decode(decoder)
}

func decode(decoder *json.Decoder) (any, error) {
	token, err := decoder.Token()
	if _, opens := token.(json.Delim); !opens {
		return token, err
	}
	fields := Object{}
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
			fields = append(fields, Field{name, value})
		} else {
			items = append(items, value)
		}
	}
	if _, err = decoder.Token(); token == json.Delim('{') {
		return fields, err
	}
	return items, err
}

// Get returns the value of a field, and whether there is one.
func (o Object) Get(key string) (any, bool) {
	i := slices.IndexFunc(o, func(f Field) bool { return f.Key == key })
	if i >= 0 {
		return o[i].Value, true
	}
	return nil, false
}

// Values returns the values of the fields.
func (o Object) Values() []any {
	values := make([]any, len(o))
	for i, f := range o {
		values[i] = f.Value
	}
	return values
}

// IsCompound reports whether a value is an object or a list.
func IsCompound(value any) bool {
	switch value.(type) {
	case Object, []any:
		return true
	default:
		return false
	}
}
