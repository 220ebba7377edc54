package testrun

import (
	"cmp"
	"context"
	"errors"
	"io"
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

// maxCause bounds what is kept of a build's own account of its failure.
const maxCause = 1500

var (
	mavenFinding = regexp.MustCompile(`^\[(ERROR|WARNING)\] (.+\.java):\[(\d+)(?:,(\d+))?\] (?:error: )?(.*)`)
	javacFinding = regexp.MustCompile(`^(.+\.java):(\d+): (error|warning): (.*)`)
	findingMore  = regexp.MustCompile(`^(?:\[ERROR\])? +((?:symbol|location|required|found|reason) *:.*)`)
)

// A buildLog reads what Maven or Gradle prints.
type buildLog struct {
	run *testRun
	// file takes what names no place.
	file string
	// tested is set once tests have begun, after which a failure may be theirs.
	tested atomic.Bool

	mu       sync.Mutex // Guards the fields below, and keeps the two streams apart.
	problems []lang.Problem
	cause    string
	// explaining is set within Gradle's account of a failure.
	explaining bool
}

func (l *buildLog) follow(ctx context.Context, spec proc.Spec, onLine func(string)) error {
	read := func(line string) {
		l.mu.Lock()
		defer l.mu.Unlock()
		l.line(line)
		onLine(line)
	}
	stdout, flushOut := proc.EachLine(read)
	stderr, flushErr := proc.EachLine(read)
	defer flushOut()
	defer flushErr()
	return proc.Stream(ctx, spec, io.MultiWriter(stdout, l.run.monitor.Stdout()), io.MultiWriter(stderr, l.run.monitor.Stderr()))
}

func (l *buildLog) line(line string) {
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
	if parts := mavenFinding.FindStringSubmatch(line); parts != nil {
		add(parts[1], parts[2], parts[3], parts[4], parts[5])
	} else if parts := javacFinding.FindStringSubmatch(line); parts != nil && filepath.IsAbs(parts[1]) {
		add(parts[3], parts[1], parts[2], "", parts[4])
	} else if parts := findingMore.FindStringSubmatch(line); parts != nil && len(l.problems) > 0 && !l.explaining {
		l.problems[len(l.problems)-1].Message += "; " + strings.Join(strings.Fields(parts[1]), " ")
	} else if strings.HasPrefix(line, "* ") {
		l.explaining = line == "* What went wrong:"
	} else if len(l.cause) < maxCause && (l.explaining ||
		strings.HasPrefix(line, "[ERROR] ") &&
			(strings.Contains(line, "Failed to execute") || strings.Contains(line, "forked VM") || !l.tested.Load())) {
		l.cause += strings.TrimPrefix(line, "[ERROR] ") + "\n"
	}
}

// conclude reports the findings, and takes how the build ended. It returns the failure of tests that broke off.
func (l *buildLog) conclude(err error) error {
	// Maven says each finding twice.
	var distinct []lang.Problem
	for _, problem := range l.problems {
		if !slices.ContainsFunc(distinct, func(other lang.Problem) bool {
			return other.Path == problem.Path && other.At == problem.At && other.Severity == problem.Severity
		}) {
			distinct = append(distinct, problem)
		}
	}
	exit, failed := errors.AsType[*proc.ExitError](err)
	isError := func(problem lang.Problem) bool { return problem.Severity == lang.Error }
	if !failed {
		l.run.monitor.Found(slices.DeleteFunc(distinct, isError)...)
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
	l.run.broken = true
	l.run.monitor.Found(distinct...)
	return nil
}
