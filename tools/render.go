package tools

import (
	"bytes"
	"encoding/json"
	"strings"

	"sextant/tools/internal/plain"
	"sextant/tools/internal/toon"
)

// Formats names the forms in which a result can be written.
var Formats = []string{JSON, TOON, Text}

// The formats.
const (
	JSON = "json"
	TOON = "toon"
	Text = "text"
)

// renderAs writes a result. Text leaves out the fields that are known.
func renderAs(format string, value any, known map[string]string) (string, error) {
	if format != TOON && format != Text {
		return render(value)
	}
	compact, err := encode(value)
	if err != nil {
		return "", err
	}
	if format == Text {
		return plain.Encode(compact, known)
	}
	return toon.Encode(compact, toon.Options{})
}

// render writes a value as indented JSON with each list item on one line, which
// is easy to scan and costs far fewer tokens than full indentation.
func render(value any) (string, error) {
	compact, err := encode(value)
	if err != nil {
		return "", err
	}
	var out strings.Builder
	err = indent(&out, compact, "")
	return out.String(), err
}

// encode returns compact JSON that leaves <, > and & readable, as source is full of them.
func encode(value any) ([]byte, error) {
	var buffer bytes.Buffer
	encoder := json.NewEncoder(&buffer)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return nil, err
	}
	return bytes.TrimSuffix(buffer.Bytes(), []byte("\n")), nil
}

func indent(out *strings.Builder, compact []byte, margin string) error {
	isObject := compact[0] == '{'
	if !isObject && compact[0] != '[' || len(compact) == 2 {
		out.Write(compact)
		return nil
	}
	decoder := json.NewDecoder(bytes.NewReader(compact))
	if _, err := decoder.Token(); err != nil {
		return err
	}
	out.WriteByte(compact[0])
	for separator := "\n"; decoder.More(); separator = ",\n" {
		out.WriteString(separator + margin + "  ")
		if isObject {
			start := decoder.InputOffset()
			if _, err := decoder.Token(); err != nil {
				return err
			}
			out.Write(bytes.TrimPrefix(compact[start:decoder.InputOffset()], []byte(",")))
			out.WriteString(": ")
		}
		var member json.RawMessage
		if err := decoder.Decode(&member); err != nil {
			return err
		}
		if !isObject {
			out.Write(member)
		} else if err := indent(out, member, margin+"  "); err != nil {
			return err
		}
	}
	out.WriteString("\n" + margin)
	out.WriteByte(compact[len(compact)-1])
	return nil
}
