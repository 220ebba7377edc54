package lang

import "regexp"

var testPath = regexp.MustCompile(
	`(?i:(^|/)(tests?|testdata|__tests__|specs?|e2e)/|(^|/)(test_[^/]*|conftest|tests?)\.\w+$|[._-](test|spec)s?(-d)?\.\w+$)|[a-z](Test|Spec)s?\.\w+$`,
)

// LooksLikeTest reports whether a path, relative to its project, is a test's by the custom of some language.
func LooksLikeTest(relative string) bool { return testPath.MatchString(relative) }
