package engines

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"sextant/internal/fault"
	"sextant/internal/proc"
)

// candidate is a place that may hold a program.
type candidate struct {
	path   string
	source Source
}

// Find returns the copy of the program that Sextant would use. It looks at the
// disk every time, so it sees what other processes install or remove, but runs
// an executable only when that has changed.
func (m *Manager) Find(ctx context.Context, p Program) (Found, error) {
	p = p.resolved(ctx, m)
	env := m.Environ(ctx)
	var found Found
	var err error
	if override := m.settings().Paths[p.Name]; override != "" {
		found, err = m.findOverride(ctx, p, override, env)
	} else {
		found, err = m.search(ctx, p, env)
	}
	if err != nil && ctx.Err() != nil {
		// A search that was cut short does not show that anything is missing.
		return Found{}, fmt.Errorf("looking for %s: %w", p.Title, ctx.Err())
	}
	return found, err
}

// findOverride never falls back to another copy, which would hide the mistake.
func (m *Manager) findOverride(ctx context.Context, p Program, override string, env []string) (Found, error) {
	found, err := m.examineOverride(ctx, p, override, env)
	if err != nil {
		return Found{}, fault.New(fault.EngineMissing, "the setting enginePaths.%s names %s, which is not a usable %s: %v",
			p.Name, override, p.Title, err).
			WithHint("Correct that setting, or remove it and run `%s`.", p.installCommand())
	}
	found.Source = FromSetting
	if !p.Tested.Contains(found.Version) {
		found.Warning = strings.TrimSpace(fmt.Sprintf("%s %s is outside the tested range (%s), so answers may be stale or wrong. %s",
			p.Title, found.Version, p.Tested, found.Warning))
	}
	return found, nil
}

func (m *Manager) examineOverride(ctx context.Context, p Program, path string, env []string) (Found, error) {
	switch {
	case path == "~" || strings.HasPrefix(filepath.ToSlash(path), "~/"):
		path = filepath.Join(homeFolder(), path[1:])
	case filepath.Base(path) == path:
		var err error
		path, err = proc.LookPath(path, env)
		if err != nil {
			return Found{}, errors.New("there is no such command on PATH")
		}
	}
	if !filepath.IsAbs(path) {
		return Found{}, errors.New("the path must be absolute")
	}
	if _, err := os.Stat(path); err != nil {
		return Found{}, errors.Unwrap(err)
	}
	return p.Probe.examine(ctx, path, env, &m.outputs)
}

func (m *Manager) search(ctx context.Context, p Program, env []string) (Found, error) {
	var passedOver []string
	seen := map[string]bool{}
	for _, c := range m.candidates(p, env) {
		found, err := m.accept(ctx, p, c, env)
		if err == nil {
			return found, nil
		}
		// A usual home that holds something else is not worth a mention.
		if c.source == FromHome && errors.Is(err, errNotThere) {
			continue
		}
		identity := c.path
		if found.Path != "" {
			identity = found.Path
		}
		identity = resolved(identity)
		if !seen[identity] {
			seen[identity] = true
			passedOver = append(passedOver, fmt.Sprintf("%s (%v)", c.path, err))
		}
	}
	message := fmt.Sprintf("%s was not found", p.Title)
	if len(passedOver) > 0 {
		message = fmt.Sprintf("no usable %s was found: the tested range is %s, and Sextant skipped %s",
			p.Title, p.Tested, strings.Join(passedOver, ", "))
	}
	if p.Advice != "" {
		return Found{}, fault.New(fault.EngineMissing, "%s was not found, or is not executable", p.Title).WithHint("%s", p.Advice)
	}
	return Found{}, fault.New(fault.EngineMissing, "%s", message).
		WithHint("Run `%s`, or set enginePaths.%s in the settings.", p.installCommand(), p.Name)
}

// accept examines a candidate. It returns what it found even when the version
// rules it out.
func (m *Manager) accept(ctx context.Context, p Program, c candidate, env []string) (Found, error) {
	found, err := p.Probe.examine(ctx, c.path, env, &m.outputs)
	if err != nil {
		return Found{}, err
	}
	found.Source = c.source
	if !p.Tested.Contains(found.Version) {
		return found, fmt.Errorf("version %s", found.Version)
	}
	return found, nil
}

func (m *Manager) candidates(p Program, env []string) []candidate {
	var all []candidate
	if p.Path != "" {
		all = append(all, candidate{p.Path, FromSetting})
	}
	if p.Command != "" {
		for _, path := range proc.LookPathAll(p.Command, env) {
			all = append(all, candidate{path, FromPath})
		}
	}
	for _, path := range expandAll(p.Homes, env) {
		all = append(all, candidate{path, FromHome})
	}
	switch own, installed := m.receipt(p); {
	case !installed:
		return all
	case p.PreferExisting:
		return append(all, own)
	default:
		return slices.Insert(all, 0, own)
	}
}
