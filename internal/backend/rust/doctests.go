package rust

import (
	"path/filepath"
	"regexp"
	"strings"

	"sextant/internal/lang"
	"sextant/internal/syntax"
)

var (
	fence = regexp.MustCompile("(?m)^[ \t]*//[/!][ \t]*```(.*)")
	// compiledBlock matches what follows the fence of a code block that rustdoc compiles.
	compiledBlock = regexp.MustCompile(`^(?:[\s,]|rust|no_run|should_panic|edition\d+|test_harness|standalone_crate)*$`)
	// innerComment matches a line of a doctest that is itself a comment.
	innerComment = regexp.MustCompile(`^[ \t]*//[/!][ \t]*//`)
	// formatArgument matches a string up to a name that a formatting macro captures.
	formatArgument = regexp.MustCompile(`(?:^|[^{])\{$`)
)

// link finds the uses in doctests, in included fragments, and in the strings of attributes such as serde's.
func link(symbol lang.Symbol, o lang.Occurrence) string {
	switch {
	case strings.HasSuffix(o.Path, ".rs.in"):
		return "rust-analyzer does not analyse included fragments"
	case filepath.Ext(o.Path) != ".rs":
		return ""
	case o.Kind == syntax.Comment && !symbol.Test && inDoctest(o) && !innerComment.MatchString(o.Before()):
		return "rust-analyzer does not resolve names in doctests"
	case o.Kind == syntax.String && symbol.Kind.IsCallable() && isAttributePath(o):
		return "a macro may read this string as a path"
	case o.Kind == syntax.String && symbol.Kind == lang.Constant && formatArgument.MatchString(o.Before()):
		return "a formatting macro may capture it"
	default:
		return ""
	}
}

func inDoctest(o lang.Occurrence) bool {
	fences := fence.FindAllStringSubmatch(o.Document.Text[:o.Offset], -1)
	return len(fences)%2 == 1 && compiledBlock.MatchString(fences[len(fences)-1][1])
}

// attributePath matches a line up to the end of a path in an attribute's string.
var attributePath = regexp.MustCompile(`(?:with|default|_if|getter|function|custom)\s*=\s*"(?:\w+::)*$`)

func isAttributePath(o lang.Occurrence) bool {
	return strings.HasPrefix(o.Document.Text[o.End:], `"`) && attributePath.MatchString(o.Before())
}
