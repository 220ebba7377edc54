package java

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

const (
	spacePattern   = `(?:\s|//[^\n\r]*|/\*(?s:.*?)\*/)`
	namePattern    = `[\pL_$][\pL\pN\pM_$]*`
	literalPattern = `"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'`
)

var (
	token       = regexp.MustCompile(`^(?:(` + spacePattern + `)|` + literalPattern + `|` + namePattern + `|(?s:.))`)
	identifier  = regexp.MustCompile(`^` + namePattern + `$`)
	initializer = regexp.MustCompile(`^` + namePattern + `(?:` + spacePattern + `|[\[\]])*=[^=]`)
	docMargin   = regexp.MustCompile(`(?m)^[ \t]*(\*+|///) ?`)
	lineDoc     = regexp.MustCompile(`^(?:[ \t]*///(?:[^/\n].*)?\n)+`)
)

// packageOf returns the package that a source declares, or "" if there is none.
func packageOf(source string) string {
	var name strings.Builder
	declared, previous := false, ""
	for source != "" {
		match := token.FindStringSubmatch(source)
		source = source[len(match[0]):]
		switch word := match[0]; {
		case match[1] != "":
		case declared && (word == ";" || word == "import" || word == "class" || word == "public"):
			source = ""
		case declared:
			name.WriteString(word)
		case word == "package":
			declared = true
		case previous != "." && slices.Contains([]string{"import", "module", "public", "class", "interface", "enum", "record", "void"}, word):
			return ""
		}
		previous = match[0]
	}
	decoded, err := strconv.Unquote(`"` + name.String() + `"`) // It may have Unicode escapes.
	if err != nil || slices.ContainsFunc(strings.Split(decoded, "."), func(part string) bool { return !isName(part) }) {
		return ""
	}
	return decoded
}

var keywords = strings.Fields(
	`_ abstract assert boolean break byte case catch char class const continue default do double else enum extends
	false final finally float for goto if implements import instanceof int interface long native new null package private protected public
	return short static strictfp super switch synchronized this throw throws transient true try void volatile while`,
)

func isName(word string) bool {
	return identifier.MatchString(word) && !slices.Contains(keywords, word)
}

// docStart returns the offset of the doc comment among the comments with which a
// declaration begins, or 0. The compiler counts all of them as part of it.
func docStart(declaration string) int {
	start, inLines := 0, false
	for offset := 0; offset < len(declaration); {
		space := token.FindStringSubmatch(declaration[offset:])[1]
		if space == "" {
			break
		}
		if strings.TrimSpace(space) != "" {
			isLine := strings.HasPrefix(space, "///") && !strings.HasPrefix(space, "////")
			if strings.HasPrefix(space, "/**") || isLine && !inLines {
				start = offset
			}
			inLines = isLine
		}
		offset += len(space)
	}
	return start
}

// documentationOf returns the doc comment with which a declaration begins, without its marks.
func documentationOf(declaration string) string {
	declaration = strings.ReplaceAll(declaration, "\r\n", "\n")
	comment := lineDoc.FindString(declaration)
	if rest, found := strings.CutPrefix(declaration, "/**"); found && !strings.HasPrefix(rest, "/") {
		comment, _, _ = strings.Cut(rest, "*/")
	}
	return strings.TrimSpace(docMargin.ReplaceAllString(comment, ""))
}
