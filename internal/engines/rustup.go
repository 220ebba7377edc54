package engines

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"sextant/internal/proc"
)

// Rustup adds components to the program's Toolchain, in rustup's own folder.
type Rustup struct{ Components []string }

func (Rustup) client(j *job) string {
	return j.client([]string{"rustup"}, []string{"$CARGO_HOME/bin/rustup*", "~/.cargo/bin/rustup*"})
}

func (r Rustup) route(_ context.Context, j *job) (route, error) {
	// A toolchain that rustup only links to has no manifest, and takes no components.
	_, err := os.Stat(filepath.Join(j.program.Toolchain, "lib", "rustlib", "multirust-channel-manifest.toml"))
	if j.program.Toolchain == "" || err != nil || r.client(j) == "" {
		return 0, errors.New("there is no Rust toolchain from rustup")
	}
	return viaUsersClient, nil
}

func (r Rustup) follow(ctx context.Context, j *job) (string, error) {
	rustup := r.client(j)
	toolchain := "--toolchain=" + filepath.Base(j.program.Toolchain)
	offered, err := proc.Output(ctx, proc.Spec{Path: rustup, Args: []string{"component", "list", toolchain}, Dir: j.folder, Env: j.env})
	if err != nil {
		return "", err
	}
	for _, component := range r.Components {
		if !strings.Contains(string(offered), component) {
			return "", unavailableError("rustup has no " + component + " for this toolchain")
		}
	}
	j.begin(ctx, "with rustup")
	return j.program.Toolchain, j.run(ctx, rustup, slices.Concat([]string{"component", "add", toolchain}, r.Components))
}
