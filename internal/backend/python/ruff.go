package python

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"sextant/internal/backend/generic"
	"sextant/internal/edit"
	"sextant/internal/engines"
	"sextant/internal/proc"
	"sextant/internal/text"
)

// Ruff formats, sorts imports and offers fixes, in the projects that have no copy of their own.
func Ruff() engines.Program {
	return engines.Program{
		Name:     "ruff",
		Title:    "Ruff",
		Language: "python",
		Version:  "0.16.9",
		Tested:   engines.Range{Min: "0.16", Below: "0.17"},
		SelfTest: selfTestRuff,
		Probe:    engines.Executable{Name: "ruff", Args: []string{"--version"}, Version: regexp.MustCompile(`^ruff (\d[\d.]*)`)},
		Command:  "ruff",
		Homes:    []string{"~/.local/bin", "/opt/homebrew/opt/ruff", "/usr/local/opt/ruff"},
		Recipes: []engines.Recipe{
			engines.Pip{Package: "ruff"},
			engines.UV{Package: "ruff"},
			engines.Conda{Package: "ruff", NoDeps: true},
			engines.Homebrew{Formula: "ruff"},
		},
	}
}

// selfTestRuff checks the two things that we rely on: the formatter as a filter, and findings with their edits as JSON.
func selfTestRuff(ctx context.Context, programs *engines.Manager) error {
	found, err := programs.Find(ctx, Ruff())
	if err != nil {
		return err
	}
	run := func(input string, args ...string) ([]byte, error) {
		args = slices.Concat(args, []string{"--isolated", "--no-cache", "--stdin-filename", "sample.py", "-"})
		return proc.Filter(ctx, proc.Spec{Path: found.Path, Args: args, Env: programs.Environ(ctx)}, input)
	}
	formatted, err := run("x=( 1 )\n", "format", "--force-exclude")
	if err != nil {
		return err
	}
	if string(formatted) != "x = 1\n" {
		return fmt.Errorf("it formatted a line as %q", formatted)
	}
	output, err := run("x = 1\nimport os\n", slices.Concat(ruffCheck, []string{"--select=F401"})...)
	if err != nil {
		return err
	}
	var findings []finding
	if json.Unmarshal(output, &findings) != nil || len(findings) != 1 || findings[0].Code != "F401" ||
		findings[0].Location != (location{Row: 2, Column: 8}) || findings[0].Fix == nil || len(findings[0].Fix.Edits) != 1 {
		return fmt.Errorf("it reported an unused import as %.200s", output)
	}
	return nil
}

// ownTool returns the program of a name in the project's environment, or "".
func ownTool(e *generic.Engine, name string) string {
	if e.Setup.Tools == "" {
		return ""
	}
	path, _ := proc.LookPath(name, append(slices.Clone(e.Setup.Process.Env), "PATH="+e.Setup.Tools))
	return path
}

func command(ctx context.Context, e *generic.Engine, program string, args ...string) proc.Spec {
	variables := slices.Clone(e.Options.Programs.Environ(ctx))
	return proc.Spec{
		Path: program,
		Args: args,
		Dir:  e.Options.Root,
		Env:  append(variables, "NO_COLOR=1", "PYTHONDONTWRITEBYTECODE=1", "BLACK_CACHE_DIR="+e.Options.DataDir),
	}
}

// findRuff prefers the project's copy.
func findRuff(ctx context.Context, e *generic.Engine) (string, error) {
	if program := ownTool(e, Ruff().Name); program != "" {
		return program, nil
	}
	found, err := e.Options.Programs.Ensure(ctx, Ruff())
	return found.Path, err
}

// ruff returns the command that reads a file's text from its input, and the settings from around its path.
func ruff(ctx context.Context, e *generic.Engine, path string, args ...string) (proc.Spec, error) {
	program, err := findRuff(ctx, e)
	return command(ctx, e, program, append(args, "--no-cache", "--stdin-filename", path, "-")...), err
}

func format(ctx context.Context, e *generic.Engine, plan *edit.Plan, path string) error {
	args := []string{"format", "--force-exclude"}
	if settings, config := blackSettings(e.Options.Root, path); settings != nil {
		onPath, _ := proc.LookPath("black", e.Options.Programs.Environ(ctx))
		if black := cmp.Or(ownTool(e, "black"), onPath); black != "" {
			return e.PipeThrough(ctx, plan, path, "Black", command(ctx, e, black, "--quiet", "--config", config, "--stdin-filename", path, "-"))
		}
		args = append(args, inRuffTerms(settings)...)
	}
	program, err := ruff(ctx, e, path, args...)
	if err != nil {
		return err
	}
	return e.PipeThrough(ctx, plan, path, Ruff().Title, program)
}

// blackSettings returns Black's settings, and their file, if it is the formatter of a path.
// Many projects have Ruff's too, only to lint.
func blackSettings(root, path string) (settings map[string]any, config string) {
	hooks, _ := os.ReadFile(filepath.Join(root, ".pre-commit-config.yaml"))
	if strings.Contains(string(hooks), "id: ruff-format") {
		return nil, ""
	}
	for dir := filepath.Dir(path); text.Within(root, dir) && dir != path; dir, path = filepath.Dir(dir), dir {
		var manifest struct {
			Tool struct{ Black, Ruff map[string]any }
		}
		config = filepath.Join(dir, "pyproject.toml")
		content, unread := os.ReadFile(config)
		_ = toml.Unmarshal(content, &manifest) // Ruff reports a malformed one.
		switch {
		case manifest.Tool.Ruff["format"] != nil:
			return nil, ""
		case manifest.Tool.Black != nil:
			return manifest.Tool.Black, config
		case unread == nil && strings.Contains(string(hooks), "id: black"):
			return map[string]any{}, config
		}
	}
	return nil, ""
}

// inRuffTerms returns the arguments that make Ruff stand in for a Black that is not installed.
func inRuffTerms(black map[string]any) []string {
	setting := func(name string) any { return cmp.Or(black[name], black[strings.ReplaceAll(name, "-", "_")]) }
	args := []string{fmt.Sprint("--line-length=", cmp.Or(setting("line-length"), 88))}
	if setting("skip-string-normalization") == true {
		args = append(args, "--config=format.quote-style='preserve'")
	}
	if setting("skip-magic-trailing-comma") == true {
		args = append(args, "--config=format.skip-magic-trailing-comma=true")
	}
	return args
}
