package prefs

import (
	"bytes"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
)

// style is how an editor stored the text, so that a save can do the same.
type style struct {
	encoding encoding.Encoding
	lineEnd  string
}

// decodeText returns the file's text as UTF-8 with \n line ends.
func decodeText(data []byte) ([]byte, style, *parseError) {
	found := style{encoding: detectEncoding(data), lineEnd: "\n"}
	if found.encoding == unicode.UTF8 || found.encoding == unicode.UTF8BOM {
		// Guessing a legacy code page could turn a trusted folder into another.
		if offset := firstInvalidByte(data); offset >= 0 {
			return nil, found, mistakeAt(data, offset, "the text is not UTF-8; save the file as UTF-8")
		}
	}
	text, err := found.encoding.NewDecoder().Bytes(data)
	if err != nil {
		return nil, found, &parseError{line: 1, cause: "the text cannot be decoded; save the file as UTF-8"}
	}
	for _, lineEnd := range []string{"\r\n", "\r"} {
		if bytes.Contains(text, []byte(lineEnd)) {
			text = bytes.ReplaceAll(text, []byte(lineEnd), []byte("\n"))
			if found.lineEnd == "\n" {
				found.lineEnd = lineEnd
			}
		}
	}
	return text, found, nil
}

func (s style) encode(text []byte) ([]byte, error) {
	return s.encoding.NewEncoder().Bytes(bytes.ReplaceAll(text, []byte("\n"), []byte(s.lineEnd)))
}

// detectEncoding knows UTF-16 because Windows PowerShell and Notepad write it.
// Without a byte order mark it shows in the first character, which is ASCII.
func detectEncoding(data []byte) encoding.Encoding {
	switch {
	case bytes.HasPrefix(data, []byte{0xEF, 0xBB, 0xBF}):
		return unicode.UTF8BOM
	case bytes.HasPrefix(data, []byte{0xFF, 0xFE}):
		return unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)
	case bytes.HasPrefix(data, []byte{0xFE, 0xFF}):
		return unicode.UTF16(unicode.BigEndian, unicode.UseBOM)
	case len(data) >= 2 && data[0] != 0 && data[1] == 0:
		return unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	case len(data) >= 2 && data[0] == 0 && data[1] != 0:
		return unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
	}
	return unicode.UTF8
}

func firstInvalidByte(data []byte) int {
	for offset := 0; offset < len(data); {
		character, size := utf8.DecodeRune(data[offset:])
		if character == utf8.RuneError && size == 1 {
			return offset
		}
		offset += size
	}
	return -1
}
