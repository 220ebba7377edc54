package text

import (
	"bytes"
	"regexp"
	"strings"

	"golang.org/x/text/encoding"
)

// codingLine matches a declaration of PEP 263: a comment on the first line, or on the second after one without code.
var codingLine = regexp.MustCompile(`^(?:[ \t\f]*(?:#[^\n]*)?\r?\n)??[ \t\f]*#[^\n]*?coding[:=][ \t]*([-\w.]+)`)

// codingOf returns the name of the encoding that a file declares in a comment, or "".
func codingOf(raw []byte) string {
	head := raw[:min(len(raw), 1024)]
	if !bytes.Contains(head, []byte("coding")) {
		return ""
	}
	if found := codingLine.FindSubmatch(head); found != nil {
		return string(found[1])
	}
	return ""
}

// codecAliases has the names of Python's codecs that are not registered elsewhere, without their hyphens.
var codecAliases = map[string]string{
	"latin": "latin1", "isolatin1": "latin1", "8859": "latin1", "latin9": "iso-8859-15", "macroman": "macintosh",
	"maccyrillic": "x-mac-cyrillic", "cp874": "windows-874", "cp932": "shift_jis", "shiftjis": "shift_jis",
	"eucjp": "euc-jp", "ujis": "euc-jp", "cp936": "gbk", "euccn": "gbk", "cp949": "euc-kr", "euckr": "euc-kr",
	"cp950": "big5", "iso2022jp": "iso-2022-jp",
}

// emacsSuffix is the kind of line end that Emacs adds to an encoding.
var emacsSuffix = regexp.MustCompile(`-(?:unix|dos|mac)$`)

// codecNamed returns the encoding that Python knows by a name. It is nil for UTF-8, and for one in which
// the coding line itself could not have been written.
func codecNamed(name string) encoding.Encoding {
	if name == "" {
		return nil
	}
	name = emacsSuffix.ReplaceAllString(strings.ReplaceAll(strings.ToLower(name), "_", "-"), "")
	joined := strings.ReplaceAll(name, "-", "")
	if strings.HasPrefix(joined, "utf") {
		return nil
	}
	for _, candidate := range []string{codecAliases[joined], strings.Replace(name, "iso8859", "iso-8859", 1), joined} {
		if codec := encodingNamed(candidate); codec != nil {
			if sample, _ := codec.NewDecoder().String("# coding"); sample == "# coding" {
				return codec
			}
		}
	}
	return nil
}
