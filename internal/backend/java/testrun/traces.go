package testrun

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"sextant/internal/lang"
	"sextant/internal/run/reporter"
)

var (
	traceFrame = regexp.MustCompile(`(?m)^\tat (?:\S*/)?([^\s(/][^\n(/]*)\(([^:)]*)(?::(\d+))?\)`)
	elided     = regexp.MustCompile(`(?m)^\t\.\.\. (\d+) more`)
	// plainFailure matches the names of the exceptions that say no more than that an assertion failed.
	plainFailure = regexp.MustCompile(`^[\w.]*\.(AssertionFailedError|AssertionError|ComparisonFailure): `)
	// reportedName matches a method's name as builds report it: with its parameters, and the numbers of an invocation.
	reportedName = regexp.MustCompile(`^([^(){}\[]+)(?:\([^)]*\)|\{[^}]*\})?(\[.*)?$`)
)

// idOf returns the id under which a test is listed.
func idOf(class, name string) string {
	class = strings.ReplaceAll(class, "$", ".")
	if name == "" {
		return class
	}
	return class + "#" + reportedName.ReplaceAllString(name, "$1$2")
}

// forward passes on an event of our runner or our Gradle script.
func (r *testRun) forward(event reporter.Event, set *SourceSet) {
	if class, name, ok := strings.Cut(event.Test, "#"); ok {
		event.Test = idOf(class, name)
	}
	event.TestResult = r.parseTrace(event.TestResult, set)
	event.ReportTo(r.monitor)
}

// parseTrace takes a result's message and frames from its trace. The frames begin at the root cause.
func (r *testRun) parseTrace(result lang.TestResult, set *SourceSet) lang.TestResult {
	if result.Trace == "" {
		return result
	}
	var messages []string
	near := set.closure()
	for part := range strings.SplitSeq(strings.ReplaceAll(result.Trace, "\r\n", "\n"), "\nCaused by: ") {
		message, _, _ := strings.Cut(part, "\n\tat ")
		var frames []lang.Frame
		for _, parts := range traceFrame.FindAllStringSubmatch(part, -1) {
			line, _ := strconv.Atoi(parts[3]) // A native method has none.
			frames = append(frames, r.frame(parts[1], parts[2], line, near))
		}
		more := elided.FindStringSubmatch(part)
		if more != nil {
			count, _ := strconv.Atoi(more[1]) // They are digits.
			frames = append(frames, result.Frames[max(len(result.Frames)-count, 0):]...)
		}
		if result.Frames == nil || slices.ContainsFunc(frames, func(frame lang.Frame) bool { return !frame.Library }) {
			result.Frames = frames
		}
		messages = append(messages[:min(len(messages), 1)], strings.TrimSpace(message))
	}
	result.Message = plainFailure.ReplaceAllString(strings.Join(messages, "\nCaused by: "), "")
	return result
}

// frame takes a method with its class's binary name, and the name of its file.
func (r *testRun) frame(method, file string, line int, near []*SourceSet) lang.Frame {
	parts := strings.Split(method, ".")
	packageName := parts[:max(len(parts)-2, 0)]
	path := r.sourceOf(strings.Join(append(slices.Clip(packageName), file), "/"), near)
	if path != "" {
		method = strings.Join(parts[len(packageName):], ".")
	}
	return lang.Frame{Function: method, Path: cmp.Or(path, file), Line: line, Library: path == ""}
}
