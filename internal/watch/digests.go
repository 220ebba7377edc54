package watch

import (
	"hash/maphash"
	"os"
)

// Digests distinguishes a change of content from a change of stamp alone. A file that cannot be read counts as absent.
type Digests map[string]uint64

// Edited notes the changed files that match, and returns those whose content is new.
func (d Digests) Edited(changes []Change, matches func(path string) bool) []string {
	var edited []string
	for _, change := range changes {
		if matches(change.Path) && d.Note(change.Path) {
			edited = append(edited, change.Path)
		}
	}
	return edited
}

// Note reads a file, and reports whether it differs from when it was last noted.
func (d Digests) Note(path string) bool {
	var digest uint64
	if content, err := os.ReadFile(path); err == nil {
		digest = maphash.Bytes(digestSeed, content)
	}
	differs := d[path] != digest
	d[path] = digest
	return differs
}
