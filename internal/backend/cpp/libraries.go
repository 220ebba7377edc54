package cpp

import (
	"path/filepath"
	"slices"
	"strings"

	"sextant/internal/proc"
)

// systemHeaders lists the folders that hold a system's own headers.
func systemHeaders(goos string, env []string) []string {
	var dirs []string
	under := func(variable, rest string) {
		if base := proc.Getenv(env, variable); base != "" {
			dirs = append(dirs, base+rest)
		}
	}
	switch goos {
	case "windows":
		under("ProgramFiles", `\Microsoft Visual Studio`)
		under("ProgramFiles(x86)", `\Microsoft Visual Studio`)
		under("ProgramFiles(x86)", `\Windows Kits`)
		return dirs
	case "darwin":
		dirs = []string{"/Library/Developer/CommandLineTools", "/Applications/Xcode.app/Contents/Developer"}
		under("DEVELOPER_DIR", "")
		under("SDKROOT", "")
	}
	return append(dirs, "/usr/include", "/usr/local/include")
}

// isLibraryPath also knows the Windows SDK's Include, and the Headers of a framework of macOS.
func isLibraryPath(path string) bool {
	path = strings.ToLower(strings.ReplaceAll(path, `\`, "/"))
	extension := filepath.Ext(path)
	inHeaderFolder := strings.Contains(path, "/include/") || strings.Contains(path, ".framework/") && strings.Contains(path, "/headers/")
	return inHeaderFolder && (extension == "" || slices.Contains(slices.Concat(headers, fragments), extension))
}
