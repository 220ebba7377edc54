package git

import (
	"context"
	"errors"
	"slices"
	"strings"

	"sextant/internal/fault"
	"sextant/internal/proc"
)

// Run returns what a git command prints, given an input. It takes no lock and changes no index.
func Run(ctx context.Context, env []string, dir, input string, args ...string) (string, error) {
	// Started from a hook, Sextant would inherit variables that name another repository.
	env = slices.DeleteFunc(slices.Clone(env), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return slices.Contains([]string{"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR"}, name)
	})
	program, err := proc.LookPath("git", env)
	if err != nil {
		return "", fault.New(fault.EngineMissing, "git is not on the PATH").WithHint("Ask the user to install git.")
	}
	// core.fsmonitor runs a program chosen by the repository, which would outlive the call.
	args = append([]string{"--no-optional-locks", "-c", "core.fsmonitor=false"}, args...)
	output, err := proc.Filter(ctx, proc.Spec{Path: program, Args: args, Dir: dir, Env: append(env, "LC_ALL=C")}, input)
	if exit, failed := errors.AsType[*proc.ExitError](err); failed && strings.Contains(exit.Tail, "not a git repository") {
		return "", fault.New(fault.Unsupported, "%s is not in a git repository", dir).
			WithHint("Use find_file to list its files.")
	} else if failed && exit.Code == 1 && exit.Tail == "" {
		return "", nil // That is how grep says that nothing matched.
	} else if failed {
		return "", fault.New(fault.EngineFailed, "%v", exit).WithHint("Ask the user to run `git status` in %s.", dir)
	}
	return string(output), err
}
