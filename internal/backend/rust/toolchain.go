package rust

import (
	"context"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"sextant/internal/engines"
	"sextant/internal/fault"
	"sextant/internal/lang"
	"sextant/internal/proc"
	"sextant/internal/text"
)

const (
	noRustupInstall = "RUSTUP_AUTO_INSTALL=0"
	// targetName is the folder of cargo's output, among the engine's data.
	targetName = "cargo-target"
	sourceDir  = "lib/rustlib/src/rust/library"
)

var versionNumber = regexp.MustCompile(`\d+\.\d+\S*`)

// A toolchain runs cargo so that it writes nothing into the project. Only a cargo before 1.95 keeps Cargo.lock there.
type toolchain struct {
	sysroot, cargo, version string
	env                     []string
	// source holds the standard library, home the dependencies, and data all that is ours.
	source, home, data, target string
}

// setUpToolchain takes the toolchain that the project builds with, or else the one beside the server.
func setUpToolchain(ctx context.Context, options lang.StartOptions) (toolchain, engines.Found, error) {
	env := options.Programs.Environ(ctx)
	t := findToolchain(ctx, env, options.Root)
	server, err := options.Programs.Ensure(ctx, analyzerFor(t))
	if err == nil && t.sysroot != "" && t.sourceWith(server) == "" {
		// rustup adds the toolchain's own server with it. A failure becomes a gap.
		if _, missing := options.Programs.Ensure(ctx, sourceFor(t)); missing == nil {
			server, err = options.Programs.Ensure(ctx, analyzerFor(t))
		}
	}
	if err != nil {
		return t, server, err
	}
	t = t.orBeside(ctx, env, server)
	if ctx.Err() != nil {
		return t, server, ctx.Err()
	}
	if t.sysroot == "" {
		return t, server, errNoToolchain
	}
	t.source = t.sourceWith(server)
	t.data = options.DataDir
	t.target = filepath.Join(options.DataDir, targetName)
	t.home = text.Canonical(filepath.Join(cargoHome(env), "registry", "src"))
	return t, server, nil
}

var errNoToolchain = fault.New(fault.EngineMissing, "there is no Rust toolchain: no rustc with a cargo runs in this project").
	WithHint("Install Rust with rustup, from https://rustup.rs. If the project names a toolchain, run `rustup toolchain install` in it.")

func cargoHome(env []string) string {
	if home := proc.Getenv(env, "CARGO_HOME"); home != "" {
		return home
	}
	return filepath.Join(engines.HomeFolder(env), ".cargo")
}

// findToolchain returns the one that is used in a folder, or with "" outside any project. It is zero if there is none.
func findToolchain(ctx context.Context, env []string, dir string) toolchain {
	env = append(slices.Clone(env), noRustupInstall)
	// Just after rustup's installer has run, its folder is not yet on our PATH.
	proxies := proc.LookPathAll(filepath.Join(cargoHome(env), "bin", "rustc"), env)
	for _, rustc := range slices.Concat(proc.LookPathAll("rustc", env), proxies) {
		if t := toolchainOf(ctx, rustc, env, dir); t.sysroot != "" {
			return t
		}
	}
	return toolchain{}
}

func toolchainOf(ctx context.Context, rustc string, env []string, dir string) toolchain {
	if dir == "" {
		dir = filepath.Dir(rustc)
	}
	output, err := proc.Output(ctx, proc.Spec{Path: rustc, Args: []string{"--print", "sysroot"}, Dir: dir, Env: env})
	if err != nil {
		return toolchain{}
	}
	t := toolchain{sysroot: strings.TrimSpace(string(output))}
	t.env = engines.PrependPath(env, filepath.Join(t.sysroot, "bin"))
	t.cargo, _ = proc.LookPath("cargo", t.env) // Running nothing fails.
	version, err := proc.Output(ctx, proc.Spec{Path: t.cargo, Args: []string{"--version"}, Dir: t.sysroot, Env: t.env})
	if err != nil {
		return toolchain{}
	}
	t.version = versionNumber.FindString(string(version))
	return t
}

// orBeside returns the toolchain, or if there is none the one that came with the server.
func (t toolchain) orBeside(ctx context.Context, env []string, server engines.Found) toolchain {
	if t.sysroot != "" {
		return t
	}
	return findToolchain(ctx, engines.PrependPath(env, filepath.Dir(server.Path)), "")
}

// sourceWith returns the standard library's source, or "". The server's copy serves only for the same release.
func (t toolchain) sourceWith(server engines.Found) string {
	roots := []string{t.sysroot}
	if release(server.Version) == release(t.version) {
		roots = append(roots, filepath.Dir(filepath.Dir(server.Path)))
	}
	for _, root := range roots {
		if source := filepath.Join(root, sourceDir); root != "" && text.Exists(source) {
			return text.Canonical(source)
		}
	}
	return ""
}

var minorVersion = regexp.MustCompile(`^\d+\.\d+`)

func release(version string) string { return minorVersion.FindString(version) }

func (t toolchain) lockFile(workspace int) string {
	return filepath.Join(t.data, "locks", strconv.Itoa(workspace), "Cargo.lock")
}

// variables returns the environment for the workspace with that index.
func (t toolchain) variables(workspace int) []string {
	return slices.Concat(t.env, []string{
		"CARGO_TARGET_DIR=" + t.target, "CARGO_BUILD_BUILD_DIR=" + t.target, "CARGO_TERM_COLOR=never",
		"CARGO_RESOLVER_LOCKFILE_PATH=" + t.lockFile(workspace), "CARGO_UNSTABLE_LOCKFILE_PATH=true",
		// The lock file's path is an unstable setting. This allows it in cargo alone, as rust-analyzer
		// itself does; RUSTC_BOOTSTRAP would also change what the compiler accepts.
		"__CARGO_TEST_CHANNEL_OVERRIDE_DO_NOT_USE_THIS=nightly",
	})
}
