package text

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/ianaindex"
	"golang.org/x/text/encoding/unicode"

	"sextant/internal/fault"
)

// MaxFileSize is the size of the largest source file that is read.
const MaxFileSize = 8 << 20

// ReadFile reads and decodes a source file. See Decode for charset.
func ReadFile(path, charset string) (*Document, error) {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, fault.New(fault.NotFound, "%s does not exist", path).
			WithHint("Check the path; use search_symbols to find a file by a symbol it declares.")
	case err != nil:
		return nil, unreadable(err)
	case !info.Mode().IsRegular():
		return nil, fault.New(fault.InvalidArgument, "%s is not a file", path).WithHint("Name a source file.")
	case info.Size() > MaxFileSize:
		return nil, fault.New(fault.Unsupported, "%s is over the limit of 8 MiB for a source file", path).
			WithHint("Read it with another tool.")
	}
	raw, err := os.ReadFile(path)
	if err != nil {
		return nil, unreadable(err)
	}
	return Decode(raw, charset), nil
}

func unreadable(err error) error {
	return fault.New(fault.InvalidArgument, "cannot read the file: %v", err).WithHint("Check its path and permissions.")
}

// Decode turns a file's bytes into a document. A byte order mark decides the
// encoding, then charset, which is what the project declares and may be empty, then a coding line.
// The default is UTF-8, with bytes that are invalid there read as Windows-1252.
func Decode(raw []byte, charset string) *Document {
	if declared := encodingOf(raw, charset); declared != nil {
		if decoded, err := declared.NewDecoder().Bytes(raw); err == nil {
			document := NewDocument(string(decoded))
			document.UTF16 = document.BOM && raw[0] >= 0xFE
			return document
		}
	}
	return NewDocument(repair(raw))
}

// encodingOf returns nil for UTF-8.
func encodingOf(raw []byte, charset string) encoding.Encoding {
	var declared encoding.Encoding
	switch {
	case bytes.HasPrefix(raw, []byte("\xEF\xBB\xBF")):
	case bytes.HasPrefix(raw, []byte("\xFF\xFE")):
		declared = unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	case bytes.HasPrefix(raw, []byte("\xFE\xFF")):
		declared = unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
	case charset != "":
		declared = encodingNamed(charset)
	default:
		declared = codecNamed(codingOf(raw))
	}
	if declared == unicode.UTF8 {
		return nil
	}
	return declared
}

func encodingNamed(name string) encoding.Encoding {
	named, _ := ianaindex.IANA.Encoding(name)
	if named == nil {
		named, _ = htmlindex.Get(name) // It knows aliases such as Cp1252.
	}
	return named
}

// repair makes raw valid UTF-8. Each broken sequence becomes one character, as
// in other UTF-8 decoders, so that an engine's offsets still hold.
func repair(raw []byte) string {
	if utf8.Valid(raw) {
		return string(raw)
	}
	var out strings.Builder
	for len(raw) > 0 {
		r, size := firstCharacter(raw)
		out.WriteRune(r)
		raw = raw[size:]
	}
	return out.String()
}

func firstCharacter(raw []byte) (rune, int) {
	r, size := utf8.DecodeRune(raw)
	if r == utf8.RuneError && size == 1 {
		for size < len(raw) && !utf8.FullRune(raw[:size+1]) {
			size++
		}
		if size == 1 {
			r = charmap.Windows1252.DecodeByte(raw[0])
		}
	}
	return r, size
}

// BeginsAsBinary looks for a NUL in the first bytes, as git does, but after decoding them.
func BeginsAsBinary(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false // The full read will report the error.
	}
	defer func() { _ = file.Close() }()
	head, _ := io.ReadAll(io.LimitReader(file, 8000))
	return bytes.IndexByte(head, 0) >= 0 && strings.ContainsRune(Decode(head, "").Text, 0)
}
