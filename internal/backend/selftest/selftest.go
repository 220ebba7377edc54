// Package selftest tries a language server on a built-in project: it edits, asks, and compares the answers.
//
// A sample is a txtar archive. Its folders 1, 2 and so on hold the files that each step writes; an empty file is
// deleted. Comments in the sources give the right answers:
//
//	DECLARATION  the line declares the member area
//	USE          the line uses that member
//	ERROR        the line has an error
//	GAP          the line has an error that leaves a gap in its file
package selftest

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/tools/txtar"

	"sextant/internal/engines"
	"sextant/internal/lang"
	"sextant/internal/proc"
	"sextant/internal/text"
	"sextant/internal/watch"
)

const symbolName = "area"

// Of returns the self-test of a language's engine.
func Of(language func() lang.Language, sample string) engines.SelfTest {
	return func(ctx context.Context, programs *engines.Manager) error {
		dir, err := os.MkdirTemp("", "sextant-self-test-")
		if err != nil {
			return err
		}
		defer os.RemoveAll(dir) //nolint:errcheck // The system clears it in the end.
		dir = text.Canonical(dir)
		p := &project{root: filepath.Join(dir, "project"), files: map[string]string{}}
		return p.run(ctx, language(), programs, filepath.Join(dir, "data"), stepsOf(sample))
	}
}

func stepsOf(sample string) (steps [][]txtar.File) {
	current := ""
	for _, file := range txtar.Parse([]byte(sample)).Files {
		step, name, _ := strings.Cut(file.Name, "/")
		if step != current {
			current = step
			steps = append(steps, nil)
		}
		steps[len(steps)-1] = append(steps[len(steps)-1], txtar.File{Name: name, Data: file.Data})
	}
	return steps
}

// A project is the sample as it is on the disk.
type project struct {
	root string
	// files has the text of each file, by its relative path.
	files map[string]string
}

func (p *project) run(ctx context.Context, language lang.Language, programs *engines.Manager, dataDir string, steps [][]txtar.File) error {
	if err := errors.Join(os.Mkdir(dataDir, 0o700), p.write(steps[0])); err != nil {
		return err
	}
	tracker := watch.New(p.root, watch.Rules{
		Category: func(path string) string {
			if slices.Contains(language.Extensions, filepath.Ext(path)) || language.IsBuildFile(path) {
				return language.Name
			}
			return ""
		},
		SkipDir: language.IsOutputDir,
	})
	defer tracker.Close()
	if err := tracker.Refresh(); err != nil {
		return err
	}
	cursor := tracker.FollowFromStart(language.Name)
	defer cursor.Close()
	engine, err := language.Start(ctx, lang.StartOptions{
		Root: p.root, DataDir: dataDir, Files: cursor.Take(), Tracker: tracker, Disk: &text.Disk{}, Programs: programs,
		Log:               slog.New(slog.DiscardHandler),
		HasPendingChanges: func() bool { return false },
		OnProcess:         func(*proc.Process, string) {},
		OnHelper:          func(*proc.Process) {},
	})
	if err != nil {
		return err
	}
	defer engine.Close()

	// An engine may write a lock file as it starts.
	if err := tracker.Refresh(); err != nil {
		return err
	}
	cursor.Take()
	steps[0] = nil
	for edits, step := range steps {
		if err := errors.Join(p.write(step), tracker.Refresh()); err != nil {
			return err
		}
		if _, err := engine.Sync(ctx, cursor.Take()); err != nil {
			return err
		}
		if err := errors.Join(p.checkReferences(ctx, engine), p.checkErrors(ctx, engine)); err != nil {
			return fmt.Errorf("after %d edits, %s", edits, strings.ReplaceAll(err.Error(), "\n", ", and "))
		}
	}
	return nil
}

func (p *project) write(files []txtar.File) (err error) {
	for _, file := range files {
		path := filepath.Join(p.root, file.Name)
		if len(file.Data) == 0 {
			delete(p.files, file.Name)
			err = errors.Join(err, os.Remove(path))
			continue
		}
		p.files[file.Name] = string(file.Data)
		err = errors.Join(err, os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, file.Data, 0o600))
	}
	return err
}

// A mark is a line of the sample.
type mark struct {
	file string
	at   text.Position
}

// marks returns the lines that end in a word, each at the symbol's name.
func (p *project) marks(word string) (marks []mark) {
	for _, file := range slices.Sorted(maps.Keys(p.files)) {
		for i, line := range strings.Split(p.files[file], "\n") {
			if strings.HasSuffix(strings.TrimSpace(line), " "+word) {
				marks = append(marks, mark{file, text.Position{Line: i + 1, Column: strings.Index(line, symbolName) + 1}})
			}
		}
	}
	return marks
}

func (p *project) markAt(path string, at text.Position) mark {
	return mark{filepath.ToSlash(text.Relative(p.root, path)), at}
}

func (p *project) checkReferences(ctx context.Context, engine lang.Engine) error {
	declaration := p.marks("DECLARATION")[0]
	symbols, err := engine.SymbolsAt(ctx, filepath.Join(p.root, declaration.file), declaration.at)
	if err != nil {
		return err
	}
	if len(symbols) != 1 {
		return fmt.Errorf("it found %d symbols at a declaration", len(symbols))
	}
	references, gaps, err := engine.References(ctx, symbols[0], false)
	if err != nil {
		return err
	}
	var found []mark
	for _, reference := range references {
		if !reference.Declares {
			found = append(found, p.markAt(reference.Path, reference.At))
		}
	}
	return explained(compare("uses", found, p.marks("USE")), gaps)
}

func (p *project) checkErrors(ctx context.Context, engine lang.Engine) error {
	problems, err := engine.Problems(ctx, false)
	if err != nil {
		return err
	}
	if problems.Stale {
		return errors.New("it could not bring its errors up to date")
	}
	var found []mark
	for _, problem := range problems.List {
		if problem.Severity == lang.Error || problem.Breaking {
			found = append(found, p.markAt(problem.Path, problem.At))
		}
	}
	for _, m := range p.marks("GAP") {
		if !slices.ContainsFunc(problems.Gaps, func(gap lang.Gap) bool { return gap.Path == filepath.Join(p.root, m.file) }) {
			return fmt.Errorf("it did not show that %s:%d leaves code unchecked", m.file, m.at.Line)
		}
	}
	return explained(compare("errors", found, slices.Concat(p.marks("ERROR"), p.marks("GAP"))), problems.Gaps)
}

// explained adds the engine's own reason for a wrong answer, such as a machine that is offline.
func explained(wrong error, gaps []lang.Gap) error {
	if wrong == nil || len(gaps) == 0 {
		return wrong
	}
	return fmt.Errorf("%w (%s)", wrong, gaps[0].Reason)
}

func compare(what string, got, want []mark) error {
	if !slices.Equal(lines(got), lines(want)) {
		return fmt.Errorf("it found %s at %v instead of %v", what, lines(got), lines(want))
	}
	return nil
}

func lines(marks []mark) []string {
	var all []string
	for _, m := range marks {
		all = append(all, fmt.Sprintf("%s:%d", m.file, m.at.Line))
	}
	slices.Sort(all)
	return slices.Compact(all)
}
