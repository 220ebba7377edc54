package testrun

import (
	"errors"
	"io"
	"regexp"
	"strconv"
	"sync"

	"sextant/internal/proc"
	"sextant/internal/text"
)

// maxMatchedOutput is how much of a test's output its regular expressions are matched against.
const maxMatchedOutput = 16 << 20

// A verdict takes the output of a test that ctest does not run, and judges it by ctest's rules.
type verdict struct {
	test definition

	mu     sync.Mutex // Guards the fields below.
	output *text.Clip
	copyTo io.Writer
}

func newVerdict(test definition, copyTo io.Writer) *verdict {
	return &verdict{test: test, output: text.NewClip(maxMatchedOutput), copyTo: copyTo}
}

func (v *verdict) Write(data []byte) (int, error) {
	v.mu.Lock()
	defer v.mu.Unlock()
	return io.MultiWriter(v.output, v.copyTo).Write(data)
}

// status returns what ctest would print. exit is nil after a success. The error is for an expression that Go cannot read.
func (v *verdict) status(exit *proc.ExitError) (status string, unread error) {
	output := v.output.String()
	matches := func(property string) (found bool) {
		for _, pattern := range v.test.list(property) {
			matched, err := regexp.MatchString("(?s)"+pattern, output)
			found = found || matched
			unread = errors.Join(unread, err)
		}
		return found
	}
	code := 0
	if exit != nil {
		code = exit.Code
	}
	failure := ""
	switch {
	case code < 0:
		return "Exception: " + exit.Unwrap().Error(), nil
	case strconv.Itoa(code) == v.test.text("SKIP_RETURN_CODE") || matches("SKIP_REGULAR_EXPRESSION"):
		return "Skipped", unread
	case matches("FAIL_REGULAR_EXPRESSION"):
		failure = "Failed Error regular expression found in output."
	case v.test.list("PASS_REGULAR_EXPRESSION") != nil:
		if !matches("PASS_REGULAR_EXPRESSION") {
			failure = "Failed Required regular expression not found."
		}
	case code != 0:
		failure = "Failed"
	}
	switch willFail := v.test.text("WILL_FAIL") == "true"; {
	case willFail == (failure != ""):
		return "Passed", unread
	case willFail:
		return "Failed", unread
	}
	return failure, unread
}
