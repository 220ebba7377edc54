package typescript

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"sextant/internal/backend/generic"
	"sextant/internal/backend/typescript/nodejs"
	"sextant/internal/edit"
	"sextant/internal/engines"
	"sextant/internal/fault"
	"sextant/internal/proc"
	"sextant/internal/text"
)

// Prettier formats the projects that have no copy of their own. Its path is the folder of its npm package.
var Prettier = engines.Program{
	Name: "prettier", Title: "Prettier", Language: "typescript", Version: "3.10.3", Tested: engines.Range{Min: "3", Below: "4"},
	Probe: engines.Folder{
		Within: []string{"prettier", "node_modules/prettier", "lib/node_modules/prettier", "libexec/lib/node_modules/prettier"},
		Needs:  []string{prettierScript}, VersionFile: "package.json", Version: generic.PackageVersion,
	},
	Command: "prettier",
	Recipes: []engines.Recipe{engines.NPM{Node: engines.Node("typescript"), Package: "prettier"}},
}

const prettierScript = "bin/prettier.cjs"

var prettierConfigs = strings.Fields(`.prettierrc .prettierrc.json .prettierrc.json5 .prettierrc.yaml .prettierrc.yml .prettierrc.toml
	.prettierrc.js .prettierrc.cjs .prettierrc.mjs .prettierrc.ts prettier.config.js prettier.config.cjs prettier.config.mjs
	prettier.config.ts`)

var (
	dprintConfigs = []string{"dprint.json", "dprint.jsonc", ".dprint.json", ".dprint.jsonc"}
	// otherFormatters are the settings of those that we do not run.
	otherFormatters = []string{"deno.json", "deno.jsonc", ".oxfmtrc.json", ".oxfmtrc.jsonc"}
)

// format runs the formatter that the nearest folder configures or depends on. With none, that is Prettier.
func (e *engine) format(ctx context.Context, _ *generic.Engine, plan *edit.Plan, path string) error {
	title, command, err := e.formatterOf(ctx, path)
	if err != nil {
		return err
	}
	document, err := plan.Read(path)
	if err != nil {
		return err
	}
	output, err := e.Run(ctx, title, command, document.Text)
	if err != nil {
		return err
	}
	if !isWhole(path, document.Text, string(output)) {
		return fault.New(fault.Unsupported, "%s does not format %s", title, text.Relative(e.Options.Root, path)).
			WithHint("Nothing was written. Check whether its settings leave the file out.")
	}
	return plan.Rewrite(path, string(output))
}

// isWhole reports whether a program has printed all of a file. Some print nothing for one that they ignore, or only the
// script of a component.
func isWhole(path, input, output string) bool {
	if isComponent(path) && strings.Contains(input, "<script") && !strings.Contains(output, "<script") {
		return false
	}
	return strings.TrimSpace(output) != "" || strings.TrimSpace(input) == ""
}

func (e *engine) formatterOf(ctx context.Context, path string) (title string, _ proc.Spec, _ error) {
	root := e.Options.Root
	isBiomeOff := false
	for dir, child := filepath.Dir(path), path; text.Within(root, dir) && dir != child; dir, child = filepath.Dir(dir), dir {
		find := func(names []string) string { return nearest(dir, child, names...) }
		manifest := nodejs.ManifestIn(dir)
		biomeConfig := find(biomeConfigs)
		isBiomeOff = isBiomeOff || biomeConfig != "" && !biomeFormats(biomeConfig)
		switch {
		case find(dprintConfigs) != "":
			command, err := e.ownCommand(ctx, dir, "dprint", "dprint")
			return "dprint", withArgs(command, "fmt", "--stdin", path), err
		case biomeConfig != "" && !isBiomeOff:
			return e.biomeFormatter(ctx, dir, path)
		case find(prettierConfigs) != "" || manifest.Prettier != nil:
			return e.prettier(ctx, path)
		case find(otherFormatters) != "" && !e.declares(path, "prettier"):
			return "", proc.Spec{}, fault.
				New(fault.Unsupported, "the project has %s, which Prettier would ignore", text.Relative(root, find(otherFormatters))).
				WithHint("Run the project's own formatter.")
		}
	}
	if !isBiomeOff && e.declares(path, biomePackage) && !e.declares(path, "prettier") {
		return e.biomeFormatter(ctx, e.project.packageOf(path), path)
	}
	return e.prettier(ctx, path)
}

func (e *engine) biomeFormatter(ctx context.Context, dir, path string) (title string, _ proc.Spec, _ error) {
	command, err := e.ownCommand(ctx, dir, biome.title, biomePackage)
	return biome.title, withArgs(command, "format", "--stdin-file-path="+path), err
}

// biomeFormats reports whether a configuration leaves Biome's formatter on for JavaScript.
func biomeFormats(config string) bool {
	document, err := text.ReadFile(config, "")
	if err != nil {
		return true
	}
	settings, err := hujson.Parse([]byte(document.Text))
	if err != nil {
		return true // Biome will say what is wrong.
	}
	enabled := cmp.Or(settings.Find("/javascript/formatter/enabled"), settings.Find("/formatter/enabled"))
	return enabled == nil || enabled.Value.Kind() != 'f'
}

// declares reports whether a package around a file depends on another directly.
func (e *engine) declares(path, dependency string) bool {
	for dir := range e.project.packages {
		if text.Within(dir, path) && slices.Contains(nodejs.ManifestIn(dir).DependencyNames(), dependency) {
			return true
		}
	}
	return false
}

// prettier returns the project's own, or else ours. One that only a dependency brings is not the project's.
func (e *engine) prettier(ctx context.Context, path string) (title string, _ proc.Spec, _ error) {
	script := nodejs.ScriptOf(filepath.Dir(path), "prettier", "prettier")
	if script == "" || !e.declares(path, "prettier") {
		found, err := e.Options.Programs.Ensure(ctx, Prettier)
		if err != nil {
			return "", proc.Spec{}, err
		}
		script = filepath.Join(found.Path, prettierScript)
	}
	command, err := nodejs.Command(ctx, e.Options.Programs)
	// It reads ignore files only in the folder where it runs.
	command.Dir = e.Options.Root
	if ignore := nearest(e.Options.Root, path, ".prettierignore"); ignore != "" {
		command.Dir = filepath.Dir(ignore)
	}
	return Prettier.Title, withArgs(command, script, "--no-color", "--stdin-filepath", path), err
}

// nearest returns the first of some names that is beside a file, or in a folder of the project above it.
func nearest(root, path string, names ...string) string {
	for dir := filepath.Dir(path); text.Within(root, dir) && dir != path; dir, path = filepath.Dir(dir), dir {
		for _, name := range names {
			if text.Exists(filepath.Join(dir, name)) {
				return filepath.Join(dir, name)
			}
		}
	}
	return ""
}
