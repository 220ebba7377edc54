package testrun

import (
	"cmp"
	"context"
	"regexp"
	"strconv"
	"strings"

	"sextant/internal/backend/lldb"
	"sextant/internal/engines"
	"sextant/internal/fault"
	"sextant/internal/lang"
	"sextant/internal/proc"
)

// testedLLVM is that of the tested Rust release.
const testedLLVM = "22.1.2"

// A Compiler is a toolchain's rustc.
type Compiler struct {
	sysroot string
	// host is the target that it runs on, and llvm the version of its back end.
	host, llvm string
	// commit is in the paths that the standard library was built with.
	commit string
}

// ReadCompiler takes an environment with the toolchain first on its PATH.
func ReadCompiler(ctx context.Context, sysroot string, env []string) (Compiler, error) {
	output, err := proc.Output(ctx, proc.Spec{Path: "rustc", Args: []string{"--version", "--verbose"}, Dir: sysroot, Env: env})
	if err != nil {
		return Compiler{}, err
	}
	fields := map[string]string{}
	for line := range strings.Lines(string(output)) {
		name, value, _ := strings.Cut(strings.TrimSpace(line), ": ")
		fields[name] = value
	}
	return Compiler{sysroot: sysroot, host: fields["host"], llvm: fields["LLVM version"], commit: fields["commit-hash"]}, nil
}

// LLVMTools is llvm-cov, with llvm-profdata beside it. Each major version reads only its own compiler's counts.
func (c Compiler) LLVMTools() engines.Program {
	version := cmp.Or(c.llvm, testedLLVM)
	major, _, _ := strings.Cut(version, ".")
	number, _ := strconv.Atoi(major) // If it is none, no copy is in the range.
	return engines.Program{
		Name:      "llvm-cov",
		Title:     "llvm-cov",
		Language:  "rust",
		Version:   version,
		Optional:  true,
		Tested:    engines.Range{Min: major, Below: strconv.Itoa(number + 1)},
		Toolchain: c.sysroot,
		// The one in the toolchain is not installed again.
		PreferExisting: true,
		Probe: engines.Executable{
			Name:    "llvm-cov",
			Within:  "lib/rustlib/" + c.host + "/bin",
			Args:    []string{"--version"},
			Version: regexp.MustCompile(`LLVM version (\d[\d.]*)`),
		},
		Command: "llvm-cov",
		Homes: []string{
			"/usr/lib/llvm-" + major, "/opt/homebrew/opt/llvm", "/opt/homebrew/opt/llvm@" + major,
			"/usr/local/opt/llvm", "/usr/local/opt/llvm@" + major, "$ProgramFiles/LLVM",
		},
		Recipes: []engines.Recipe{engines.Rustup{Components: []string{"llvm-tools"}}, engines.Conda{Package: "llvm-tools"}},
		Advice:  "Run `rustup component add llvm-tools`, or install the tools of LLVM " + major + " with your package manager.",
	}
}

// tools are the programs that a mode needs besides cargo.
type tools struct {
	compiler            Compiler
	lldb, cov, profdata string
}

func (w Workspace) toolsFor(ctx context.Context, mode lang.Mode) (t tools, err error) {
	if mode == lang.RunMode {
		return t, nil
	}
	if t.compiler, err = ReadCompiler(ctx, w.Sysroot, w.Cargo.Env); err != nil {
		return t, err
	}
	if mode == lang.DebugMode {
		t.lldb, err = lldb.Find(ctx, w.Engines)
		return t, err
	}
	program := t.compiler.LLVMTools()
	found, err := w.Engines.Ensure(ctx, program)
	if err != nil {
		return t, err
	}
	t.cov = found.Path
	if t.profdata, err = found.Sibling("llvm-profdata"); err != nil {
		return t, fault.New(fault.EngineMissing, "%v", err).WithHint("%s", program.Advice)
	}
	return t, nil
}
