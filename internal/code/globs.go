package code

import (
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"sextant/internal/fault"
)

// A match tries every combination of a glob's braces, and cannot be cancelled.
// These limits are on all the globs of an argument, with their braces expanded.
const (
	maxGlobs     = 1000
	maxGlobBytes = 64 << 10
)

// An expansion is the size of a glob after brace expansion: a{b,c} has 2 patterns and 4 bytes.
type expansion struct{ count, bytes int }

func (e expansion) tooLarge() bool { return e.count > maxGlobs || e.bytes > maxGlobBytes }

func (e expansion) or(other expansion) expansion {
	return expansion{e.count + other.count, e.bytes + other.bytes}
}

func (e expansion) followedBy(next expansion) expansion {
	return expansion{e.count * next.count, e.bytes*next.count + next.bytes*e.count}
}

// expansionOf stops counting once the result is too large.
func expansionOf(glob string) expansion {
	// A group is an open brace, with what precedes it and its finished alternatives.
	type group struct{ before, alternatives expansion }
	var open []group
	empty := expansion{count: 1}
	current := empty
	escaped := false
	inClass := false
	for _, c := range []byte(glob) {
		plain := escaped || inClass
		last := len(open) - 1
		switch {
		case c == '{' && !plain:
			open = append(open, group{before: current})
			current = empty
		case c == ',' && !plain && last >= 0:
			open[last].alternatives = open[last].alternatives.or(current)
			current = empty
		case c == '}' && !plain && last >= 0:
			current = open[last].before.followedBy(open[last].alternatives.or(current))
			open = open[:last]
		default:
			current.bytes += current.count
		}
		if current.tooLarge() {
			break
		}
		if !escaped {
			inClass = c == '[' || inClass && c != ']'
		}
		escaped = !escaped && c == '\\'
	}
	return current
}

// CheckGlobs rejects the globs of an argument if they would take too long to match.
func CheckGlobs(argument string, globs ...string) error {
	var total expansion
	for _, glob := range globs {
		total = total.or(expansionOf(glob))
		if total.tooLarge() {
			return fault.New(fault.InvalidArgument, "%s expands to more than %d globs or %d bytes, which is the limit",
				argument, maxGlobs, maxGlobBytes).
				WithHint("Each combination of {a,b} counts as one glob. Use * or a folder in place of the alternatives.")
		}
	}
	return nil
}

// A globSet matches relative paths. A pattern that names a folder also matches everything below it, and one
// that has a dot or a wildcard but no slash applies at any depth. Plain paths are kept in a map, so a long list
// costs no more than a short one.
type globSet struct {
	paths, names map[string]bool
	globs        []string
}

func hasWildcards(pattern string) bool { return strings.ContainsAny(pattern, `*?[{\`) }

func newGlobSet(patterns []string) globSet {
	set := globSet{paths: map[string]bool{}, names: map[string]bool{}}
	for _, pattern := range patterns {
		anyDepth := !strings.Contains(pattern, "/") && strings.ContainsAny(pattern, "*?.")
		switch {
		case anyDepth && hasWildcards(pattern):
			set.globs = append(set.globs, "**/"+pattern, "**/"+pattern+"/**")
		case anyDepth:
			set.names[pattern] = true
		case hasWildcards(pattern):
			set.globs = append(set.globs, pattern, pattern+"/**")
			set.paths[pattern] = true // Brackets may be literal, as in app/[id].
		default:
			set.paths[pattern] = true
		}
	}
	return set
}

func (s globSet) matches(relative string) bool {
	if s.paths[""] {
		return true
	}
	end := 0
	for name := range strings.SplitSeq(relative, "/") {
		end += len(name)
		if s.names[name] || s.paths[relative[:end]] {
			return true
		}
		end += len("/")
	}
	return slices.ContainsFunc(s.globs, func(glob string) bool { return doublestar.MatchUnvalidated(glob, relative) })
}
