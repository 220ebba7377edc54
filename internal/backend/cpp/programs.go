package cpp

import (
	_ "embed"
	"regexp"

	"sextant/internal/backend/selftest"
	"sextant/internal/engines"
)

//go:embed selftest.txtar
var sample string

// Clangd is the C and C++ language server.
func Clangd() engines.Program {
	return engines.Program{
		Name:     "clangd",
		Title:    "clangd",
		Language: "cpp",
		Version:  "22.1.0",
		Tested:   engines.Range{Min: "22", Below: "23"},
		SelfTest: selftest.Of(Language, sample),
		Probe: engines.Executable{
			Name:    "clangd",
			Args:    []string{"--version"},
			Version: regexp.MustCompile(`clangd version (\d[\d.]*)`),
		},
		Command: "clangd",
		Homes: []string{
			"/usr/lib/llvm-*", "/opt/homebrew/opt/llvm", "/opt/homebrew/opt/llvm@*", "/usr/local/opt/llvm", "/usr/local/opt/llvm@*",
			"/Applications/Xcode.app/Contents/Developer/Toolchains/XcodeDefault.xctoolchain/usr", "/Library/Developer/CommandLineTools/usr",
			"$ProgramFiles/LLVM", "$ProgramFiles/Microsoft Visual Studio/*/*/VC/Tools/Llvm/x64",
			"~/.local/share/nvim/mason/packages/clangd/clangd_*",
		},
		// The second package holds the compiler's own headers.
		Recipes: []engines.Recipe{engines.Conda{Package: "clang-tools", With: []string{"clang-22"}}, clangdArchive},
		Advice:  "Install clangd with your package manager, as in `sudo apt install clangd`.",
	}
}

// clangdArchive has one file for both of macOS's processors. Windows on Arm emulates the other, and Linux on Arm has none.
var clangdArchive = engines.ArchiveUnder("https://github.com/clangd/clangd/releases/download/22.1.6/clangd-", engines.Archive{
	"darwin/amd64":  {URL: "mac-22.1.6.zip", SHA256: "631aef462556cbd74e0ebaae1778a38d1997d0ba3371652ca54f82652a179e7d"},
	"darwin/arm64":  {URL: "mac-22.1.6.zip", SHA256: "631aef462556cbd74e0ebaae1778a38d1997d0ba3371652ca54f82652a179e7d"},
	"linux/amd64":   {URL: "linux-22.1.6.zip", SHA256: "a9c77443af2e447ed467e84771848d3a6ac1c56f84bcfcde717e66318de77cfa"},
	"windows/amd64": {URL: "windows-22.1.6.zip", SHA256: "ce54f16e0b4fd76d450eeda9664420b195360b73febcfe40e661108fa57f2ce1"},
	"windows/arm64": {URL: "windows-22.1.6.zip", SHA256: "ce54f16e0b4fd76d450eeda9664420b195360b73febcfe40e661108fa57f2ce1"},
})
