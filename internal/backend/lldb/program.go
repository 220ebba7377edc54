package lldb

import (
	"context"
	"regexp"
	"runtime"

	"sextant/internal/engines"
	"sextant/internal/fault"
)

// Program is LLDB's debug adapter.
func Program() engines.Program {
	// Version 22 crashes on a std::unique_ptr as GCC describes it, which every GoogleTest assertion has.
	tested := engines.Range{Min: "19", Below: "22"}
	if runtime.GOOS == "darwin" {
		tested.Below = "" // Apple numbers its own from 1600.
	}
	return engines.Program{
		Name:           "lldb-dap",
		Title:          "lldb-dap",
		Language:       "cpp",
		Version:        "21.1.8",
		Optional:       true,
		PreferExisting: true,
		Tested:         tested,
		Probe: engines.Executable{
			Name:        "lldb-dap",
			VersionFrom: "lldb",
			Args:        []string{"--version"},
			Version:     regexp.MustCompile(`lldb(?: version |-)(\d[\d.]*)`),
		},
		Command: "lldb-dap",
		Homes: []string{
			"/usr/lib/llvm-*", "/usr/bin/lldb-dap-*", "/usr/local/bin/lldb-dap-*",
			"$DEVELOPER_DIR/usr", "/Applications/Xcode.app/Contents/Developer/usr", "/Library/Developer/CommandLineTools/usr",
			"/opt/homebrew/opt/lldb", "/opt/homebrew/opt/llvm", "/opt/homebrew/opt/llvm@*",
			"/usr/local/opt/lldb", "/usr/local/opt/llvm", "/usr/local/opt/llvm@*",
		},
		Recipes: []engines.Recipe{engines.Conda{Package: "lldb"}},
		Advice:  "Install LLDB 19, 20 or 21, as in `sudo apt install lldb-19` or `xcode-select --install`.",
	}
}

// Find returns the path of the adapter, which it installs if need be.
func Find(ctx context.Context, programs *engines.Manager) (string, error) {
	if runtime.GOOS == "windows" {
		return "", fault.New(fault.Unsupported, "Sextant cannot debug Rust, C or C++ on Windows").WithHint("Omit `mode`.")
	}
	found, err := programs.Ensure(ctx, Program())
	return found.Path, err
}
