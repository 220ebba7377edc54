package cpp

import (
	"slices"
	"strings"
	"testing"
)

func TestEachSystemsHeadersAreLibraries(t *testing.T) {
	const sdk = "/Library/Developer/CommandLineTools/SDKs/MacOSX.sdk"
	env := []string{`ProgramFiles=C:\Program Files`, `ProgramFiles(x86)=C:\Program Files (x86)`, "SDKROOT=/Volumes/Tools/Old.sdk"}
	for goos, paths := range map[string][]string{
		"linux": {"/usr/include/c++/12/vector"},
		"darwin": {
			sdk + "/usr/include/c++/v1/vector",
			sdk + "/System/Library/Frameworks/CoreFoundation.framework/Versions/A/Headers/CFString.h",
			"/Volumes/Tools/Old.sdk/usr/include/stdio.h",
		},
		"windows": {
			`C:\Program Files\Microsoft Visual Studio\2022\Community\VC\Tools\MSVC\14.44.35207\include\vector`,
			`C:\Program Files (x86)\Windows Kits\10\Include\10.0.26100.0\um\Windows.h`,
		},
	} {
		for _, path := range paths {
			holds := func(dir string) bool { return strings.HasPrefix(path, dir) }
			if !isLibraryPath(path) || !slices.ContainsFunc(systemHeaders(goos, env), holds) {
				t.Errorf("on %s, %s is no library", goos, path)
			}
		}
	}
	if isLibraryPath(sdk + "/SDKSettings.json") {
		t.Error("a file that is no header is a library")
	}
}
