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

var finding = regexp.MustCompile(`^(?:vet: )?(\S.*?\.(?:go|mod|work|s|c|h)):(\d+)(?::(\d+))?: (.*)`)

// maxUnplaced bounds what is kept of the go command's lines that name no place.
const maxUnplaced = 2000

// findings reads what the go command prints about a build. It is safe for concurrent use.
type findings struct {
	// dir is where the command runs.
	dir     string
	monitor lang.Monitor

	mu       sync.Mutex // Guards the fields below.
	problems []lang.Problem
	unplaced string
}

func (f *findings) line(line string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	parts := finding.FindStringSubmatch(line)
	switch last := len(f.problems) - 1; {
	case parts != nil:
		problem := lang.Problem{Path: parts[1], Message: parts[4]}
		if !filepath.IsAbs(problem.Path) {
			problem.Path = filepath.Join(f.dir, problem.Path)
		}
		problem.At.Line, _ = strconv.Atoi(parts[2]) // They are digits, or absent.
		bytes, _ := strconv.Atoi(parts[3])
		problem.At.Column = 1
		if bytes > 1 {
			if document, err := text.ReadFile(problem.Path, ""); err == nil {
				problem.At = document.FromProtocol(problem.At.Line-1, bytes-1, text.UTF8)
			}
		}
		f.problems = append(f.problems, problem)
	case strings.HasPrefix(line, "\t") && last >= 0:
		f.problems[last].Message += "\n" + strings.TrimSpace(line)
	case !strings.HasPrefix(line, "#") && !strings.HasPrefix(line, "go: downloading") && len(f.unplaced) < maxUnplaced:
		f.unplaced += line + "\n"
	}
}

// conclude reports a build that has failed. What names no place is put at the build file.
func (f *findings) conclude(buildFile string, cause error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.problems == nil {
		message := strings.TrimSpace(f.unplaced)
		if message == "" && cause != nil {
			message = cause.Error()
		}
		f.problems = []lang.Problem{{Path: buildFile, At: text.Position{Line: 1, Column: 1}, Message: message}}
	}
	// A package is compiled again with its tests.
	seen := map[lang.Problem]bool{}
	for _, problem := range f.problems {
		if !seen[problem] {
			seen[problem] = true
			f.monitor.Found(problem)
		}
	}
}
