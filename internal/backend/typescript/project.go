package typescript

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/git-pkgs/gitignore"
	"github.com/tailscale/hujson"

	"sextant/internal/backend/typescript/nodejs"
	"sextant/internal/lang"
	"sextant/internal/proc"
	"sextant/internal/text"
)

// A project is the packages and the configurations of a repository.
type project struct {
	root     string
	packages map[string]bool
	// settings are the JSON files that the compiler reads.
	settings []string
	// installed are the files and folders that change when packages are installed.
	installed []string
	ignored   *gitignore.Matcher
}

func readProject(startOptions lang.StartOptions) *project {
	p := &project{root: startOptions.Root, packages: map[string]bool{startOptions.Root: true}, ignored: gitignore.New("")}
	// Given a root, the library would run git, and only package proc starts processes.
	p.ignored.AddFromFile(filepath.Join(p.root, ".git", "info", "exclude"), "")
	p.ignored.AddFromFile(filepath.Join(p.root, ".gitignore"), "")
	for _, file := range startOptions.Files {
		if dir := filepath.Dir(file.Path); filepath.Base(file.Path) == "package.json" && !p.packages[dir] {
			p.packages[dir] = true
			p.ignored.AddFromFile(filepath.Join(dir, ".gitignore"), text.Relative(p.root, dir))
		}
	}
	for _, file := range startOptions.Files {
		if (isConfig(file.Path) || filepath.Base(file.Path) == "package.json") && p.generated(file.Path) == "" {
			p.settings = append(p.settings, file.Path)
		}
	}
	for dir := range p.packages {
		for _, name := range []string{"", "@types", ".package-lock.json", ".modules.yaml", ".yarn-state.yml", ".yarn-integrity"} {
			if name == "" || name == "@types" || dir == p.root {
				p.installed = append(p.installed, filepath.Join(dir, "node_modules", name))
			}
		}
	}
	slices.Sort(p.installed)
	return p
}

var (
	// checkCommand matches a command of a script that checks types. The group has its arguments.
	checkCommand   = regexp.MustCompile(`(?:^|[\s"'])(?:tsc|tsgo|vue-tsc|svelte-check)(\s[^&|;]*|$)`)
	configArgument = regexp.MustCompile(`[^\s"'=]+\.json`)
)

// configs returns the configurations that the project's own checks may use. Of two that include a file, the earlier
// decides: one that a script checks with comes before a standard one that none does.
func (p *project) configs() []string {
	var standard, named []string
	for _, dir := range p.outermostFirst() {
		scripts := nodejs.ManifestIn(dir).Scripts
		for _, name := range slices.Sorted(maps.Keys(scripts)) {
			for _, command := range checkCommand.FindAllStringSubmatch(scripts[name], -1) {
				path := filepath.Join(dir, cmp.Or(configArgument.FindString(command[1]), "tsconfig.json"))
				if isStandardConfig(path) {
					standard = append(standard, path)
				} else {
					named = append(named, path)
				}
			}
		}
	}
	var configs []string
	for _, path := range slices.Concat(standard, named, slices.DeleteFunc(slices.Clone(p.settings), isNotStandardConfig)) {
		if slices.Contains(p.settings, path) && !slices.Contains(configs, path) {
			configs = append(configs, path)
		}
	}
	return configs
}

// hasScriptWith reports whether a script of any package has a word.
func (p *project) hasScriptWith(word string) bool {
	for dir := range p.packages {
		for _, script := range nodejs.ManifestIn(dir).Scripts {
			if text.WordOffsets(script, word) != nil {
				return true
			}
		}
	}
	return false
}

// testConfigs returns the other configurations, with which ts-jest checks tests.
func (p *project) testConfigs() (paths []string) {
	checked := p.configs()
	for _, dir := range p.outermostFirst() {
		paths = append(paths, configsOfJest(dir)...)
	}
	return slices.DeleteFunc(paths, func(path string) bool { return slices.Contains(checked, path) || !slices.Contains(p.settings, path) })
}

var jestConfigOption = regexp.MustCompile(`(?i)\btsconfig["']?\s*:\s*["'](?:<rootDir>)?([^"']+\.json)`)

func configsOfJest(dir string) (paths []string) {
	for _, name := range strings.Fields("package.json jest.config.js jest.config.ts jest.config.cjs jest.config.mjs") {
		if document, err := text.ReadFile(filepath.Join(dir, name), ""); err == nil {
			for _, found := range jestConfigOption.FindAllStringSubmatch(document.Text, -1) {
				paths = append(paths, filepath.Join(dir, found[1]))
			}
		}
	}
	return paths
}

func isNotStandardConfig(path string) bool { return !isStandardConfig(path) }

func isStandardConfig(path string) bool {
	return filepath.Base(path) == "tsconfig.json" || filepath.Base(path) == "jsconfig.json"
}

// dependencies returns the folders of the installed packages that a package.json names.
func (p *project) dependencies() []string {
	var dirs []string
	for dir := range p.packages {
		m := nodejs.ManifestIn(dir)
		for _, names := range []map[string]any{m.Dependencies, m.DevDependencies} {
			for name := range names {
				for _, base := range []string{dir, p.root} {
					installed := text.Canonical(filepath.Join(base, "node_modules", name))
					if name != "typescript" && text.Within(p.root, installed) &&
						!p.packages[installed] {
						dirs = append(dirs, installed)
					}
				}
			}
		}
	}
	slices.Sort(dirs)
	return slices.Compact(dirs)
}

var outputFolders = []string{
	"dist",
	"build",
	"out",
	"lib",
	"esm",
	"cjs",
	"es",
	"coverage",
	"storybook-static",
	".output",
	".vercel",
}

// generated returns the package that a file was built from: it is minified, or is in
// one of the usual output folders and ignored by git. Either sign alone also fits sources.
func (p *project) generated(path string) string {
	child := path
	for dir := filepath.Dir(path); text.Within(p.root, dir) && dir != child; dir, child = filepath.Dir(dir), dir {
		if p.packages[dir] && (strings.HasSuffix(path, ".min.js") ||
			slices.Contains(outputFolders, filepath.Base(child)) && p.ignored.MatchPath(text.Relative(p.root, child), true)) {
			return dir
		}
	}
	return ""
}

var jsonPlace = regexp.MustCompile(`line (\d+), column (\d+)`)

// malformed returns the settings that are not JSON. The server goes on with what it could read.
func (p *project) malformed() []lang.Problem {
	var problems []lang.Problem
	for _, path := range p.settings {
		document, err := text.ReadFile(path, "")
		if err != nil || strings.TrimSpace(document.Text) == "" {
			continue
		}
		if _, err := hujson.Parse([]byte(document.Text)); err != nil {
			problem := lang.Problem{
				Path:    path,
				At:      text.Position{Line: 1, Column: 1},
				Message: strings.TrimPrefix(err.Error(), "hujson: "),
				Code:    "settings",
			}
			if place := jsonPlace.FindStringSubmatch(problem.Message); place != nil {
				problem.At = text.ParsePosition(place[1], place[2])
			}
			problems = append(problems, problem)
		}
	}
	return problems
}

var compilerError = regexp.MustCompile(`(?m)^(?:(.+)\((\d+),(\d+)\): )?error TS(\d+): (.*)`)

// noInputs is an error that depends on the sources, and so would not stay true.
const noInputs = "18003"

// removedIn7 are the errors for settings that earlier versions of TypeScript accept.
var removedIn7 = []string{"5011", "5090", "5102", "5108"}

// check has the compiler judge each configuration, as the server reports nothing of them when asked.
func (p *project) check(ctx context.Context, compiler proc.Spec) ([]lang.Problem, error) {
	var problems []lang.Problem
	malformed := p.malformed()
	for _, config := range p.settings {
		if !isStandardConfig(config) {
			continue
		}
		compiler.Args = []string{"--project", config, "--listFilesOnly", "--pretty", "false"}
		output, err := proc.Output(ctx, compiler)
		if failed := new(proc.ExitError); err != nil && !errors.As(err, &failed) {
			return nil, err
		}
		for _, found := range compilerError.FindAllStringSubmatch(string(output), -1) {
			at := text.ParsePosition(found[2], found[3])
			problem := lang.Problem{Path: config, At: at, Code: found[4], Message: strings.TrimSpace(found[5])}
			if found[1] != "" {
				problem.Path = filepath.Join(p.root, found[1])
			}
			if slices.Contains(removedIn7, problem.Code) {
				problem.Severity = lang.Warning
				problem.Message = "In TypeScript 7, which Sextant checks with: " + problem.Message
			}
			known := func(other lang.Problem) bool { return other.Path == problem.Path }
			if filepath.Ext(problem.Path) == ".json" && problem.Code != noInputs && !slices.ContainsFunc(malformed, known) {
				problems = append(problems, problem)
			}
		}
	}
	return problems, nil
}
