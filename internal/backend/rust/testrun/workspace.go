package testrun

import (
	"context"
	"fmt"
	"slices"

	"sextant/internal/engines"
	"sextant/internal/lang"
	"sextant/internal/proc"
)

// A Workspace is how cargo runs in one of the project's workspaces.
type Workspace struct {
	// Cargo is the command without arguments. Its Dir is the workspace's root.
	Cargo   proc.Spec
	Sysroot string
	Engines *engines.Manager
	// Packages names those of the project that it builds.
	Packages []string
	// Compile runs a cargo command that only builds, and reports its errors and warnings.
	Compile func(ctx context.Context, monitor lang.Monitor, spec proc.Spec) (Build, error)
}

// A Build is the outcome of one cargo command.
type Build struct {
	Succeeded bool
	// Executables include the binaries that an integration test may start.
	Executables []Executable
}

// An Executable is built from the crate with a root file.
type Executable struct{ Path, RootFile string }

func (b Build) executableOf(rootFile string) string {
	at := slices.IndexFunc(b.Executables, func(e Executable) bool { return e.RootFile == rootFile })
	if at < 0 {
		return ""
	}
	return b.Executables[at].Path
}

// profileSettings are what a mode needs of the project's packages, whatever their profile says.
var profileSettings = map[lang.Mode][]string{
	lang.DebugMode:    {"debug=true", "opt-level=0", `strip="none"`},
	lang.CoverageMode: {`rustflags=["-Cinstrument-coverage"]`, `strip="none"`},
}

// profileFlags leave the dependencies as they are built already. Every profile inherits from dev or release.
func (w Workspace) profileFlags(mode lang.Mode) (flags []string) {
	for _, profile := range []string{"dev", "release"} {
		for _, name := range w.Packages {
			for _, setting := range profileSettings[mode] {
				flags = append(flags, fmt.Sprintf("--config=profile.%s.package.%q.%s", profile, name, setting))
			}
		}
	}
	return flags
}
