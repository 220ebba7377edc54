//go:build !darwin && !windows

package text

import "path/filepath"

func evalSymlinks(path string) (string, error) { return filepath.EvalSymlinks(path) }

func unresolvedLink(string) string { return "" }
