package text

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"unicode/utf8"

	"github.com/aymanbagabas/go-udiff/lcs"
	"golang.org/x/text/encoding/charmap"
)

// Encode is the inverse of Decode: it returns content in the encoding of the file
// whose bytes are raw, with that file's byte order mark. It fails rather than lose a character.
func Encode(content string, raw []byte, charset string) ([]byte, error) {
	old := Decode(raw, charset)
	mark := ""
	if old.BOM {
		mark = "\uFEFF"
	}
	declared := encodingOf(raw, charset)
	if declared == nil {
		if utf8.Valid(raw) {
			return []byte(mark + content), nil
		}
		return splice(raw, []rune(mark+old.Text), []rune(mark+content))
	}
	name := cmp.Or(charset, codingOf(raw), "UTF-16")
	if again, err := declared.NewEncoder().String(mark + old.Text); err != nil || again != string(raw) {
		return nil, fmt.Errorf("it is not valid %s, so writing it would change other bytes", name)
	}
	encoded, err := declared.NewEncoder().String(mark + content)
	if err == nil {
		return []byte(encoded), nil
	}
	for _, r := range content {
		if _, err := declared.NewEncoder().String(string(r)); err != nil {
			return nil, fmt.Errorf("its encoding, %s, cannot represent %q", name, r)
		}
	}
	return nil, err
}

// splice keeps the bytes of each character that stays, in a file that is not all UTF-8.
// New text is Windows-1252, unless the file has UTF-8 beyond ASCII too.
func splice(raw []byte, old, next []rune) ([]byte, error) {
	starts, mixed := []int{0}, false
	// written holds the characters that are in the file as single bytes, so that a diff which moves one keeps its byte.
	written := map[rune]byte{}
	for at := 0; at < len(raw); {
		r, size := firstCharacter(raw[at:])
		mixed = mixed || size > 1 && utf8.Valid(raw[at:at+size])
		if size == 1 && r != utf8.RuneError {
			written[r] = raw[at]
		}
		at += size
		starts = append(starts, at)
	}
	var out bytes.Buffer
	kept := 0
	for _, diff := range lcs.DiffRunes(old, next) {
		out.Write(raw[starts[kept]:starts[diff.Start]])
		kept = diff.End
		for _, r := range next[diff.ReplStart:diff.ReplEnd] {
			single, known := written[r]
			if !known && !mixed {
				single, known = charmap.Windows1252.EncodeRune(r)
			}
			switch {
			case r == utf8.RuneError:
				return nil, errors.New("its encoding is unknown, and the edit would rewrite a character that could not be read")
			case known:
				out.WriteByte(single)
			case mixed:
				out.WriteRune(r)
			default:
				return nil, fmt.Errorf("it is not UTF-8, and Windows-1252 cannot represent %q", r)
			}
		}
	}
	out.Write(raw[starts[kept]:])
	return out.Bytes(), nil
}
