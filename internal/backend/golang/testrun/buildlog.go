package testrun

import (
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"sextant/internal/lang"
	"sextant/internal/text"
)

var diagnosticLine = regexp.MustCompile(`^(?:vet: )?(\S.*?\.(?:go|mod|work|s|c|h)):(\d+)(?::(\d+))?: (.*)`)

// maxUnlocated bounds what is kept of the go command's lines that have no location.
const maxUnlocated = 2000

// A buildLog parses what the go command prints about a build. It is safe for concurrent use.
type buildLog struct {
	// dir is where the command runs.
	dir     string
	monitor lang.Monitor

	mu        sync.Mutex // Guards the fields below.
	problems  []lang.Problem
	unlocated string
}

func (l *buildLog) parseLine(line string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	parts := diagnosticLine.FindStringSubmatch(line)
	last := len(l.problems) - 1
	switch {
	case parts != nil:
		problem := lang.Problem{Path: parts[1], Message: parts[4]}
		if !filepath.IsAbs(problem.Path) {
			problem.Path = filepath.Join(l.dir, problem.Path)
		}
		problem.At.Line, _ = strconv.Atoi(parts[2]) // They are digits, or absent.
		bytes, _ := strconv.Atoi(parts[3])
		problem.At.Column = 1
		if bytes > 1 {
			if document, err := text.ReadFile(problem.Path, ""); err == nil {
				problem.At = document.FromProtocol(problem.At.Line-1, bytes-1, text.UTF8)
			}
		}
		l.problems = append(l.problems, problem)
	case strings.HasPrefix(line, "\t") && last >= 0:
		l.problems[last].Message += "\n" + strings.TrimSpace(line)
	case !strings.HasPrefix(line, "#") && !strings.HasPrefix(line, "go: downloading") && len(l.unlocated) < maxUnlocated:
		l.unlocated += line + "\n"
	}
}

// reportFailure reports the problems of a failed build. If none has a location, the output is put at the build file.
func (l *buildLog) reportFailure(buildFile string, cause error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.problems == nil {
		message := strings.TrimSpace(l.unlocated)
		if message == "" && cause != nil {
			message = cause.Error()
		}
		l.problems = []lang.Problem{{Path: buildFile, At: text.Position{Line: 1, Column: 1}, Message: message}}
	}
	// A package is compiled again with its tests.
	seen := map[lang.Problem]bool{}
	for _, problem := range l.problems {
		if !seen[problem] {
			seen[problem] = true
			l.monitor.AddProblems(problem)
		}
	}
}
