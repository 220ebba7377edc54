package python

import (
	"context"
	"path/filepath"
	"slices"

	"sextant/internal/lang"
	"sextant/internal/text"
	"sextant/internal/watch"
)

// A projectChecker is a type checker that a project configures and installs. It decides what is an error in the
// files that it covers.
type projectChecker interface {
	name() string
	// note takes the changes that the engine has synced. It never waits.
	note(changes []watch.Change)
	// check sees the sources as the engine does, with its overlay. It is safe for concurrent use.
	check(ctx context.Context, e *engine) (verdict, error)
	close()
}

// A verdict is what a projectChecker found.
type verdict struct {
	lang.Problems
	covered map[string]bool
}

// projectCheckers are the type checkers that a repository's projects configure.
type projectCheckers struct {
	installed []projectChecker
	// absent are the names of those that are not installed.
	absent []string
	// scripts are the files from which a checker's arguments were read.
	scripts []string
}

// findCheckers leaves out joined folders, which have environments of their own.
func (p project) findCheckers(env environment) projectCheckers {
	var found projectCheckers
	add := func(name string, checker projectChecker) {
		if checker != nil {
			found.installed = append(found.installed, checker)
		} else if !slices.Contains(found.absent, name) {
			found.absent = append(found.absent, name)
		}
	}
	for _, dir := range p.dirs {
		if !text.Within(p.root, dir) {
			continue
		}
		if settings := mypySettings(dir); settings != nil {
			checker, scripts := findMypy(dir, settings, env)
			add("mypy", checker)
			found.scripts = append(found.scripts, scripts...)
		}
		if pyrightSettings(dir, "basedpyright") != nil {
			add("pyright", findPyright(p.root, dir, env))
			found.scripts = append(found.scripts, filepath.Join(dir, "node_modules", "pyright"))
		}
		if settings := tySettings(dir); settings != nil {
			add("ty", findTy(dir, settings, env))
		}
	}
	return found
}
