package engines

import (
	"context"
	"os/exec"
	"path/filepath"
	"runtime"
)

// GoInstall builds a Go package, at the program's version.
type GoInstall struct {
	// Toolchain is the go command, which is installed first if need be.
	Toolchain Program
	// GOROOT names the installation to build with, where that may not be the go command's own.
	GOROOT  string
	Package string
}

func (g GoInstall) route(ctx context.Context, j *job) (route, error) {
	return j.routeThrough(ctx, g.Toolchain)
}

func (g GoInstall) follow(ctx context.Context, j *job) (string, error) {
	toolchain, err := j.provide(ctx, g.Toolchain)
	if err != nil {
		return "", err
	}
	// Only a distribution's own Go, which is then the go command, lacks this file.
	if command, err := exec.LookPath(filepath.Join(g.GOROOT, "bin", "go")); g.GOROOT != "" && err == nil {
		toolchain.Path = command
		j.env = setVariables(j.env, "GOROOT="+g.GOROOT, "GOTOOLCHAIN=local")
	}
	j.begin(ctx, "with go install")
	bin := filepath.Join(j.folder, "bin")
	// What the user has set for their own builds, such as vendoring or another
	// target system, must not apply to this one. Without cgo it needs no C compiler.
	return bin, j.run(ctx, toolchain.Path, []string{"install", "-v", g.Package + "@v" + j.program.Version},
		"GOBIN="+bin, "GOTMPDIR="+j.scratch(), "GOFLAGS=-buildvcs=false", "GO111MODULE=on", "GOWORK=off",
		"GOOS="+runtime.GOOS, "GOARCH="+runtime.GOARCH, "CGO_ENABLED=0")
}
