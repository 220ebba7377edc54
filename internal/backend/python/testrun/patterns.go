package testrun

import (
	"regexp"
	"strings"
	"sync"
)

var (
	shellWord   = regexp.MustCompile(`(?:"[^"]*"|'[^']*'|\S)+`)
	shellQuoted = regexp.MustCompile(`"([^"]*)"|'([^']*)'`)
	globToken   = regexp.MustCompile(`(?s)\[!?\]?[^\]]*\]|.`)
)

// splitWords splits a setting as pytest does, where quotes keep a word together.
func splitWords(value string) []string {
	words := shellWord.FindAllString(value, -1)
	for i, word := range words {
		words[i] = shellQuoted.ReplaceAllString(word, "$1$2")
	}
	return words
}

// fnmatch matches as Python's module of that name does: * also matches a slash, and ! negates a set.
func fnmatch(pattern, name string) bool {
	expression, known := compiledGlobs.Load(pattern)
	if !known {
		compiled, _ := regexp.Compile("(?s)^" + globToken.ReplaceAllStringFunc(pattern, translateGlobToken) + "$")
		expression, _ = compiledGlobs.LoadOrStore(pattern, compiled)
	}
	compiled := expression.(*regexp.Regexp)
	return compiled != nil && compiled.MatchString(name)
}

// compiledGlobs holds nil for a malformed pattern, which matches nothing. Projects have a handful.
var compiledGlobs sync.Map

func translateGlobToken(token string) string {
	switch {
	case token == "*":
		return ".*"
	case token == "?":
		return "."
	case strings.HasPrefix(token, "[!"):
		return "[^" + regexp.QuoteMeta(token[2:len(token)-1]) + "]"
	case len(token) > 2 && token[0] == '[':
		return "[" + regexp.QuoteMeta(token[1:len(token)-1]) + "]"
	}
	return regexp.QuoteMeta(token)
}
