package testrun

import (
	"encoding/hex"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"sextant/internal/lang"
	"sextant/internal/text"
)

// failureLines match where a test says that it has failed. Their groups are file and line.
var failureLines = []*regexp.Regexp{
	// GoogleTest, Catch2, doctest, Boost.Test and Unity.
	regexp.MustCompile(`^(.+?)[:(](\d+)\)?:(?: Failure$| FAILED:| (?i:(?:fatal )?error):|\w+:FAIL\b)`),
	// The assert of glibc, and those of musl, macOS and Windows.
	regexp.MustCompile(`^[^:]+: (.+?):(\d+): .*Assertion .* failed`),
	regexp.MustCompile(`^Assertion failed: .*\(([^:]+): \w+: (\d+)\)$`),
	regexp.MustCompile(`^Assertion failed: .*, file (.+), line (\d+)`),
}

// failurePlace returns the first place in the project at which a test's output reports a failure, as a stack.
func failurePlace(output string, resolve func(name string) string) []lang.Frame {
	for line := range strings.Lines(color.ReplaceAllString(output, "")) {
		for _, pattern := range failureLines {
			match := pattern.FindStringSubmatch(strings.TrimSpace(line))
			if match == nil {
				continue
			}
			if path := resolve(match[1]); path != "" {
				number, _ := strconv.Atoi(match[2]) // They are digits.
				return []lang.Frame{{Path: path, Line: number}}
			}
		}
	}
	return nil
}

// escapedByte matches how Unity prints a byte beyond ASCII.
var escapedByte = regexp.MustCompile(`\\x[89A-F][0-9A-F]`)

// sourceNamed returns the one source that __FILE__ can mean by a name, or "". A relative name depends on where the compiler ran.
func (p Project) sourceNamed(name string) string {
	name = filepath.Clean(escapedByte.ReplaceAllStringFunc(name, func(escape string) string {
		value, _ := hex.DecodeString(escape[2:]) // They are hexadecimal digits.
		return string(value)
	}))
	if filepath.IsAbs(name) {
		name = text.Canonical(name)
	}
	separator := string(filepath.Separator)
	for strings.HasPrefix(name, ".."+separator) {
		name = name[len(".."+separator):]
	}
	matches := slices.DeleteFunc(slices.Clone(p.Sources), func(path string) bool {
		return path != name && !strings.HasSuffix(path, separator+name)
	})
	if len(matches) != 1 {
		return ""
	}
	return matches[0]
}
