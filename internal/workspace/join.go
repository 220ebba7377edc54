package workspace

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"sextant/internal/fault"
	"sextant/internal/lang"
	"sextant/internal/text"
	"sextant/internal/watch"
)

// maxJoined bounds the folders of one project.
const maxJoined = 16

// joinedSuffix marks the tracker's class for the sources, in a joined folder, of a language whose engine does not join folders.
const joinedSuffix = " elsewhere"

// Folders returns the project's root, and then the folders that are joined to it.
//
// Each joined project keeps its own root, so that an agent's relative paths mean what they did, and includes the
// others' sources. Their common parent plays no part.
func (p *Project) Folders() text.Folders {
	folders := text.Folders{p.Root}
	if group := p.group.Load(); group != nil {
		folders = append(folders, slices.DeleteFunc(slices.Clone(*group), func(root string) bool { return root == p.Root })...)
	}
	return folders
}

// Contains reports whether a canonical path is in the project.
func (p *Project) Contains(path string) bool { return p.Folders().Contain(path) }

// Join makes one project of several trusted ones, each given as for Selector.Project, and returns them in that order.
// It first separates them from any earlier group. With a single project, that is all it does.
func (w *Workspace) Join(
	ctx context.Context,
	folders []string,
	roots func(context.Context) []string,
	trigger Trigger,
) ([]*Project, error) {
	members, err := w.members(ctx, folders, roots)
	if err != nil {
		return nil, err
	}
	group := make([]string, len(members))
	for i, member := range members {
		group[i] = member.Root
	}
	if slices.Equal(slices.Sorted(slices.Values(group)), slices.Sorted(slices.Values(members[0].Folders()))) {
		return members, nil
	}
	affected := slices.DeleteFunc(w.Projects(), func(project *Project) bool { return !slices.ContainsFunc(group, project.Contains) })
	for _, project := range affected {
		if err := project.betweenCalls(ctx, func() {}); err != nil {
			return nil, err
		}
	}
	w.mu.Lock()
	if slices.ContainsFunc(members, func(member *Project) bool { return w.projects[member.Root] != member }) {
		w.mu.Unlock()
		return nil, fault.New(fault.Conflict, "the list of projects changed during the call").WithHint("Call again.")
	}
	var cleanups []func() bool
	for _, member := range members {
		cleanups = append(cleanups, w.separate(member, trigger, "the joined folders changed")...)
	}
	if len(members) > 1 {
		for _, member := range members {
			cleanups = append(cleanups, member.regroup(&group))
			member.record("joined", trigger, "with "+strings.Join(member.Folders()[1:], ", "))
		}
	}
	w.mu.Unlock()
	for _, finish := range cleanups {
		finish()
	}
	w.options.OnChange()
	return members, nil
}

func (w *Workspace) members(
	ctx context.Context,
	folders []string,
	roots func(context.Context) []string,
) (members []*Project, err error) {
	if len(folders) > maxJoined {
		return nil, fault.New(fault.InvalidArgument, "%d folders are over the limit of %d for a project", len(folders), maxJoined).
			WithHint("Join those that refer to each other.")
	}
	for _, folder := range folders {
		if strings.TrimSpace(folder) == "" {
			return nil, fault.New(fault.InvalidArgument, "one of the folders is an empty string").
				WithHint("Give each as a project's name or an absolute path.")
		}
		project, err := w.Resolve(ctx, Selector{Project: folder, Roots: roots})
		if err == nil {
			_, err = CheckRoot(project.Root)
		}
		if err != nil {
			return nil, err
		}
		for _, other := range members {
			if text.Within(other.Root, project.Root) || text.Within(project.Root, other.Root) {
				return nil, fault.New(fault.InvalidArgument, "%s cannot be joined with %s: they are the same project, or "+
					"one is inside the other", folder, other.Root).
					WithHint("Pass separate, non-nested repositories, each once.")
			}
		}
		members = append(members, project)
	}
	return members, nil
}

// separate dissolves a project's group. The caller holds mu, and calls the returned functions without it.
func (w *Workspace) separate(project *Project, trigger Trigger, detail string) (cleanups []func() bool) {
	if project.group.Load() == nil {
		return nil
	}
	for _, root := range project.Folders() {
		if member := w.projects[root]; member != nil {
			cleanups = append(cleanups, member.regroup(nil))
			member.record("separated", trigger, detail)
		}
	}
	return cleanups
}

// regroup changes the project's folders, and takes away the tracker and the engines that had the old ones.
func (p *Project) regroup(group *[]string) (finish func() bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.group.Store(group)
	p.groupGeneration.Add(1)
	p.ignores.Store(nil)
	return p.detach()
}

// onePerGroup returns the projects without those that are joined to an earlier one of them, the first of a group counting
// as the earliest.
func onePerGroup(projects []*Project) []*Project {
	return slices.DeleteFunc(slices.Clone(projects), func(project *Project) bool {
		group := project.group.Load()
		return group != nil && slices.ContainsFunc(projects, func(other *Project) bool {
			at := slices.Index(*group, other.Root)
			return at >= 0 && at < slices.Index(*group, project.Root)
		})
	})
}

func (p *Project) newTracker(watcher *watch.Watcher) *watch.Tracker {
	rules, folders := p.languages.rules(watcher), p.Folders()
	rules.Log = p.workspace.options.Log
	if len(folders) > 1 {
		rules.Category = func(path string) string {
			if text.Within(p.Root, path) {
				return p.languages.categoryOf(path)
			}
			return p.languages.joinedCategory(path)
		}
	}
	return watch.New(p.Root, rules, folders[1:]...)
}

// joinedCategory is categoryOf for a file in a joined folder.
func (t languageTable) joinedCategory(path string) string {
	class := t.categoryOf(path)
	name, isBuildFile := strings.CutSuffix(class, buildSuffix)
	switch language := t.named(name); {
	case language == nil || !language.IsSingleRoot():
		return class
	case isBuildFile:
		return ""
	}
	return class + joinedSuffix
}

// joinedFolderGaps returns a gap for each joined folder with sources that the language's engine does not load, among those
// that keep accepts.
func (v *View) joinedFolderGaps(language *lang.Language, keep func(path string) bool) (gaps []lang.Gap) {
	if v.counts[language.Name+joinedSuffix] == 0 {
		return nil
	}
	files := v.tracker.Files(language.Name + joinedSuffix)
	for _, folder := range v.Project.Folders()[1:] {
		if slices.ContainsFunc(files, func(path string) bool { return text.Within(folder, path) && keep(path) }) {
			gaps = append(gaps, lang.Gap{Path: folder, Reason: fmt.Sprintf(
				"%s references do not cross joined folders, so this folder's sources are not covered; call again with %s as `project`",
				language.Title,
				filepath.Base(folder),
			)})
		}
	}
	return gaps
}
