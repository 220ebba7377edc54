package build

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"sextant/internal/text"
)

// Outdated is a generator's input that its output does not reflect.
type Outdated struct {
	Generator, Input string
	// Missing is set if there is no output at all.
	Missing bool
}

// Outdated compares the inputs and the outputs of the unit's generators as they are on disk.
func (i *Importer) Outdated(u Unit) (all []Outdated) {
	for _, g := range u.Generation {
		input, changed := u.newestInput(g)
		if input == "" || hasSource(u.outputsOf(g), changed) {
			continue
		}
		// A generator may leave alone a file whose text would be the same.
		if u.writesNothing(g) || u.lastCompiled().After(changed) {
			continue
		}
		missing := !hasSource(u.outputsOf(g), time.Time{})
		if built, err := os.Stat(i.builtFile(u)); missing || err != nil || built.ModTime().Before(changed) {
			all = append(all, Outdated{Generator: g.Name, Input: input, Missing: missing})
		}
	}
	return slices.Compact(all)
}

// NoteBuilt records that a unit's whole build, begun at a time, has succeeded. Gradle leaves no sign of that
// where an input has a new time and the same content.
func (i *Importer) NoteBuilt(u Unit, started time.Time) error {
	return errors.Join(os.WriteFile(i.builtFile(u), nil, 0o600), os.Chtimes(i.builtFile(u), started, started))
}

func (i *Importer) builtFile(u Unit) string {
	return filepath.Join(i.DataDir, fmt.Sprintf("built-%.6x", sha256.Sum256([]byte(u.Top))))
}

// activeGenerators leaves out of Generators those that have shown that they write no Java.
func (u Unit) activeGenerators() []string {
	return slices.DeleteFunc(slices.Clone(u.Generators), func(name string) bool {
		return slices.ContainsFunc(u.Generation, func(g Generator) bool { return g.Name == name && u.writesNothing(g) })
	})
}

// writesNothing reports whether a step that was only guessed to be a generator has run, and left no source.
func (u Unit) writesNothing(g Generator) bool {
	return g.Guessed && !u.lastCompiled().IsZero() && !hasSource(u.outputsOf(g), time.Time{})
}

// lastCompiled returns when Maven last reached the unit's compiler, which comes after its generators.
func (u Unit) lastCompiled() (last time.Time) {
	goal := "compile"
	if len(u.Roots) > 0 && u.Roots[0].Test {
		goal = "testCompile"
	}
	status := filepath.Join(filepath.Dir(u.Running.Classes), "maven-status", "maven-compiler-plugin", goal)
	walkFiles([]string{status}, func(_ string, modified time.Time) bool {
		if modified.After(last) {
			last = modified
		}
		return true
	})
	return last
}

func (u Unit) outputsOf(g Generator) []string {
	if len(g.Outputs) > 0 {
		return g.Outputs
	}
	var dirs []string
	for _, root := range u.Roots {
		if InOutput(filepath.Dir(u.BuildFile), filepath.Join(root.Dir, "any")) {
			dirs = append(dirs, root.Dir)
		}
	}
	return dirs
}

// newestInput skips the unit's own sources, which a setting may name for another purpose.
func (u Unit) newestInput(g Generator) (newest string, changed time.Time) {
	inputs := slices.DeleteFunc(slices.Clone(g.Inputs), func(input string) bool {
		return slices.ContainsFunc(u.Roots, func(root Root) bool { return text.Within(input, root.Dir) })
	})
	walkFiles(inputs, func(path string, modified time.Time) bool {
		if modified.After(changed) {
			newest = path
			changed = modified
		}
		return true
	})
	return newest, changed
}

// hasSource reports whether a Java file in some folders was written at or after a time.
func hasSource(dirs []string, since time.Time) (found bool) {
	walkFiles(dirs, func(path string, modified time.Time) bool {
		found = found || filepath.Ext(path) == ".java" && !modified.Before(since)
		return !found
	})
	return found
}

// walkFiles visits the files at and below some paths, for as long as visit returns true. It skips what cannot be read.
func walkFiles(paths []string, visit func(path string, modified time.Time) bool) {
	for _, top := range paths {
		_ = filepath.WalkDir(top, func(path string, entry fs.DirEntry, _ error) error {
			if entry != nil && entry.IsDir() && (isProcessorOutput(path) || entry.Name() == "node_modules") {
				return fs.SkipDir
			}
			if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && !visit(path, info.ModTime()) {
				return fs.SkipAll
			}
			return nil
		})
	}
}
