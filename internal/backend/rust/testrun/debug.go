package testrun

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"path/filepath"
	"slices"

	"sextant/internal/backend/lldb"
	"sextant/internal/lang"
	"sextant/internal/proc"
	"sextant/internal/text"
)

// debug takes the cargo command that would run an executable, and has it run the debugger instead.
func (t tools) debug(ctx context.Context, monitor lang.Monitor, cargo proc.Spec, executable string, args []string, stdout io.Writer) error {
	runner, err := json.Marshal([]string{t.lldb}) // That is TOML too.
	if err != nil {
		return err
	}
	// The first replaces a runner of the project's own, and the second serves any other target.
	for _, target := range []string{t.compiler.host, "cfg(all())"} {
		cargo.Args = append(slices.Clip(cargo.Args), fmt.Sprintf("--config=target.%q.runner=%s", target, runner))
	}
	launch := lldb.Launch{
		Adapter: cargo, Program: executable, Args: args, Stdout: stdout, Stderr: monitor.Stderr(),
		Dialect: t.compiler.dialect(),
	}
	return launch.Run(ctx, monitor)
}

// dialect loads the toolchain's formatters, as rust-lldb does, and keeps steps out of the standard library.
func (c Compiler) dialect() lldb.Dialect {
	commands := []string{"settings set target.process.thread.step-avoid-regexp ^[<&]*(std|core|alloc)::"}
	etc := filepath.Join(c.sysroot, "lib", "rustlib", "etc")
	commands = append(commands, "command script import "+lldb.Quote(filepath.Join(etc, "lldb_lookup.py")))
	if path := filepath.Join(etc, "lldb_commands"); text.Exists(path) {
		commands = append(commands, "command source --silent-run true "+lldb.Quote(path))
	}
	if source := filepath.Join(c.sysroot, "lib", "rustlib", "src", "rust"); text.Exists(source) {
		commands = append(commands, "settings append target.source-map /rustc/"+c.commit+" "+lldb.Quote(text.Canonical(source)))
	}
	return lldb.Dialect{
		Commands: commands, PanicFunction: "rust_panic", PointersAreReferences: true,
		ExpressionHint: "LLDB reads Rust as C++: use variables, fields, indexes and operators, and -> through a reference. " +
			"It cannot call methods or macros.",
	}
}
