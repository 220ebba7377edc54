package testrun

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net/url"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	"sextant/internal/lang"
	"sextant/internal/proc"
	"sextant/internal/text"
)

// maxCause bounds what is kept of a build's failure message.
const maxCause = 1500

var (
	mavenDiagnostic  = regexp.MustCompile(`^\[(ERROR|WARNING)\] (.+\.java):\[(\d+)(?:,(\d+))?\] (?:error: )?(.*)`)
	javacDiagnostic  = regexp.MustCompile(`^(.+\.java):(\d+): (error|warning): (.*)`)
	kotlinDiagnostic = regexp.MustCompile(`^(?:\[(ERROR|WARNING)\]|([ew]):) (file://)?(.+\.kt):(?: \()?(\d+)[:,] ?(\d+)\)?:? (.*)`)
	diagnosticDetail = regexp.MustCompile(`^(?:\[ERROR\])? +((?:symbol|location|required|found|reason) *:.*)`)
)

// A buildLog reads what Maven or Gradle prints.
type buildLog struct {
	run *testRun
	// file is where a failure without a location is reported.
	file string
	// tested is set once tests have begun, after which a failure may be theirs.
	tested atomic.Bool

	mu       sync.Mutex // Guards the fields below, and keeps the two streams apart.
	problems []lang.Problem
	cause    string
	// inGradleFailure is set within Gradle's "What went wrong" section.
	inGradleFailure bool
}

func (l *buildLog) follow(ctx context.Context, spec proc.Spec, onLine func(string)) error {
	read := func(line string) {
		l.mu.Lock()
		defer l.mu.Unlock()
		l.parseLine(line)
		onLine(line)
	}
	stdout, flushOut := proc.EachLine(read)
	stderr, flushErr := proc.EachLine(read)
	defer flushOut()
	defer flushErr()
	monitor := l.run.monitor
	return proc.Stream(ctx, spec, io.MultiWriter(stdout, monitor.Stdout()), io.MultiWriter(stderr, monitor.Stderr()))
}

func (l *buildLog) parseLine(line string) {
	add := func(severity, path, row, column, message string) {
		problem := lang.Problem{Path: filepath.Clean(path), Severity: lang.Warning, Message: message}
		problem.At.Line, _ = strconv.Atoi(row) // They are digits.
		problem.At.Column, _ = strconv.Atoi(cmp.Or(column, "1"))
		if strings.EqualFold(severity, "error") {
			problem.Severity = lang.Error
		}
		l.problems = append(l.problems, problem)
	}
	line = text.Cut(line, maxCause)
	maven := mavenDiagnostic.FindStringSubmatch(line)
	javac := javacDiagnostic.FindStringSubmatch(line)
	kotlin := kotlinDiagnostic.FindStringSubmatch(line)
	detail := diagnosticDetail.FindStringSubmatch(line)
	switch {
	case maven != nil:
		add(maven[1], mavenPath(maven[2]), maven[3], maven[4], maven[5])
	case javac != nil && filepath.IsAbs(javac[1]):
		add(javac[3], javac[1], javac[2], "", javac[4])
	case kotlin != nil:
		path := kotlin[4]
		if unescaped, err := url.PathUnescape(path); kotlin[3] != "" && err == nil {
			path = unescaped
		}
		add(cmp.Or(kotlin[1], map[string]string{"e": "error"}[kotlin[2]]), mavenPath(path), kotlin[5], kotlin[6], kotlin[7])
	case detail != nil && len(l.problems) > 0 && !l.inGradleFailure:
		l.problems[len(l.problems)-1].Message += "; " + strings.Join(strings.Fields(detail[1]), " ")
	case strings.HasPrefix(line, "* "):
		l.inGradleFailure = line == "* What went wrong:"
	case len(l.cause) < maxCause && (l.inGradleFailure || l.isMavenFailure(line)):
		l.cause += strings.TrimPrefix(line, "[ERROR] ") + "\n"
	}
}

// uriDrive matches the start of a Windows path as Maven's compiler plugin prints it, which is the path of a URI.
var uriDrive = regexp.MustCompile(`^/[A-Za-z]:/`)

func mavenPath(printed string) string {
	if uriDrive.MatchString(printed) {
		return strings.ToUpper(printed[1:2]) + printed[2:]
	}
	return printed
}

// isMavenFailure reports whether a line is about a failure of Maven itself, and not of a test.
func (l *buildLog) isMavenFailure(line string) bool {
	if !strings.HasPrefix(line, "[ERROR] ") {
		return false
	}
	return strings.Contains(line, "Failed to execute") || strings.Contains(line, "forked VM") || !l.tested.Load()
}

// finish reports the diagnostics, given how the build exited. It returns an error if the tests were cut short.
func (l *buildLog) finish(err error) error {
	// Maven prints each diagnostic twice.
	var distinct []lang.Problem
	for _, problem := range l.problems {
		isSame := func(other lang.Problem) bool {
			return other.Path == problem.Path && other.At == problem.At && other.Severity == problem.Severity
		}
		if !slices.ContainsFunc(distinct, isSame) {
			distinct = append(distinct, problem)
		}
	}
	exit, failed := errors.AsType[*proc.ExitError](err)
	isError := func(problem lang.Problem) bool { return problem.Severity == lang.Error }
	if !failed {
		l.run.monitor.AddProblems(slices.DeleteFunc(distinct, isError)...)
		if strings.Contains(l.cause, "forked VM") {
			return errors.New("its process ended: " + strings.TrimSpace(l.cause))
		}
		return err
	}
	cause := strings.TrimSpace(cmp.Or(l.cause, exit.Error()))
	if !slices.ContainsFunc(distinct, isError) {
		if l.tested.Load() {
			return errors.New("the build's process failed: " + cause)
		}
		distinct = append(distinct, lang.Problem{Path: l.file, At: text.Position{Line: 1, Column: 1}, Message: cause})
	}
	l.run.buildFailed = true
	l.run.monitor.AddProblems(distinct...)
	return nil
}
