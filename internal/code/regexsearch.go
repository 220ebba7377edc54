package code

import (
	"context"
	"io"
	"regexp"
	"regexp/syntax"
	"strings"
	"unicode/utf8"
)

// maxUncheckedSteps limits the work between two checks of the context to a second or two. A search takes at
// most one step per byte of text and instruction of the pattern.
const maxUncheckedSteps = 1 << 27

// A cancellableRegexp finds what a regexp.Regexp finds, and stops when its context ends.
type cancellableRegexp struct {
	pattern *regexp.Regexp
	// afterRune matches any rune and then the pattern, whose ^ and \b then see that rune.
	afterRune *regexp.Regexp
	// maxUnchecked is the longest text that is searched as a string, which is faster but cannot be stopped.
	maxUnchecked int
}

func compileCancellable(expression string) (*cancellableRegexp, error) {
	parsed, err := syntax.Parse(expression, syntax.Perl)
	if err != nil {
		return nil, err
	}
	program, err := syntax.Compile(parsed.Simplify())
	if err != nil {
		return nil, err
	}
	pattern, err := regexp.Compile(expression)
	if err != nil {
		return nil, err
	}
	afterRune, err := regexp.Compile(`(?s:.)(?:` + expression + `)`)
	if err != nil {
		// An open \Q has quoted the closing bracket.
		afterRune, err = regexp.Compile(`(?s:.)(?:` + expression + `\E)`)
	}
	if err != nil {
		return nil, &syntax.Error{Code: syntax.ErrLarge, Expr: expression}
	}
	return &cancellableRegexp{pattern, afterRune, maxUncheckedSteps / len(program.Inst)}, nil
}

// findAll returns what FindAllStringIndex does, or the context's error.
func (c *cancellableRegexp) findAll(ctx context.Context, content string) ([][]int, error) {
	var found [][]int
	previousEnd := -1
	for from := 0; from <= len(content); {
		match := c.next(ctx, content, from)
		// A cancelled search treats the point where it stopped as the end of the text.
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if match == nil {
			break
		}
		// An empty match right after another does not count.
		if match[1] != previousEnd {
			found = append(found, match)
		}
		previousEnd = match[1]
		if match[1] > from {
			from = match[1]
		} else {
			_, width := utf8.DecodeRuneInString(content[from:])
			from += max(width, 1)
		}
	}
	return found, nil
}

// next returns the first match that begins at from or later.
func (c *cancellableRegexp) next(ctx context.Context, content string, from int) []int {
	prefix, _ := c.pattern.LiteralPrefix()
	skipped := strings.Index(content[from:], prefix)
	if skipped < 0 {
		return nil
	}
	from += skipped
	// Starting one rune early gives ^ and \b their context. Only a match at that very rune is wrong.
	_, width := utf8.DecodeLastRuneInString(content[:from])
	match := c.search(ctx, c.pattern, content, from-width)
	if match == nil || match[0] >= from {
		return match
	}
	match = c.search(ctx, c.afterRune, content, from-width)
	if match != nil {
		_, width = utf8.DecodeRuneInString(content[match[0]:])
		match[0] += width
	}
	return match
}

// search matches as if the text began at start, and returns offsets into the whole text.
func (c *cancellableRegexp) search(ctx context.Context, pattern *regexp.Regexp, content string, start int) []int {
	var match []int
	rest := content[start:]
	if len(rest) <= c.maxUnchecked {
		match = pattern.FindStringIndex(rest)
	} else {
		match = pattern.FindReaderIndex(&cancellableReader{ctx, rest})
	}
	if match != nil {
		match[0] += start
		match[1] += start
	}
	return match
}

// A cancellableReader gives the runes of a text until its context ends.
type cancellableReader struct {
	ctx  context.Context
	rest string
}

func (r *cancellableReader) ReadRune() (rune, int, error) {
	if r.rest == "" || r.ctx.Err() != nil {
		return 0, 0, io.EOF
	}
	next, width := utf8.DecodeRuneInString(r.rest)
	r.rest = r.rest[width:]
	return next, width, nil
}
