package proc

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"unicode/utf8"
)

// maxBatchLine is the longest command line that cmd.exe takes.
const maxBatchLine = 8191

var (
	// Windows drops the dots and spaces that end a name.
	batchName = regexp.MustCompile(`(?i)\.(bat|cmd)[. ]*$`)
	// A batch file also splits its arguments at = , and ;.
	plainBatchWord = regexp.MustCompile(`^[\w./:\\@+-]*[\w./:@+-]$`)
	// Backslashes are escapes only in front of a quote, which the end of an argument gets too.
	backslashesBeforeQuote = regexp.MustCompile(`(\\+)("|$)`)
)

// batchCommandLine returns the command line on which cmd.exe runs a batch file with each argument as text. Windows
// would pass it one that is quoted for a C program, in which cmd.exe acts on & | < > ^ and %.
func batchCommandLine(script string, args []string) (string, error) {
	if strings.ContainsAny(script, `%^"`) {
		return "", errors.New(`cmd.exe cannot run a batch file whose path has %, ^ or "; move it to another folder`)
	}
	words := []string{`"` + script + `"`}
	for i, arg := range args {
		// The argument may be a secret, so it is not shown.
		if strings.ContainsAny(arg, "\r\n\x00") {
			return "", fmt.Errorf("argument %d has a line break or NUL, which cmd.exe cannot pass to a batch file", i+1)
		}
		words = append(words, quoteForBatch(arg))
	}
	// /d skips the user's AutoRun, /e:on allows substrings, /v:off leaves ! alone, and /s strips just the outer quotes.
	line := `cmd.exe /d /e:on /v:off /s /c "` + strings.Join(words, " ") + `"`
	if length := utf8.RuneCountInString(line); length > maxBatchLine {
		return "", fmt.Errorf("its command line has %d characters, and cmd.exe takes %d for a batch file", length, maxBatchLine)
	}
	return line, nil
}

func quoteForBatch(arg string) string {
	if plainBatchWord.MatchString(arg) {
		return arg
	}
	arg = backslashesBeforeQuote.ReplaceAllString(arg, "$1$1$2")
	// A doubled quote keeps cmd.exe within quotes, where \" would not.
	arg = strings.ReplaceAll(arg, `"`, `""`)
	// Nothing escapes % within quotes. An empty substring of the variable cd after each one keeps %NAME% from matching.
	arg = strings.ReplaceAll(arg, "%", "%%cd:~,%")
	return `"` + arg + `"`
}
