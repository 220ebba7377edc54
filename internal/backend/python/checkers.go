package python

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"sextant/internal/backend/generic"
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
}

// invocations are how the scripts of a project's folder run each checker.
type invocations struct{ mypy, pyright, ty invocation }

func invocationsIn(dir string, scripts []string) invocations {
	return invocations{
		mypy:    findInvocation(dir, scripts, "mypy"),
		pyright: findInvocation(dir, scripts, "(?:based)?pyright"),
		ty:      findInvocation(dir, scripts, `ty["']?,?[ \t]+["']?check`),
	}
}

// checkedDirs leaves out joined folders, which have environments of their own.
func (p project) checkedDirs() []string {
	return slices.DeleteFunc(slices.Clone(p.dirs), func(dir string) bool { return !text.Within(p.root, dir) })
}

func (p project) findCheckers(env environment) projectCheckers {
	var found projectCheckers
	add := func(name string, checker projectChecker) {
		if checker != nil {
			found.installed = append(found.installed, checker)
		} else if !slices.Contains(found.absent, name) {
			found.absent = append(found.absent, name)
		}
	}
	for _, dir := range p.checkedDirs() {
		runs := invocationsIn(dir, scriptsIn(dir))
		if settings := mypySettings(dir); settings != nil || runs.mypy.targets != nil {
			add("mypy", findMypy(dir, settings, runs.mypy, env))
		}
		if pyrightSettings(dir, "basedpyright") != nil && !runs.pyright.isOtherUse || runs.pyright.targets != nil {
			add("pyright", findPyright(p.root, dir, runs.pyright, env))
		}
		if settings := tySettings(dir); settings != nil || runs.ty.targets != nil {
			add("ty", findTy(dir, settings, runs.ty, env))
		}
	}
	return found
}

// checkersFingerprint returns a function that sums up what findCheckers reads besides the settings files and the
// environment. It reads the scripts again only when one of them, or one of their folders, has changed.
func (p project) checkersFingerprint() func() string {
	var watched []string
	var stamps, sum string
	return func() string {
		if watched != nil && generic.Stamps(watched) == stamps {
			return sum
		}
		watched, stamps, sum = nil, "", ""
		for _, dir := range p.checkedDirs() {
			scripts := scriptsIn(dir)
			modules := filepath.Join(dir, "node_modules")
			paths := append([]string{dir, modules, filepath.Join(dir, "scripts"), filepath.Join(dir, ".github", "workflows")}, scripts...)
			_, bases := readPyrightConfig(dir, "basedpyright")
			paths = append(paths, bases...)
			watched = append(watched, paths...)
			stamps += generic.Stamps(paths)
			sum += fmt.Sprint(invocationsIn(dir, scripts)) + generic.Stamps(bases) +
				generic.Stamps([]string{filepath.Join(modules, "pyright"), filepath.Join(modules, "basedpyright")})
		}
		return sum
	}
}
