package testrun

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"sextant/internal/engines"
	"sextant/internal/lang"
	"sextant/internal/proc"
	"sextant/internal/text"
)

// Project is what a job needs to know of a CMake project.
type Project struct {
	Folders []Folder
	Sources []string
	Env     []string
	Engines *engines.Manager
	// DataDir keeps a record of each folder's latest build.
	DataDir string
}

// BuildJob plans a build of each folder.
func (p Project) BuildJob(clean bool) lang.Job {
	return func(ctx context.Context, monitor lang.Monitor) error {
		for _, folder := range p.Folders {
			if _, err := p.build(ctx, monitor, folder, clean); err != nil {
				return err
			}
		}
		return nil
	}
}

// build reports the errors and warnings of what it compiles. With no targets it builds the default ones.
func (p Project) build(ctx context.Context, monitor lang.Monitor, folder Folder, clean bool, targets ...string) (built bool, err error) {
	recordPath := filepath.Join(p.DataDir, fmt.Sprintf("build-%x.json", sha256.Sum256([]byte(folder.Dir))))
	current := recordOf(slices.DeleteFunc(slices.Clone(p.Sources), func(path string) bool { return !folder.isSource(path) }))
	spec := proc.Spec{Path: "cmake", Args: []string{"--build", folder.Dir}, Dir: folder.Dir, Env: p.Env}
	if folder.Config != "" {
		spec.Args = append(spec.Args, "--config", folder.Config)
	}
	for _, target := range targets {
		spec.Args = append(spec.Args, "--target", target)
	}
	if proc.Getenv(p.Env, "CMAKE_BUILD_PARALLEL_LEVEL") == "" {
		spec.Args = append(spec.Args, "--parallel", strconv.Itoa(runtime.NumCPU()))
	}
	if clean || current.hasBackdatedEdit(recordPath) {
		spec.Args = append(spec.Args, "--clean-first")
	}
	log := buildLog{folder: folder, monitor: monitor, seen: map[lang.Problem]bool{}}
	err = proc.Lines(ctx, spec, log.parseLine)
	exit, failed := errors.AsType[*proc.ExitError](err)
	if err != nil && !failed {
		return false, err
	}
	if failed && !log.explained {
		message := exit.Error()
		if log.linkErrors != "" {
			message = strings.TrimSpace(log.linkErrors)
		}
		monitor.AddProblems(lang.Problem{Path: folder.lists(), At: text.Position{Line: 1, Column: 1}, Code: "cmake", Message: message})
	}
	content, err := json.Marshal(current)
	if err != nil {
		return false, err
	}
	return !failed, os.WriteFile(recordPath, content, 0o600)
}

// A record is the state of the sources when a build started.
type record struct {
	Started time.Time         `json:"started"`
	Hashes  map[string]string `json:"hashes"`
}

func recordOf(sources []string) record {
	r := record{Started: time.Now(), Hashes: map[string]string{}}
	for _, path := range sources {
		if content, err := os.ReadFile(path); err == nil {
			r.Hashes[path] = fmt.Sprintf("%x", sha256.Sum256(content))
		}
	}
	return r
}

// hasBackdatedEdit reports whether a source differs from an earlier record, though its time says that it is older.
func (r record) hasBackdatedEdit(recordPath string) bool {
	var earlier record
	if content, err := os.ReadFile(recordPath); err != nil || json.Unmarshal(content, &earlier) != nil {
		return false
	}
	for path, hash := range earlier.Hashes {
		if info, err := os.Stat(path); err == nil && hash != r.Hashes[path] && info.ModTime().Before(earlier.Started) {
			return true
		}
	}
	return false
}

const maxLinkErrors = 2000

var (
	// compilerLine matches a diagnostic of GCC or Clang, or of MSVC.
	compilerLine = regexp.MustCompile(`^\s*(.+?)[:(](\d+)(?:[:,](\d+))?\)?: (?:fatal )?(error|warning)(?: \w+)?: (.*)$`)
	linkerLine   = regexp.MustCompile(`(?i)undefined (reference|symbol)|multiple definition|duplicate symbol|error LNK`)
	color        = regexp.MustCompile("\x1b\\[[0-9;]*[mK]")
)

// A buildLog parses the output of a build.
type buildLog struct {
	folder  Folder
	monitor lang.Monitor
	seen    map[lang.Problem]bool
	// explained is set once an error has been reported.
	explained  bool
	linkErrors string
}

func (l *buildLog) parseLine(line string) {
	line = color.ReplaceAllString(line, "")
	_, _ = io.WriteString(l.monitor.Stdout(), line+"\n")
	match := compilerLine.FindStringSubmatch(line)
	if match == nil {
		if linkerLine.MatchString(line) && len(l.linkErrors) < maxLinkErrors {
			l.linkErrors += line + "\n"
		}
		return
	}
	problem := lang.Problem{Path: text.Absolute(l.folder.Dir, match[1]), Message: match[5]}
	problem.At.Line, _ = strconv.Atoi(match[2]) // They are digits, or absent.
	column, _ := strconv.Atoi(match[3])
	problem.At.Column = max(column, 1)
	if match[4] == "warning" {
		problem.Severity = lang.Warning
	}
	if !l.seen[problem] {
		l.seen[problem] = true
		l.explained = l.explained || problem.Severity == lang.Error
		l.monitor.AddProblems(problem)
	}
}
