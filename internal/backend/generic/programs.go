package generic

import (
	"fmt"
	"regexp"
	"strings"

	"sextant/internal/watch"
)

// PackageVersion matches the version in a package.json.
var PackageVersion = regexp.MustCompile(`"version":\s*"([^"]+)"`)

// Stamps sums up the state of some files or folders, for a Setup's Fingerprint.
func Stamps(paths []string) string {
	var sum strings.Builder
	for _, path := range paths {
		fmt.Fprintln(&sum, path, watch.StampOf(path))
	}
	return sum.String()
}
