package git

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

// HeadState returns a text that changes whenever the commit at a work tree's HEAD does. It runs no git.
func HeadState(top string) string {
	if top == "" {
		return ""
	}
	admin := adminDir(top)
	common := cmp.Or(pathInFile(filepath.Join(admin, "commondir"), ""), admin)
	head, _ := os.ReadFile(filepath.Join(admin, "HEAD")) // Without it there is no commit.
	state := top + "\n" + string(head)
	branch, isOnBranch := strings.CutPrefix(strings.TrimSpace(string(head)), "ref: ")
	if !isOnBranch {
		return state
	}
	for _, file := range []string{filepath.FromSlash(branch), filepath.Join("reftable", "tables.list")} {
		if content, err := os.ReadFile(filepath.Join(common, file)); err == nil {
			return state + string(content)
		}
	}
	if packed, err := os.Stat(filepath.Join(common, "packed-refs")); err == nil {
		return fmt.Sprint(state, packed.Size(), packed.ModTime())
	}
	return state
}

// Head is what the latest commit of a work tree has of some files. Paths are absolute.
type Head struct {
	// Blobs maps each regular file to its object id. It is empty before the first commit.
	Blobs map[string]string
	// Changed are the files that differ on disk, are deleted, or are new and not ignored.
	Changed map[string]bool

	top string
	env []string
}

// ReadHead compares the files whose extension is one of some with the latest commit.
func ReadHead(ctx context.Context, env []string, top string, extensions []string) (Head, error) {
	head := Head{Blobs: map[string]string{}, Changed: map[string]bool{}, top: top, env: env}
	commit, err := head.run(ctx, "", "rev-parse", "--quiet", "--verify", "HEAD")
	if err != nil || commit == "" {
		return head, err
	}
	tree, err := head.run(ctx, "", "ls-tree", "-r", "-z", strings.TrimSpace(commit))
	if err != nil {
		return head, err
	}
	status := []string{"status", "--porcelain", "-z", "--untracked-files=all", "--no-renames", "--ignore-submodules", "--"}
	wanted := map[string]bool{}
	for _, extension := range extensions {
		status = append(status, "*"+extension)
		wanted[extension] = true
	}
	for row := range strings.SplitSeq(tree, "\x00") {
		entry, name, _ := strings.Cut(row, "\t")
		if fields := strings.Fields(entry); wanted[filepath.Ext(name)] && strings.HasPrefix(entry, "100") {
			head.Blobs[filepath.Join(top, name)] = fields[2]
		}
	}
	changes, err := head.run(ctx, "", status...)
	for row := range strings.SplitSeq(changes, "\x00") {
		if name := row[min(len("XY "), len(row)):]; name != "" {
			head.Changed[filepath.Join(top, name)] = true
		}
	}
	return head, err
}

// Contents returns the committed bytes of some of Blobs' files, in their order.
func (h Head) Contents(ctx context.Context, paths []string) ([]string, error) {
	var ids strings.Builder
	for _, path := range paths {
		fmt.Fprintln(&ids, h.Blobs[path])
	}
	rest, err := h.run(ctx, ids.String(), "cat-file", "--batch")
	if err != nil {
		return nil, err
	}
	contents := make([]string, len(paths))
	for i, path := range paths {
		header, body, _ := strings.Cut(rest, "\n")
		size, err := strconv.Atoi(header[strings.LastIndexByte(header, ' ')+1:])
		if err != nil || size >= len(body) {
			return nil, fmt.Errorf("git does not have the committed text of %s", path)
		}
		contents[i] = body[:size]
		rest = body[size+1:]
	}
	return contents, nil
}

// run keeps a partial clone from fetching what it lacks.
func (h Head) run(ctx context.Context, input string, args ...string) (string, error) {
	return Run(ctx, h.env, h.top, input, append([]string{"-c", "protocol.allow=never"}, args...)...)
}
