package proc

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

// Getenv returns a variable's value as a child given env would see it: the
// last entry wins.
func Getenv(env []string, name string) string {
	for _, entry := range slices.Backward(env) {
		key, value, _ := strings.Cut(entry, "=")
		if key == name || runtime.GOOS == "windows" && strings.EqualFold(key, name) {
			return value
		}
	}
	return ""
}

// LookPath finds an executable on the PATH of env, which need not be ours.
func LookPath(name string, env []string) (string, error) {
	if all := LookPathAll(name, env); len(all) > 0 {
		return all[0], nil
	}
	return "", fmt.Errorf("%s: %w", name, exec.ErrNotFound)
}

// LookPathAll lists every executable of that name on the PATH of env, in order. An absolute path stands for itself.
func LookPathAll(name string, env []string) []string {
	if filepath.IsAbs(name) {
		if path, err := executable(name); err == nil {
			return []string{path}
		}
		return nil
	}
	var all []string
	for _, dir := range filepath.SplitList(Getenv(env, "PATH")) {
		// A relative entry would let the working folder supply the program.
		if !filepath.IsAbs(dir) {
			continue
		}
		if path, err := executable(filepath.Join(dir, name)); err == nil && !slices.Contains(all, path) {
			all = append(all, path)
		}
	}
	return all
}

func executable(path string) (string, error) {
	if isMissingDeveloperTool(runtime.GOOS, path, hasDeveloperTools) {
		return "", exec.ErrNotFound
	}
	return exec.LookPath(path)
}
