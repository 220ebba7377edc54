package python

import (
	"context"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"golang.org/x/sync/semaphore"

	"sextant/internal/backend/generic"
	"sextant/internal/engines"
	"sextant/internal/lang"
	"sextant/internal/lsp"
	"sextant/internal/proc"
	"sextant/internal/text"
)

// findPyright returns nil unless the project installs pyright or basedpyright, from PyPI or from npm.
func findPyright(root, dir string, run invocation, env environment) projectChecker {
	for _, name := range []string{"basedpyright", "pyright"} {
		homes := []string{filepath.Join(dir, "node_modules", name), filepath.Join(root, "node_modules", name)}
		if wheel := env.packageDir(name); wheel != "" {
			homes = append(homes, wheel, filepath.Join(wheel, "dist"))
		}
		at := slices.IndexFunc(homes, func(home string) bool { return text.Exists(filepath.Join(home, pyrightScript)) })
		settings := pyrightSettings(dir, name)
		if at < 0 || settings == nil && run.targets == nil {
			continue
		}
		found := engines.Found{Path: homes[at]}
		if version := generic.PackageVersion.FindStringSubmatch(readText(filepath.Join(found.Path, "package.json"))); version != nil {
			found.Version = version[1]
		}
		excluded := slices.Concat(settings.strings("exclude"), settings.strings("ignore"), []string{"**/node_modules", "**/.*"})
		return &checkerServer{
			title: name, dir: dir, server: pyrightServer(), checking: semaphore.NewWeighted(1),
			launch: func(ctx context.Context, options lang.StartOptions) (generic.Setup, bool, error) {
				setup, err := pyrightSetup(ctx, options, found, env, nil)
				return setup, settings["failOnWarnings"] == true || slices.Contains(run.flags, "--warnings"), err
			},
			covers: func(path string, _ bool) bool {
				if run.targets != nil {
					return run.names(path) && isSelected(dir, path, nil, excluded)
				}
				return isSelected(dir, path, settings.strings("include"), excluded)
			},
		}
	}
	return nil
}

// tyExcluded are the folders that ty leaves out by default, of those in which Sextant sees sources.
var tyExcluded = []string{"**/.direnv", "**/.pants.d", "**/.pytype", "**/__pypackages__", "**/_build", "**/buck-out", "**/dist"}

// findTy returns nil unless the project's environment has ty.
func findTy(dir string, settings table, run invocation, env environment) projectChecker {
	program, err := proc.LookPath("ty", []string{"PATH=" + env.tools()})
	if env.tools() == "" || err != nil {
		return nil
	}
	src := settings.at("src")
	return &checkerServer{
		title: "ty", dir: dir, server: tyServer(), checking: semaphore.NewWeighted(1),
		launch: func(ctx context.Context, options lang.StartOptions) (generic.Setup, bool, error) {
			ask := func(args ...string) (string, error) {
				output, err := proc.Output(ctx, proc.Spec{Path: program, Args: args, Dir: dir, Env: options.Programs.Environ(ctx)})
				return string(output), err
			}
			found := engines.Found{Path: program}
			version, err := ask("--version")
			if match := tyVersion.FindStringSubmatch(version); match != nil {
				found.Version = match[1]
			}
			failsOnWarning, isSet := settings.at("terminal")["error-on-warning"].(bool)
			if slices.Contains(run.flags, "--error-on-warning") || slices.Contains(run.flags, "--exit-zero-on-warning") {
				failsOnWarning = slices.Contains(run.flags, "--error-on-warning")
			} else if !isSet && err == nil {
				// The default changed when this flag was added.
				var help string
				help, err = ask("check", "--help")
				failsOnWarning = strings.Contains(help, "--exit-zero-on-warning")
			}
			return tySetup(ctx, options, found, "", lsp.Object{"environment": tyEnvironment(env, nil)}), failsOnWarning, err
		},
		covers: func(path string, isIgnored bool) bool {
			isIgnored = isIgnored && src["respect-ignore-files"] != false
			return !isIgnored && (run.targets == nil || run.names(path)) &&
				isSelected(dir, path, src.strings("include"), slices.Concat(tyExcluded, src.strings("exclude")))
		},
	}
}

// isSelected applies globs that start at a folder, and that take in all below a match. With none to include, all
// is included. The last exclusion that matches decides, and one that begins with ! takes a file back.
func isSelected(dir, file string, include, exclude []string) bool {
	name := filepath.ToSlash(text.Relative(dir, file))
	matches := func(glob string) bool {
		glob = path.Clean(filepath.ToSlash(glob))
		return doublestar.MatchUnvalidated(glob, name) || doublestar.MatchUnvalidated(path.Join(glob, "**"), name)
	}
	isExcluded := false
	for _, entry := range exclude {
		if glob, isNegated := strings.CutPrefix(entry, "!"); matches(glob) {
			isExcluded = !isNegated
		}
	}
	return text.Within(dir, file) && !isExcluded && (include == nil || slices.ContainsFunc(include, matches))
}
