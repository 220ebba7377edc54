package run

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"sextant/internal/code"
	"sextant/internal/fault"
	"sextant/internal/lang"
	"sextant/internal/proc"
	"sextant/internal/text"
	"sextant/internal/workspace"
)

// Config is an editor's launch configuration.
type Config struct {
	Name, Type string
	// path is its file.
	path     string
	template lang.Template
	envFiles []string
	// tests are the tests that it runs, if it names any.
	tests []string
	// program is the one that it runs, if it names one.
	program string
}

// templateWith adds a caller's own arguments and environment, which come last.
func (c Config) templateWith(args, env []string) (lang.Template, error) {
	for _, entry := range env {
		if name, _, found := strings.Cut(entry, "="); !found || name == "" {
			return lang.Template{}, fault.New(fault.InvalidArgument, "%q in `env` sets no variable", entry).
				WithHint("Write each entry as NAME=value.")
		}
	}
	template := c.template
	template.Args = slices.Concat(template.Args, args)
	template.Env = slices.Concat(template.Env, env)
	if strings.ContainsRune(strings.Join(slices.Concat(args, env), ""), 0) {
		return template, fault.New(fault.InvalidArgument, "`args` or `env` has a NUL character").WithHint("No process can be given one.")
	}
	return template, nil
}

// configsOf reads a project's launch configurations. One that is malformed is a gap.
func configsOf(ctx context.Context, project *workspace.Project) (configs []Config, gaps []lang.Gap, err error) {
	files, err := code.FindFiles(ctx, project, "*.launch", code.FileFilter{})
	if err != nil {
		return nil, nil, err
	}
	for _, path := range append(files.Paths, filepath.Join(project.Root, ".vscode", "launch.json")) {
		read := readEclipse
		if filepath.Ext(path) == ".json" {
			read = readVSCode
		}
		document, err := readInside(project, path)
		var some []Config
		if err == nil {
			some, err = read(path, document.Text)
		}
		configs = append(configs, some...)
		if err != nil && !fault.Is(err, fault.NotFound) {
			gaps = append(gaps, lang.Gap{
				Path:   path,
				Reason: "its launch configurations cannot be read: " + fault.From(err).Message,
			})
		}
	}
	return configs, gaps, nil
}

func readInside(project *workspace.Project, path string) (*text.Document, error) {
	if !project.Contains(text.Canonical(path)) {
		return nil, fault.New(fault.OutsideProject, "%s resolves to a path outside the project", path).
			WithHint("Move the file into the project.")
	}
	return text.ReadFile(path, "")
}

// configNamed returns a configuration with its variables filled in, or the empty one for no name.
func configNamed(ctx context.Context, project *workspace.Project, name string) (Config, error) {
	if name == "" {
		return Config{}, nil
	}
	configs, gaps, err := configsOf(ctx, project)
	if err != nil {
		return Config{}, err
	}
	at := slices.IndexFunc(configs, func(config Config) bool { return config.Name == name })
	if at >= 0 {
		return configs[at].expanded(project, project.Environ(ctx))
	}
	failure := fault.New(fault.NotFound, "no launch configuration is named %q", name).
		WithHint("Launch configurations come from Eclipse's .launch files and .vscode/launch.json.")
	for _, config := range configs {
		failure.Candidates = append(failure.Candidates, config.Name)
	}
	if len(gaps) > 0 {
		failure.Hint = "It may be in " + text.Relative(project.Root, gaps[0].Path) + ", but " + gaps[0].Reason
	}
	return Config{}, failure
}

var variable = regexp.MustCompile(`\$\{([^}:]+)(?::([^}]*))?\}`)

func (c Config) expanded(project *workspace.Project, env []string) (_ Config, failure error) {
	expand := func(written string) string {
		return variable.ReplaceAllStringFunc(written, func(whole string) string {
			parts := variable.FindStringSubmatch(whole)
			switch parts[1] {
			case "workspaceFolder", "workspaceRoot", "cwd":
				return project.Root
			case "workspaceFolderBasename":
				return filepath.Base(project.Root)
			case "project_loc", "workspace_loc":
				return eclipseLocation(project.Root, c.path, parts[1], parts[2])
			case "pathSeparator", "/":
				return string(filepath.Separator)
			case "userHome":
				return cmp.Or(proc.Getenv(env, "HOME"), proc.Getenv(env, "USERPROFILE"))
			case "env", "env_var":
				return proc.Getenv(env, parts[2])
			}
			failure = fault.New(fault.Unsupported,
				"the launch configuration %q uses %s, which only its editor can resolve", c.Name, whole).
				WithHint("Replace the variable with its value, or choose another configuration.")
			return ""
		})
	}
	within := func(path string) string {
		path = expand(path)
		if filepath.IsAbs(path) {
			return path
		}
		return filepath.Join(project.Root, path)
	}
	// A run of tests has no use for the program, so a variable of the editor's there must not fail it.
	c.program = expand(c.program)
	if failure != nil {
		c.program = ""
		failure = nil
	}
	for _, list := range [][]string{c.template.Args, c.template.RuntimeArgs, c.template.Env} {
		for i := range list {
			list[i] = expand(list[i])
		}
	}
	for _, file := range slices.Backward(c.envFiles) {
		document, err := readInside(project, within(file))
		if err != nil {
			return c, cmp.Or(failure, err)
		}
		c.template.Env = append(environmentIn(document.Text), c.template.Env...)
	}
	if c.template.Dir != "" {
		c.template.Dir = within(c.template.Dir)
		if info, err := os.Stat(c.template.Dir); failure == nil && (err != nil || !info.IsDir()) {
			failure = fault.New(fault.NotFound, "the launch configuration %q has the working directory %s, which is not a folder",
				c.Name, c.template.Dir).
				WithHint("Correct the working directory, or choose another configuration.")
		}
	}
	return c, failure
}

var assignment = regexp.MustCompile(`(?m)^\s*(?:export\s+)?([\w.-]+)\s*=[ \t]*(?:"([^"]*)"|'([^']*)'|(.*?))[ \t\r]*(?:\s#.*)?$`)

// environmentIn reads a .env file.
func environmentIn(content string) (env []string) {
	for _, parts := range assignment.FindAllStringSubmatch(content, -1) {
		env = append(env, parts[1]+"="+strings.ReplaceAll(parts[2], `\n`, "\n")+parts[3]+parts[4])
	}
	return env
}

// splitArguments splits a line at whitespace outside quotes and variables. No shell is involved, and a
// backslash escapes only a quote, since Windows paths contain backslashes.
func splitArguments(line string) (arguments []string) {
	var word strings.Builder
	var closing rune
	started := false
	runes := []rune(line)
	for i := 0; i < len(runes); i++ {
		r := runes[i]
		switch {
		case r == '\\' && i+1 < len(runes) && runes[i+1] == '"':
			word.WriteRune('"')
			i++
		case r == closing && r != '}':
			closing = 0
		case closing == 0 && (r == '"' || r == '\'' && strings.ContainsRune(string(runes[i+1:]), r)):
			closing = r
		case closing == 0 && unicode.IsSpace(r):
			if started {
				arguments = append(arguments, word.String())
			}
			word.Reset()
			started = false
			continue
		default:
			if r == closing {
				closing = 0
			} else if closing == 0 && r == '{' && i > 0 && runes[i-1] == '$' {
				closing = '}'
			}
			word.WriteRune(r)
		}
		started = true
	}
	if started {
		arguments = append(arguments, word.String())
	}
	return arguments
}
