package code

import (
	"crypto/sha256"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"

	"sextant/internal/fault"
	"sextant/internal/lang"
)

// maxMarks is how many different states of a project's problems are remembered.
const maxMarks = 64

// marks holds a project's recent checks, newest last.
type marks struct {
	mu      sync.Mutex // Guards entries.
	entries []baseline
}

type baseline struct {
	name     string
	problems *problemSet
}

// record names a check by a hash of its content, so that repeated calls do not evict another agent's mark.
func (m *marks) record(c *problemSet) string {
	digest := sha256.New()
	fmt.Fprint(digest, c.problems, c.skipped, c.partial)
	for _, language := range c.leftOut {
		fmt.Fprint(digest, language.Name)
	}
	name := fmt.Sprintf("m%x", digest.Sum(nil)[:6])
	m.mu.Lock()
	defer m.mu.Unlock()
	m.entries = append(slices.DeleteFunc(m.entries, func(entry baseline) bool { return entry.name == name }), baseline{name, c})
	m.entries = slices.Delete(m.entries, 0, max(len(m.entries)-maxMarks, 0))
	return name
}

func (m *marks) find(name string) (*problemSet, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	at := slices.IndexFunc(m.entries, func(entry baseline) bool { return entry.name == name })
	if at < 0 {
		return nil, fault.New(fault.NotFound,
			"the mark %q is unknown: only a project's last %d marks are kept, until Sextant exits", name, maxMarks).
			WithHint("Call without `since` for all problems and a new mark.")
	}
	// A mark that is used becomes more recent, but stays behind the latest check.
	entry := m.entries[at]
	last := len(m.entries) - 1
	if at < last {
		m.entries = slices.Insert(slices.Delete(m.entries, at, at+1), last-1, entry)
	}
	return entry.problems, nil
}

func (m *marks) latest() *problemSet {
	m.mu.Lock()
	defer m.mu.Unlock()
	if len(m.entries) == 0 {
		return nil
	}
	return m.entries[len(m.entries)-1].problems
}

// positions are the line numbers that messages quote, which change when code moves.
var positions = regexp.MustCompile(`(\.\w+):\d+(:\d+)?|\b([Ll]ine) \d+`)

// since returns the new and the resolved problems. A problem that only moved is neither: it is matched by the
// text of its line, then within its file, then by its text in a renamed file. Each key in more is then tried on
// the problems that remain.
func (c *problemSet) since(earlier *problemSet, more ...func(lang.Problem) string) (added, resolved []lang.Problem) {
	what := func(p lang.Problem) string {
		return fmt.Sprint(p.Severity, p.Code, positions.ReplaceAllString(p.Message, "$1$3"))
	}
	line := func(p lang.Problem) string { return strings.Join(strings.Fields(p.Text), "") }
	added = slices.Clone(c.problems)
	resolved = slices.Clone(earlier.problems)
	always := func(lang.Problem) bool { return true }
	gone := func(p lang.Problem) bool {
		_, err := os.Stat(p.Path)
		return err != nil
	}
	added, resolved = lang.RemoveMatching(added, resolved, always, func(p lang.Problem) string { return p.Path + what(p) + line(p) })
	added, resolved = lang.RemoveMatching(added, resolved, always, func(p lang.Problem) string { return p.Path + what(p) })
	added, resolved = lang.RemoveMatching(added, resolved, gone, func(p lang.Problem) string { return what(p) + line(p) })
	for _, key := range more {
		added, resolved = lang.RemoveMatching(added, resolved, always, key)
	}
	// An error that is now a warning, as after a commit, has not been fixed.
	regardless := func(p lang.Problem) string { return fmt.Sprint(p.Path, p.Code, p.Message, line(p)) }
	_, resolved = lang.RemoveMatching(added, resolved, always, regardless)
	return added, slices.DeleteFunc(resolved, func(p lang.Problem) bool {
		return p.Lint && c.skipped != nil ||
			slices.ContainsFunc(c.unchecked, func(unchecked func(lang.Problem) bool) bool { return unchecked(p) })
	})
}
