package rust

import (
	"context"
	"path/filepath"

	"sextant/internal/backend/generic"
	"sextant/internal/edit"
	"sextant/internal/fault"
	"sextant/internal/proc"
)

// format runs rustfmt itself, since the server takes any failure of that for a file that needs no change.
func (e *engine) format(ctx context.Context, g *generic.Engine, plan *edit.Plan, path string) error {
	rustfmt := proc.Spec{Path: "rustfmt", Args: []string{"--version"}, Dir: filepath.Dir(path), Env: e.toolchain.env}
	if _, err := proc.Output(ctx, rustfmt); err != nil && ctx.Err() == nil {
		return fault.New(fault.EngineMissing, "Rust %s has no rustfmt", e.toolchain.version).
			WithHint("Run `rustup component add rustfmt`, or install the package rustfmt.")
	}
	rustfmt.Args = nil
	if p := e.packageOf(path); p != nil {
		rustfmt.Args = []string{"--edition", p.Edition}
	}
	return g.PipeThrough(ctx, plan, path, "rustfmt", rustfmt)
}
