package testrun

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"sextant/internal/backend/java/build"
	"sextant/internal/lang"
)

var (
	// mavenOnlyValue matches the names that Maven looks up in itself or the machine. It leaves other unknown ones as they are.
	mavenOnlyValue = regexp.MustCompile(`^(?:project|pom|env|settings|session|maven|java|os|user)\.`)
	neverFiltered  = []string{".jpg", ".jpeg", ".gif", ".bmp", ".png"}
)

// resources is the folder for what the build would filter or move of the nth unit.
func (c *classSnapshot) resources(n int) string {
	return filepath.Join(c.dir, ".resources", strconv.Itoa(n))
}

// copyResources does to a unit's resources what Maven would.
func (r *testRun) copyResources(running build.Running, into string) error {
	for _, c := range running.Copies {
		err := fs.WalkDir(os.DirFS(c.Dir), ".", func(name string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() || len(c.Includes) > 0 && !matchesAny(c.Includes, name) || matchesAny(c.Excludes, name) {
				return err
			}
			source := filepath.Join(c.Dir, name)
			content, err := os.ReadFile(source)
			if err != nil {
				return err
			}
			if c.Filtered && !slices.Contains(neverFiltered, filepath.Ext(name)) {
				content = r.filtered(running, source, content)
			}
			target := filepath.Join(into, c.Target, name)
			if err := os.MkdirAll(filepath.Dir(target), 0o700); err != nil {
				return err
			}
			return os.WriteFile(target, content, 0o600)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// matchesAny takes Ant's patterns, in which a final slash stands for all below.
func matchesAny(patterns []string, name string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		if strings.HasSuffix(pattern, "/") {
			pattern += "**"
		}
		return doublestar.MatchUnvalidated(pattern, name)
	})
}

func (r *testRun) filtered(running build.Running, source string, content []byte) []byte {
	for _, delimiter := range running.Delimiters {
		start, end, differ := strings.Cut(delimiter, "*")
		if !differ {
			end = start
		}
		placeholder := regexp.MustCompile(regexp.QuoteMeta(start) + `[\w.-]+` + regexp.QuoteMeta(end))
		content = placeholder.ReplaceAllFunc(content, func(written []byte) []byte {
			name := written[len(start) : len(written)-len(end)]
			if value, known := running.FilterValues[string(name)]; known {
				return []byte(value)
			}
			if mavenOnlyValue.Match(name) {
				reason := "only Maven can fill in " + string(written) + "; pass `runner` build if a test reads it"
				r.Gaps = append(slices.Clip(r.Gaps), lang.Gap{Path: source, Reason: reason})
			}
			return written
		})
	}
	return content
}
