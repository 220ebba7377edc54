package code

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"sextant/internal/git"
	"sextant/internal/lang"
	"sextant/internal/workspace"
)

// GitState is a project's branch and its uncommitted changes.
type GitState struct {
	// Branch is empty when HEAD is detached, and Commit before the first one.
	Branch, Commit, Upstream string
	// Ahead and Behind count commits. They are nil unless the upstream is known.
	Ahead, Behind *int
	Changes       []GitChange
	// Clean is set if there are no changes at all, regardless of the filter.
	Clean bool
}

// GitChange is a file that differs. Staged compares the index with HEAD, and Unstaged the disk with the index.
type GitChange struct {
	Path, Staged, Unstaged string
	// From is the old path of a file that was renamed or copied.
	From string
}

var gitStates = map[byte]string{'M': "modified", 'T': "typeChanged", 'A': "added", 'D': "deleted", 'R': "renamed", 'C': "copied"}

// GitStatus asks git about the project's folder. It changes nothing, not even the index.
func GitStatus(ctx context.Context, project *workspace.Project, filter Filter) (GitState, error) {
	selection, err := filter.compile(project)
	if err != nil {
		return GitState{}, err
	}
	state, err := gitStatusIn(ctx, project, project.Root)
	state.Changes = slices.DeleteFunc(state.Changes, func(change GitChange) bool { return !selection.keepsPath(change.Path) })
	return state, err
}

// Uncommitted returns what differs from the latest commit in each of the project's folders.
func Uncommitted(ctx context.Context, project *workspace.Project) (lang.Changes, error) {
	diff, err := diffFromBase(ctx, project, "HEAD")
	return diff.changes(), err
}

func gitStatusIn(ctx context.Context, project *workspace.Project, dir string) (GitState, error) {
	// Unlike git's absolute path, a relative one keeps the spelling of the project's root.
	up, err := runGit(ctx, project, dir, "rev-parse", "--show-cdup")
	if err != nil {
		return GitState{}, err
	}
	report, err := runGit(ctx, project, dir, "status", "--porcelain=v2", "--branch", "--untracked-files=all", "-z", "--", ".")
	if err != nil {
		return GitState{}, err
	}
	state := parseGitStatus(report, filepath.Join(dir, strings.TrimSpace(up)))
	state.Clean = len(state.Changes) == 0
	return state, nil
}

func runGit(ctx context.Context, project *workspace.Project, dir string, args ...string) (string, error) {
	return git.Run(ctx, project.Environ(ctx), dir, "", args...)
}

// parseGitStatus parses --porcelain=v2 output, whose paths are relative to top. Conflicts come first.
func parseGitStatus(report, top string) (state GitState) {
	var conflicts []GitChange
	records := strings.Split(report, "\x00")
	for i := 0; i < len(records); i++ {
		kind, rest, _ := strings.Cut(records[i], " ")
		// The path follows a number of fields that depends on the kind of record.
		pathAfter := func(fields int) string {
			parts := strings.SplitN(rest, " ", fields+1)
			return filepath.Join(top, parts[len(parts)-1])
		}
		switch {
		case kind == "#":
			state.readHeader(rest)
		case kind == "?":
			state.Changes = append(state.Changes, GitChange{Path: pathAfter(0), Unstaged: "untracked"})
		case kind == "u":
			conflicts = append(conflicts, GitChange{Path: pathAfter(9), Unstaged: "conflicted"})
		case kind == "1":
			state.Changes = append(state.Changes, GitChange{
				Path:     pathAfter(7),
				Staged:   gitStates[rest[0]],
				Unstaged: gitStates[rest[1]],
			})
		case kind == "2" && i+1 < len(records):
			i++
			state.Changes = append(state.Changes, GitChange{
				pathAfter(8), gitStates[rest[0]], gitStates[rest[1]], filepath.Join(top, records[i]),
			})
		}
	}
	state.Changes = append(conflicts, state.Changes...)
	return state
}

func (s *GitState) readHeader(header string) {
	key, value, _ := strings.Cut(header, " ")
	switch {
	case key == "branch.oid" && value != "(initial)":
		s.Commit = value
	case key == "branch.head" && value != "(detached)":
		s.Branch = value
	case key == "branch.upstream":
		s.Upstream = value
	case key == "branch.ab":
		var ahead, behind int
		if _, err := fmt.Sscanf(value, "+%d -%d", &ahead, &behind); err == nil {
			s.Ahead = &ahead
			s.Behind = &behind
		}
	}
}
