package git

import (
	"context"
	"os"
	"path/filepath"
	"strings"

	"sextant/internal/fault"
)

// Base is how a folder of a work tree differs from a commit. Paths are absolute.
type Base struct {
	// Head has the commit's side of the files that differ. Its Blobs lack those that are new.
	Head
	// Commit is empty before the first one.
	Commit string
	// Fork is the latest commit that it shares with HEAD, if that is another.
	Fork string
}

// ReadBase compares the files in a folder, whether staged or not, with a revision.
func ReadBase(ctx context.Context, env []string, dir, revision string) (Base, error) {
	base := Base{Head: Head{Blobs: map[string]string{}, Changed: map[string]bool{}, top: dir, env: env}}
	commit, err := base.run(ctx, "", "rev-parse", "--quiet", "--verify", "--end-of-options", revision+"^{commit}")
	if err != nil {
		return base, err
	}
	base.Commit = strings.TrimSpace(commit)
	if base.Commit == "" && revision != "HEAD" || strings.HasPrefix(base.Commit, "^") {
		return base, fault.New(fault.NotFound, "git has no commit named %q in %s", revision, dir).
			WithHint("Pass one branch, tag or commit, such as main or HEAD~1.")
	}
	listing := []string{"ls-files", "-z", "--others", "--exclude-standard"}
	if base.Commit == "" {
		listing = append(listing, "--cached")
	} else if err := base.readDifferences(ctx); err != nil {
		return base, err
	}
	created, err := base.run(ctx, "", listing...)
	for name := range strings.SplitSeq(created, "\x00") {
		if name != "" {
			base.Changed[filepath.Join(dir, name)] = true
		}
	}
	return base, err
}

func (b *Base) readDifferences(ctx context.Context) error {
	fork, _ := b.run(ctx, "", "merge-base", b.Commit, "HEAD") // They may have no history in common.
	if fork = strings.TrimSpace(fork); fork != b.Commit {
		b.Fork = fork
	}
	report, err := b.run(ctx, "", "diff", "--raw", "-z", "--no-abbrev", "--no-renames", "--no-ext-diff", "--relative", b.Commit, "--")
	// Each record is ":oldMode newMode oldID newID status", and then the name.
	records := strings.Split(report, "\x00")
	for i := 0; i+1 < len(records); i += 2 {
		path := filepath.Join(b.top, records[i+1])
		b.Changed[path] = true
		if fields := strings.Fields(records[i]); strings.HasPrefix(records[i], ":100") {
			b.Blobs[path] = fields[2]
		}
	}
	if err != nil {
		return err
	}
	return b.readUnwatched(ctx)
}

// readUnwatched compares the files marked assume-unchanged or skip-worktree, for which git diff reads only the index.
func (b *Base) readUnwatched(ctx context.Context) error {
	listing, err := b.run(ctx, "", "ls-files", "-z", "-v", "--stage")
	if err != nil {
		return err
	}
	var paths, blobs []string
	var input strings.Builder
	// Each record is "tag mode ID stage", a tab and the name.
	for record := range strings.SplitSeq(listing, "\x00") {
		head, name, _ := strings.Cut(record, "\t")
		if head == "" || !strings.ContainsAny(head[:1], "hsS") {
			continue
		}
		fields := strings.Fields(head)
		path := filepath.Join(b.top, name)
		if b.Changed[path] || !strings.HasPrefix(fields[1], "100") {
			continue
		}
		if info, err := os.Lstat(path); err == nil && info.Mode().IsRegular() {
			paths = append(paths, path)
			blobs = append(blobs, fields[2])
			input.WriteString(`"` + pathEscaper.Replace(path) + "\"\n")
		} else if fields[0] == "h" { // The others are outside a sparse checkout.
			b.Changed[path] = true
			b.Blobs[path] = fields[2]
		}
	}
	if paths == nil {
		return nil
	}
	hashes, err := b.run(ctx, input.String(), "hash-object", "--stdin-paths")
	for i, hash := range strings.Fields(hashes) {
		if hash != blobs[i] {
			b.Changed[paths[i]] = true
			b.Blobs[paths[i]] = blobs[i]
		}
	}
	return err
}

var pathEscaper = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`)
