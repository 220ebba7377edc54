package workspace

import (
	"fmt"
	"hash/maphash"
	"slices"

	"sextant/internal/git"
	"sextant/internal/text"
)

// DependsOn says that the answer is about the names. Once that or DependsOnFile has been called, a change
// during the call counts against the answer only if it touches a line with one of the names, is in one of
// the files or in a build file, or alters the answer. Without either, every change counts.
func (v *View) DependsOn(names ...string) {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.narrowed = true
	for _, name := range names {
		if !slices.Contains(v.names, name) {
			v.names = append(v.names, name)
		}
	}
}

// DependsOnFile says that the answer is about the whole text of a file.
func (v *View) DependsOnFile(path string) {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.narrowed = true
	v.files = append(v.files, path)
}

// A fingerprint stands for the part of a changed file that an answer depends on. The zero value is for a file that did not change.
type fingerprint struct {
	kind   fingerprintKind
	digest uint64
}

type fingerprintKind int

const (
	unchanged fingerprintKind = iota
	wholeText
	linesWithNames
	// ignoredOutput is for a file that git ignores. It counts only through the answer.
	ignoredOutput
)

var fingerprintSeed = maphash.MakeSeed()

// isHarmless reports whether a change cannot have mixed two states into an answer that the attempt before also gave.
func (f fingerprint) isHarmless(earlier fingerprint) bool {
	// In the last case, the earlier attempt gave this answer while the file was unchanged.
	return f == earlier || f.kind == ignoredOutput || f.kind == linesWithNames && earlier.kind == unchanged
}

func (v *View) fingerprints(paths []string) map[string]fingerprint {
	if len(paths) == 0 {
		return nil
	}
	v.mu.Lock()
	narrowed, names, files := v.narrowed, v.names, v.files
	v.mu.Unlock()
	ignores := git.NewIgnores(v.Project.Folders())
	all := map[string]fingerprint{}
	for _, path := range paths {
		isNamed := slices.Contains(files, path)
		if !isNamed && ignores.Match(path, false) {
			all[path] = fingerprint{kind: ignoredOutput}
			continue
		}
		document, err := text.ReadFile(path, "")
		if err != nil {
			document = text.NewDocument("")
		}
		if !narrowed || isNamed || v.Project.LanguageOf(path) == nil {
			all[path] = fingerprint{wholeText, maphash.String(fingerprintSeed, document.Text)}
			continue
		}
		var digest maphash.Hash
		digest.SetSeed(fingerprintSeed)
		for _, line := range document.LinesWith(names...) {
			fmt.Fprintln(&digest, line, document.Line(line))
		}
		all[path] = fingerprint{linesWithNames, digest.Sum64()}
	}
	return all
}
