package typescript

import (
	"context"
	"path/filepath"

	"sextant/internal/backend/generic"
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

func format(ctx context.Context, e *generic.Engine, plan *edit.Plan, path string) error {
	script := nearest(e.Options.Root, path, "node_modules/prettier/"+prettierScript, "node_modules/prettier/bin-prettier.js")
	if script == "" {
		rival := nearest(e.Options.Root, path, "biome.json", "biome.jsonc", "dprint.json", ".dprint.json", "deno.json", "deno.jsonc")
		if rival != "" {
			return fault.New(fault.Unsupported, "the project has %s, which Prettier would ignore", text.Relative(e.Options.Root, rival)).
				WithHint("Run the project's own formatter.")
		}
		found, err := e.Options.Programs.Ensure(ctx, Prettier)
		if err != nil {
			return err
		}
		script = filepath.Join(found.Path, prettierScript)
	}
	node, err := e.Options.Programs.Ensure(ctx, engines.Node("typescript"))
	if err != nil {
		return err
	}
	// It reads ignore files only in the folder where it runs.
	dir := e.Options.Root
	if ignore := nearest(dir, path, ".prettierignore"); ignore != "" {
		dir = filepath.Dir(ignore)
	}
	return e.PipeThrough(ctx, plan, path, Prettier.Title, proc.Spec{
		Path: node.Path, Args: []string{script, "--no-color", "--stdin-filepath", path}, Dir: dir, Env: e.Options.Programs.Environ(ctx),
	})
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
