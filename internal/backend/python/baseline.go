package python

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"

	"golang.org/x/sync/semaphore"

	"sextant/internal/backend/generic"
	"sextant/internal/git"
	"sextant/internal/lang"
	"sextant/internal/text"
)

// A baseline is what the engine finds in the sources as git's HEAD has them.
type baseline struct {
	// nested are the work trees inside the project's folders, such as submodules.
	nested atomic.Pointer[[]string]

	busy *semaphore.Weighted // Guards the fields below.
	// heads is the headStates for which findings hold.
	heads    string
	known    bool
	findings []lang.Problem
}

func newBaseline() *baseline {
	b := &baseline{busy: semaphore.NewWeighted(1)}
	b.nested.Store(&[]string{})
	return b
}

// headStates changes whenever the HEAD of one of the project's work trees does.
func (e *engine) headStates() string {
	var states strings.Builder
	for _, folder := range slices.Concat(e.Options.Folders(), *e.baseline.nested.Load()) {
		states.WriteString(git.HeadState(git.Top(folder)))
	}
	return states.String()
}

// committedFindings returns the engine's errors at HEAD, given those of the present sources, which are of a revision.
func (e *engine) committedFindings(ctx context.Context, revision any, current lang.Problems) ([]lang.Problem, error) {
	b := e.baseline
	if err := b.busy.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	defer b.busy.Release(1)
	if b.known && b.heads == e.headStates() {
		return b.findings, nil
	}
	byTop := e.sourcesByWorkTree()
	heads := e.headStates()
	tree, err := e.readCommitted(ctx, byTop)
	if err != nil {
		return nil, err
	}
	findings := errorsIn(current.List)
	switch isCurrent := !e.Options.Disk.HasOverlay() && !e.Options.HasPendingChanges() && e.Revision() == revision; {
	case len(tree.heads) == 0:
		findings = nil
	case tree.isClean && isCurrent && !current.Stale:
	case len(findings) == 0:
		return nil, nil // Nothing needs comparing yet.
	default:
		if findings, err = e.checkCommitted(ctx, tree, current.Gaps); err != nil {
			return nil, err
		}
	}
	b.heads = heads
	b.known = true
	b.findings = findings
	return findings, nil
}

func errorsIn(problems []lang.Problem) []lang.Problem {
	var found []lang.Problem
	for _, problem := range problems {
		if problem.Severity == lang.Error && isSource(problem.Path) {
			problem.Message = withoutDetails(problem.Message)
			found = append(found, problem)
		}
	}
	return found
}

// sourcesByWorkTree has the sources that are in no work tree under "".
func (e *engine) sourcesByWorkTree() map[string][]string {
	byTop := map[string][]string{}
	tops := map[string]string{}
	for _, path := range e.Sources() {
		dir := filepath.Dir(path)
		if _, known := tops[dir]; !known {
			tops[dir] = git.Top(dir)
		}
		byTop[tops[dir]] = append(byTop[tops[dir]], path)
	}
	nested := slices.DeleteFunc(slices.Sorted(maps.Keys(byTop)), func(top string) bool {
		return !e.Options.Folders().Contain(top) || slices.Contains(e.Options.Folders(), top)
	})
	e.baseline.nested.Store(&nested)
	return byTop
}

// A committedTree is the project's sources at HEAD.
type committedTree struct {
	heads []git.Head
	// committed has, for each of heads, the sources to take from it.
	committed [][]string
	// ignored are the sources that git ignores, such as generated ones. They count as they are on disk.
	ignored []string
	// isClean is set if the disk has the same sources.
	isClean bool
}

func (e *engine) readCommitted(ctx context.Context, byTop map[string][]string) (committedTree, error) {
	tree := committedTree{isClean: byTop[""] == nil}
	for top, sources := range byTop {
		if top == "" {
			continue
		}
		head, err := git.ReadHead(ctx, e.Options.Programs.Environ(ctx), top, extensions)
		if err != nil {
			return tree, err
		}
		var committed, ignored []string
		for path := range head.Changed {
			if !e.Options.Folders().Contain(path) {
				continue
			}
			_, isPresent := slices.BinarySearch(sources, path)
			isDeleted := !text.Exists(path) && head.Blobs[path] != ""
			tree.isClean = tree.isClean && !isPresent && !isDeleted
			if isDeleted {
				committed = append(committed, path)
			}
		}
		for _, path := range sources {
			if head.Blobs[path] != "" {
				committed = append(committed, path)
			} else if !head.Changed[path] {
				ignored = append(ignored, path)
			}
		}
		// A project that is ignored whole has no history.
		if committed == nil {
			tree.isClean = false
			continue
		}
		tree.heads = append(tree.heads, head)
		tree.committed = append(tree.committed, committed)
		tree.ignored = append(tree.ignored, ignored...)
	}
	return tree, nil
}

// A mirror is a folder that holds files under their absolute paths.
type mirror string

func (m mirror) of(path string) string {
	return filepath.Join(string(m), strings.Replace(path, ":", "", 1))
}

func (m mirror) ofAll(paths []string) []string {
	copies := make([]string, len(paths))
	for i, path := range paths {
		copies[i] = m.of(path)
	}
	return copies
}

func (m mirror) write(path string, content []byte) error {
	return errors.Join(os.MkdirAll(filepath.Dir(m.of(path)), 0o700), os.WriteFile(m.of(path), content, 0o600))
}

// export writes the tree, with the present settings, and returns its sources.
func (t committedTree) export(ctx context.Context, to mirror, options lang.StartOptions) ([]string, error) {
	for i, head := range t.heads {
		contents, err := head.Contents(ctx, t.committed[i])
		if err != nil {
			return nil, err
		}
		for j, content := range contents {
			if err := to.write(t.committed[i][j], []byte(content)); err != nil {
				return nil, err
			}
		}
	}
	asOnDisk := slices.Clone(t.ignored)
	for _, file := range options.Files {
		if !isSource(file.Path) {
			asOnDisk = append(asOnDisk, file.Path)
		}
	}
	for _, path := range asOnDisk {
		content, _ := os.ReadFile(path) // One that is gone is as good as empty.
		if err := to.write(path, content); err != nil {
			return nil, err
		}
	}
	return slices.Concat(slices.Concat(t.committed...), t.ignored), nil
}

// checkCommitted runs a second server, for a moment, on a copy of the committed sources. Overlays in the first would
// not do, since they cannot take a file away. It passes over the files that the engine has gaps in.
func (e *engine) checkCommitted(ctx context.Context, tree committedTree, gaps []lang.Gap) ([]lang.Problem, error) {
	folder := filepath.Join(text.Canonical(e.Options.DataDir), "head")
	if err := os.RemoveAll(folder); err != nil {
		return nil, err
	}
	defer os.RemoveAll(folder) //nolint:errcheck // The next export removes what is left.
	copies := mirror(folder)
	sources, err := tree.export(ctx, copies, e.Options)
	if err != nil {
		return nil, err
	}
	options := e.secondaryOptions(copies.of(e.Options.Root), copies.ofAll(sources))
	options.Joined = copies.ofAll(e.Options.Joined)
	options.Disk = nil
	roots := copies.ofAll(e.importRoots)
	for _, dir := range slices.Concat(roots, options.Folders()) {
		if err := os.MkdirAll(dir, 0o700); err != nil {
			return nil, err
		}
	}
	spec := e.server.baseSpec()
	spec.PullDiagnostics = true
	spec.Prepare = func(ctx context.Context, options lang.StartOptions) (generic.Setup, error) {
		return e.server.launch(ctx, options, e.environment, roots)
	}
	second, err := generic.Start(ctx, &spec, options)
	if err != nil {
		return nil, err
	}
	defer second.Close()

	originals := map[string]string{}
	for _, path := range sources {
		if !slices.ContainsFunc(gaps, func(gap lang.Gap) bool { return gap.Path == path && generic.IsOverBudget(gap) }) {
			originals[copies.of(path)] = path
		}
	}
	problems, err := second.ProblemsIn(ctx, slices.Sorted(maps.Keys(originals)))
	if err == nil && problems.Stale {
		err = errors.New(problems.Gaps[0].Reason)
	}
	findings := errorsIn(problems.List)
	for i, finding := range findings {
		findings[i].Path = originals[finding.Path]
		findings[i].Message = strings.ReplaceAll(finding.Message, folder, "")
	}
	return findings, err
}

var (
	anyWord     = regexp.MustCompile(word)
	missingCode = regexp.MustCompile(`unresolved-reference|missing-(?:attribute|module-member)|UndefinedVariable`)
)

// missingName returns the name that a finding says is not declared, or "". No rename changes that.
func missingName(finding lang.Problem) string {
	names := quotedName.FindAllString(finding.Message, -1)
	if names == nil || !missingCode.MatchString(finding.Code) {
		return ""
	}
	return names[len(names)-1]
}

// newSince returns the findings that the committed ones do not account for. Each of those accounts for one, which
// may have moved, to another line or file, or have had a name in it changed.
func newSince(committed, current []lang.Problem) []lang.Problem {
	line := func(p lang.Problem) string { return strings.Join(strings.Fields(p.Text), "") }
	shape := func(p lang.Problem) string { return anyWord.ReplaceAllString(p.Message+line(p), "_") + missingName(p) }
	always := func(lang.Problem) bool { return true }
	isGone := func(p lang.Problem) bool { return !text.Exists(p.Path) }
	passes := []struct {
		eligible func(lang.Problem) bool
		key      func(lang.Problem) string
	}{
		{always, func(p lang.Problem) string { return fmt.Sprint(p.Path, p.Code, p.Message, line(p), p.At) }},
		{always, func(p lang.Problem) string { return p.Path + p.Code + p.Message + line(p) }},
		{always, func(p lang.Problem) string { return p.Code + p.Message + line(p) }},
		{always, func(p lang.Problem) string { return p.Path + p.Code + p.Message }},
		{always, func(p lang.Problem) string { return p.Path + p.Code + line(p) }},
		{always, func(p lang.Problem) string { return p.Path + p.Code + shape(p) }},
		{isGone, func(p lang.Problem) string { return p.Code + shape(p) }},
	}
	for _, pass := range passes {
		current, committed = lang.RemoveMatching(current, committed, pass.eligible, pass.key)
	}
	return current
}
