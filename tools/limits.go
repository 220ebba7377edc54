package tools

import (
	"fmt"
	"reflect"
	"strconv"

	"sextant/internal/fault"
)

// Paths, globs and names are limited, since looking one up costs more than its length, and cannot be cancelled.
const (
	defaultMaxBytes = 4096
	maxListItems    = 10_000
	maxListBytes    = 1 << 20
)

// maxBytesOf returns a field's maximum string length, or 0 for no limit. Only built-in tools have limits. The
// maxBytes tag overrides the default with a number, or with "none" for content such as code.
func maxBytesOf(arguments reflect.Type, field reflect.StructField) int {
	tag := field.Tag.Get("maxBytes")
	if arguments.PkgPath() != reflect.TypeFor[Tool]().PkgPath() || tag == "none" {
		return 0
	}
	if tag == "" {
		return defaultMaxBytes
	}
	limit, err := strconv.Atoi(tag)
	if err != nil {
		panic(fmt.Sprintf("tools: argument %s has the malformed maxBytes %q", jsonName(field), tag))
	}
	return limit
}

// checkSize refuses a converted value that is over the parameter's limit.
func (p parameter) checkSize(value any) error {
	if p.maxBytes == 0 {
		return nil
	}
	switch value := value.(type) {
	case string:
		if len(value) > p.maxBytes {
			return p.tooLarge(p.name, len(value), "bytes", p.maxBytes)
		}
	case []string:
		if len(value) > maxListItems {
			return p.tooLarge(p.name, len(value), "items", maxListItems)
		}
		total := 0
		for i, item := range value {
			if len(item) > p.maxBytes {
				return p.tooLarge(fmt.Sprintf("item %d of %s", i+1, p.name), len(item), "bytes", p.maxBytes)
			}
			total += len(item)
		}
		if total > maxListBytes {
			return p.tooLarge(p.name, total, "bytes", maxListBytes)
		}
	}
	return nil
}

func (p parameter) tooLarge(what string, size int, unit string, limit int) error {
	return fault.New(fault.InvalidArgument, "%s has %d %s, and the limit is %d", what, size, unit, limit).
		WithHint("Pass a shorter value. %s: %s", p.name, p.doc)
}
