package python

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	"sextant/internal/backend/generic"
	"sextant/internal/fault"
	"sextant/internal/lang"
	"sextant/internal/proc"
	"sextant/internal/text"
)

// A finding is what one of Ruff's rules reports.
type finding struct {
	Filename      string
	Code, Message string
	Location      location
	Fix           *struct {
		Applicability, Message string
		Edits                  []struct {
			Content  string
			Location location
			End      location `json:"end_location"`
		}
	}
}

type location struct{ Row, Column int }

func (l location) in(code generic.MaskedDocument) int {
	if l.Row > code.LineCount() {
		return len(code.Text)
	}
	return code.ByteOffset(text.Position{Line: l.Row, Column: l.Column})
}

// lint returns the findings in a file's text, by the project's rules unless the arguments select others.
func lint(ctx context.Context, e *generic.Engine, path string, code generic.MaskedDocument, args ...string) ([]finding, error) {
	program, err := ruff(ctx, e, path, slices.Concat(ruffCheck, []string{"--config=force-exclude=false"}, args)...)
	if err != nil {
		return nil, err
	}
	return runRuff(ctx, e, program, code.Text)
}

var ruffCheck = []string{"check", "--exit-zero", "--no-fix", "--no-fix-only", "--output-format=json"}

func runRuff(ctx context.Context, e *generic.Engine, program proc.Spec, input string) ([]finding, error) {
	output, err := e.Run(ctx, Ruff().Title, program, input)
	if err != nil {
		return nil, err
	}
	var findings []finding
	if err := json.Unmarshal(output, &findings); err != nil {
		return nil, fault.New(fault.EngineFailed, "Ruff's output cannot be parsed: %v", err).WithHint("Run `sextant doctor`.")
	}
	return findings, nil
}

// linters returns Ruff, for the projects that configure it.
func (p project) linters() []generic.Linter {
	dirs := slices.DeleteFunc(slices.Clone(p.dirs), func(dir string) bool { return ruffSettings(dir) == nil })
	if len(dirs) == 0 {
		return nil
	}
	run := func(ctx context.Context, e *generic.Engine) ([]lang.Problem, string, error) {
		return lintFolders(ctx, e, dirs)
	}
	return []generic.Linter{{Name: Ruff().Title, Run: run}}
}

func lintFolders(ctx context.Context, e *generic.Engine, dirs []string) (problems []lang.Problem, version string, err error) {
	program, err := findRuff(ctx, e)
	if err != nil {
		return nil, "", err
	}
	banner, err := e.Run(ctx, Ruff().Title, command(ctx, e, program, "--version"), "")
	if err != nil {
		return nil, "", err
	}
	findings, err := runRuff(ctx, e, command(ctx, e, program, slices.Concat(ruffCheck, []string{"--no-cache"}, dirs)...), "")
	for _, f := range findings {
		// The engine reports syntax errors, and a notebook's rows are those of a cell.
		if f.Code != "" && f.Code != "invalid-syntax" && isSource(f.Filename) {
			at := text.Position{Line: f.Location.Row, Column: f.Location.Column}
			problems = append(problems, lang.Problem{Path: f.Filename, At: at, Message: f.Message, Code: f.Code})
		}
	}
	return problems, strings.TrimSpace(strings.TrimPrefix(string(banner), "ruff")), err
}
