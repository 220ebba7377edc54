package java

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"sextant/internal/syntax"
	"sextant/internal/text"
)

const namePattern = `[\pL_$][\pL\pN\pM_$]*`

var (
	identifier = regexp.MustCompile(`^` + namePattern + `$`)
	// initializer matches masked code from the name of a variable that is given a value.
	initializer = regexp.MustCompile(`^` + namePattern + `[\s\[\]]*=[^=]`)
	// firstKeyword matches the word that shows whether a source begins with a package declaration.
	firstKeyword = regexp.MustCompile(`(?:^|[^.\pL\pN_$])(package|import|module|public|class|interface|enum|record|void)(?:[^\pL\pN_$]|$)`)
	// packageEnd also ends a declaration that lacks its semicolon.
	packageEnd = regexp.MustCompile(`;|\s(?:import|class|public)\s|$`)
	docMargin  = regexp.MustCompile(`(?m)^[ \t]*(\*+|///) ?`)
	lineDoc    = regexp.MustCompile(`^(?:[ \t]*///(?:[^/\n].*)?\n)+`)
)

// packageOf returns the package that a source declares, or "" if there is none.
func packageOf(source string) string { return packageIn(syntax.Java.Mask(source)) }

func packageIn(code string) string {
	keyword := firstKeyword.FindStringSubmatchIndex(code)
	if keyword == nil || code[keyword[2]:keyword[3]] != "package" {
		return ""
	}
	rest := code[keyword[3]:]
	name := strings.Join(strings.Fields(rest[:packageEnd.FindStringIndex(rest)[0]]), "")
	decoded, err := strconv.Unquote(`"` + name + `"`) // It may have Unicode escapes.
	if err != nil || slices.ContainsFunc(strings.Split(decoded, "."), func(part string) bool { return !isName(part) }) {
		return ""
	}
	return decoded
}

// declaresOnly reports whether masked code surely has one top-level type, with that name.
func declaresOnly(code, name string) bool {
	open := strings.IndexByte(code, '{')
	if open < 0 {
		return false
	}
	words := text.Words(code[:open])
	at := slices.IndexFunc(words, func(word string) bool { return slices.Contains(typeKeywords, word) })
	if at < 0 || at == len(words)-1 || words[at+1] != name {
		return false
	}
	depth := 0
	for i := open; i < len(code); i++ {
		switch code[i] {
		case '{':
			depth++
		case '}':
			depth--
			if depth == 0 {
				return strings.TrimSpace(code[i+1:]) == ""
			}
		}
	}
	return false
}

var typeKeywords = []string{"class", "interface", "enum", "record"}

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
	file := syntax.Java.Scan(declaration)
	codeStart := len(declaration) - len(strings.TrimLeft(file.Masked, " \t\r\n\f"))
	start := 0
	inLines := false
	for _, span := range file.Spans {
		if span.Start >= codeStart {
			break
		}
		comment := declaration[span.Start:span.End]
		isLine := strings.HasPrefix(comment, "///") && !strings.HasPrefix(comment, "////")
		if strings.HasPrefix(comment, "/**") || isLine && !inLines {
			start = span.Start
		}
		inLines = isLine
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
