package engines

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"sextant/internal/proc"
)

const (
	// probeLimit is generous, since a virus scanner may hold up a first run.
	probeLimit = 30 * time.Second
	// outputLifetime is short, since a version manager's shim leads to another version without a change to its file.
	outputLifetime = 10 * time.Second
)

// errNotThere distinguishes a place that lacks the program from one where it is broken.
var errNotThere = errors.New("nothing there")

// Probe recognises a program: it is an Executable, a Folder or Unversioned.
type Probe interface {
	// examine looks at a file or folder that may be, hold or launch the program.
	examine(ctx context.Context, path string, env []string, outputs *outputCache) (Found, error)
	// try shows that a new install, which examine accepted, can run.
	try(ctx context.Context, found Found, env []string) error
}

// Executable is a program that is one file and prints its version.
type Executable struct {
	// Name is the file's name, without the extension that Windows adds.
	Name string
	// Within is a further folder that may hold it, relative to a home.
	Within string
	// VersionFrom names a program beside it that is asked for the version in its place.
	VersionFrom string
	// Args and the extra variables in Env make it print its version.
	Args, Env []string
	// Version matches that output, with the version as its first group.
	Version *regexp.Regexp
	// Check returns why the copy that gave that output will not do, whatever its version. It may be nil.
	Check func(output string) error
}

func (e Executable) examine(ctx context.Context, path string, env []string, outputs *outputCache) (Found, error) {
	// On Windows, conda installs under Library.
	places := []string{".", filepath.Join(e.Within, e.Name), e.Name, "bin/" + e.Name, "Library/bin/" + e.Name, "Scripts/" + e.Name}
	for _, place := range places {
		file, err := proc.LookPath(filepath.Join(path, place), nil)
		if err != nil {
			continue
		}
		asked := file
		if e.VersionFrom != "" {
			if asked, err = (Found{Path: file}).Sibling(e.VersionFrom); err != nil {
				return Found{}, err
			}
		}
		// Our working folder could be a project that selects another toolchain.
		output, err := outputs.get(ctx, proc.Spec{Path: asked, Args: e.Args, Dir: filepath.Dir(file), Env: slices.Concat(env, e.Env)})
		if err != nil {
			return Found{}, err
		}
		match := e.Version.FindStringSubmatch(output)
		if match == nil {
			line, _, _ := strings.Cut(strings.TrimSpace(output), "\n")
			return Found{}, fmt.Errorf("its version output was %.80q", line)
		}
		if e.Check != nil {
			if err := e.Check(output); err != nil {
				return Found{}, err
			}
		}
		return Found{Path: file, Version: match[1]}, nil
	}
	return Found{}, fmt.Errorf("%w is an executable %s", errNotThere, e.Name)
}

// try has nothing to add: examine ran the file.
func (Executable) try(context.Context, Found, []string) error { return nil }

// Unversioned is an executable of which nothing is known, and which is therefore not run.
type Unversioned struct{}

func (Unversioned) examine(_ context.Context, path string, _ []string, _ *outputCache) (Found, error) {
	file, err := exec.LookPath(path)
	if err != nil {
		return Found{}, fmt.Errorf("%w is executable", errNotThere)
	}
	return Found{Path: file}, nil
}

func (Unversioned) try(context.Context, Found, []string) error { return nil }

// Folder is a program that is a tree of files, known by its home. Paths in it
// are globs with forward slashes.
type Folder struct {
	// Within are the places where packagers put the home, relative to the
	// folder that they install to.
	Within []string
	// Needs are the files that every complete home has.
	Needs []string
	// Wants maps a file that a home can do without to a warning about its lack.
	Wants map[string]string
	// VersionFile gives the version in its name, or else in its content.
	VersionFile string
	// Version matches there, with the version as its first group.
	Version *regexp.Regexp
	// Trial is a command in the home that must succeed after an install.
	Trial []string
}

func (f Folder) examine(_ context.Context, path string, _ []string, _ *outputCache) (Found, error) {
	bases := []string{path}
	if info, err := os.Stat(path); err == nil && !info.IsDir() {
		// A launcher sits in the home or in a bin folder, often behind a link.
		dir := filepath.Dir(resolved(path))
		bases = []string{dir, filepath.Dir(dir)}
	}
	for _, base := range bases {
		for _, within := range append([]string{"."}, f.Within...) {
			for _, home := range glob(base, within) {
				if files := glob(home, f.VersionFile); len(files) > 0 {
					return f.examineHome(home, files[0])
				}
			}
		}
	}
	return Found{}, fmt.Errorf("%w leads to a folder with %s", errNotThere, f.VersionFile)
}

func (f Folder) examineHome(home, versionFile string) (Found, error) {
	for _, needed := range f.Needs {
		if len(glob(home, needed)) == 0 {
			return Found{}, fmt.Errorf("it has no %s", strings.TrimSuffix(needed, "*"))
		}
	}
	match := f.Version.FindStringSubmatch(filepath.Base(versionFile))
	if match == nil {
		content, err := os.ReadFile(versionFile)
		if err != nil {
			return Found{}, err
		}
		match = f.Version.FindStringSubmatch(string(content))
		if match == nil {
			return Found{}, fmt.Errorf("%s reports no version", versionFile)
		}
	}
	var warnings []string
	for wanted, warning := range f.Wants {
		if len(glob(home, wanted)) == 0 {
			warnings = append(warnings, warning)
		}
	}
	slices.Sort(warnings)
	return Found{Path: home, Version: match[1], Warning: strings.Join(warnings, " ")}, nil
}

func (f Folder) try(ctx context.Context, found Found, env []string) error {
	if len(f.Trial) == 0 {
		return nil
	}
	_, err := runProbe(ctx, proc.Spec{Path: filepath.Join(found.Path, f.Trial[0]), Args: f.Trial[1:], Env: env})
	return err
}

// outputCache remembers what executables printed, for a moment and unless they change.
type outputCache struct {
	mu      sync.Mutex // guards entries
	entries map[string]probeOutput
}

type probeOutput struct {
	file os.FileInfo
	text string
	err  error
	at   time.Time
}

func (o probeOutput) holdsFor(file os.FileInfo) bool {
	return os.SameFile(o.file, file) && o.file.Size() == file.Size() && o.file.ModTime().Equal(file.ModTime()) &&
		time.Since(o.at) < outputLifetime
}

func (c *outputCache) get(ctx context.Context, spec proc.Spec) (string, error) {
	file, err := os.Stat(spec.Path)
	if err != nil {
		return "", err
	}
	key := strings.Join(append([]string{spec.Path}, spec.Args...), "\x00")
	c.mu.Lock()
	known, ok := c.entries[key]
	c.mu.Unlock()
	if ok && known.holdsFor(file) {
		return known.text, known.err
	}
	text, err := runProbe(ctx, spec)
	if ctx.Err() == nil {
		c.mu.Lock()
		defer c.mu.Unlock()
		if c.entries == nil {
			c.entries = map[string]probeOutput{}
		}
		c.entries[key] = probeOutput{file: file, text: text, err: err, at: time.Now()}
	}
	return text, err
}

func runProbe(ctx context.Context, spec proc.Spec) (string, error) {
	limited, cancel := context.WithTimeout(ctx, probeLimit)
	defer cancel()
	output, err := proc.Output(limited, spec)
	if err != nil && limited.Err() != nil && ctx.Err() == nil {
		return "", fmt.Errorf("it did not answer within %v", probeLimit)
	}
	return string(output), err
}
