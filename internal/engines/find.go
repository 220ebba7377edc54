package engines

import (
	"cmp"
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
// disk every time, so it sees what other processes install or remove.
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
	if !m.inSelfTest {
		found.Warning = strings.TrimSpace(m.doubtAbout(ctx, p, found) + " " + found.Warning)
	}
	return found, nil
}

// CheckPath fails if a path would not do as the program's entry in enginePaths.
func (m *Manager) CheckPath(ctx context.Context, p Program, path string) error {
	if _, err := m.examineOverride(ctx, p.resolved(ctx, m), path, m.Environ(ctx)); err != nil {
		return fault.New(fault.InvalidArgument, "%s is not a usable %s: %v", path, p.Title, err).WithHint("Check the path.")
	}
	return nil
}

// doubtAbout is the warning for a copy that is used only because the user has named it, or "".
func (m *Manager) doubtAbout(ctx context.Context, p Program, found Found) string {
	err := m.admit(ctx, p, found)
	switch {
	case err == nil:
		return ""
	case p.SelfTest == nil:
		return fmt.Sprintf("%s %s is outside the tested range (%s), so answers may be stale or wrong.", p.Title, found.Version, p.Tested)
	default:
		return fmt.Sprintf("Answers may be stale or wrong: this %s is %v.", p.Title, err)
	}
}

func (m *Manager) examineOverride(ctx context.Context, p Program, path string, env []string) (Found, error) {
	switch {
	case path == "~" || strings.HasPrefix(filepath.ToSlash(path), "~/"):
		path = filepath.Join(HomeFolder(env), path[1:])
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

// search takes the toolchain's copy, or else the first of a tested version, or else the first that passes its self-test.
func (m *Manager) search(ctx context.Context, p Program, env []string) (Found, error) {
	var passedOver []string
	var untested []Found
	seen := map[string]bool{}
	for _, c := range m.candidates(p, env) {
		found, err := p.Probe.examine(ctx, c.path, env, &m.outputs)
		found.Source = c.source
		identity := resolved(cmp.Or(found.Path, c.path))
		if seen[identity] {
			continue
		}
		seen[identity] = true
		if err == nil && !p.isTested(found.Version) && c.source != FromToolchain {
			untested = append(untested, found)
			continue
		}
		if err == nil {
			err = m.admit(ctx, p, found)
		}
		if err == nil {
			return found, nil
		}
		// A usual home that holds something else is not worth a mention.
		if !errors.Is(err, errNotThere) || c.source != FromHome && c.source != FromToolchain {
			passedOver = append(passedOver, fmt.Sprintf("%s (%v)", c.path, err))
		}
	}
	for _, found := range untested {
		err := m.admit(ctx, p, found)
		if err == nil {
			return found, nil
		}
		passedOver = append(passedOver, fmt.Sprintf("%s (%v)", found.Path, err))
	}
	return Found{}, m.missing(ctx, p, passedOver)
}

// missing says, before any install is tried, whether one could work.
func (m *Manager) missing(ctx context.Context, p Program, passedOver []string) error {
	if p.Advice != "" && p.Recipes == nil {
		return fault.New(fault.EngineMissing, "%s was not found, or is not executable", p.Title).WithHint("%s", p.Advice)
	}
	message := p.Title + " was not found"
	switch {
	case len(passedOver) > 0 && p.SelfTest == nil:
		message = fmt.Sprintf("no usable %s was found: the tested range is %s, and Sextant skipped %s",
			p.Title, p.Tested, strings.Join(passedOver, ", "))
	case len(passedOver) > 0:
		message = fmt.Sprintf("no usable %s was found: Sextant skipped %s", p.Title, strings.Join(passedOver, ", "))
	}
	if m.login.silent.Load() {
		message += " (your login shell has not given its PATH; `sextant logs` may say why)"
	}
	if obstacle := m.newJob(ctx, p).obstacle(ctx); obstacle != nil {
		return fault.New(fault.EngineMissing, "%s, and Sextant cannot install it here: %v", message, obstacle).
			WithHint("%s", p.manualInstall())
	}
	return fault.New(fault.EngineMissing, "%s", message).
		WithHint("Run `%s`, or set enginePaths.%s in the settings.", p.installCommand(), p.Name)
}

// accept examines a candidate, and admits it.
func (m *Manager) accept(ctx context.Context, p Program, c candidate, env []string) (Found, error) {
	found, err := p.Probe.examine(ctx, c.path, env, &m.outputs)
	if err != nil {
		return Found{}, err
	}
	found.Source = c.source
	return found, m.admit(ctx, p, found)
}

// admit says why a copy is not to be used, or is nil.
func (m *Manager) admit(ctx context.Context, p Program, found Found) error {
	if p.isTested(found.Version) {
		return nil
	}
	if p.SelfTest == nil || m.inSelfTest {
		return fmt.Errorf("version %s", found.Version)
	}
	if err := m.selfTest(ctx, p, found); err != nil {
		return fmt.Errorf("version %s, which failed its self-test: %s", found.Version, fault.From(err).Message)
	}
	return nil
}

func (m *Manager) candidates(p Program, env []string) []candidate {
	var first, users []candidate
	if p.Toolchain != "" {
		first = append(first, candidate{p.Toolchain, FromToolchain})
	}
	if p.Path != "" {
		users = append(users, candidate{p.Path, FromSetting})
	}
	if p.Command != "" {
		for _, path := range proc.LookPathAll(p.Command, env) {
			users = append(users, candidate{path, FromPath})
		}
	}
	for _, path := range expandAll(p.Homes, env) {
		users = append(users, candidate{path, FromHome})
	}
	if p.PreferExisting {
		return slices.Concat(first, users, m.ownCopies(p))
	}
	return slices.Concat(first, m.ownCopies(p), users)
}

// ownCopies includes the one for the tested toolchain, which may suit another too.
func (m *Manager) ownCopies(p Program) []candidate {
	var copies []candidate
	if own, installed := m.receipt(p); installed {
		copies = append(copies, own)
	}
	if p.UntestedWith != "" {
		p.UntestedWith = ""
		copies = append(copies, m.ownCopies(p)...)
	}
	return copies
}
