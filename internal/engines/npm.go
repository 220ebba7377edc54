package engines

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"

	"sextant/internal/proc"
)

// NPM installs a package from the npm registry, at the program's version. No install
// script runs.
type NPM struct {
	// Node provides npm, and is installed first if need be.
	Node    Program
	Package string
	// With are more packages, each with its version: name@1.2.3.
	With []string
	// Within is a glob for the folder of the program in node_modules, for a probe that does not look there.
	Within string
}

// provider is the user's Node.js, or else Sextant's own: Debian and Ubuntu package npm apart from it.
func (n NPM) provider(ctx context.Context, j *job) Program {
	node, err := j.manager.Find(ctx, n.Node)
	if err != nil {
		return n.Node
	}
	if _, err := proc.LookPath("npm", PrependPath(j.env, filepath.Dir(node.Path))); err == nil {
		return n.Node
	}
	own := n.Node
	own.PreferExisting = false
	own.Command = ""
	own.Homes = nil
	return own
}

func (n NPM) route(ctx context.Context, j *job) (route, error) {
	return j.routeThrough(ctx, n.provider(ctx, j))
}

func (n NPM) follow(ctx context.Context, j *job) (string, error) {
	node, err := j.provide(ctx, n.provider(ctx, j))
	if err != nil {
		return "", err
	}
	j.env = PrependPath(j.env, filepath.Dir(node.Path))
	j.begin(ctx, "with npm")
	prefix := filepath.Join(j.folder, "npm")
	err = j.run(ctx, "npm", append([]string{
		"install", "--prefix", prefix, "--cache", j.scratch(), "--global=false", "--include=optional",
		"--ignore-scripts", "--no-audit", "--no-fund", "--no-update-notifier", n.Package + "@" + j.program.Version,
	}, n.With...))
	location := filepath.Join(prefix, "node_modules")
	if found, _ := fs.Glob(os.DirFS(location), n.Within); n.Within != "" && found != nil {
		location = filepath.Join(location, found[0])
	}
	return location, err
}
