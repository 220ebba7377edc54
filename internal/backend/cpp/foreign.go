package cpp

import (
	"path/filepath"
	"slices"
	"strings"

	"sextant/internal/lang"
)

var (
	// linkedFiles name symbols for the linker.
	linkedFiles = []string{".s", ".asm", ".ld", ".lds", ".map", ".sym"}
	// uncompiledFiles hold C or C++ that clangd is not given.
	uncompiledFiles = []string{".inc", ".def", ".tbl", ".cu", ".cuh", ".m", ".mm", ".y", ".yy", ".l", ".ll", ".i", ".ino", ".cppm", ".ixx"}
)

// link finds the uses in assembly, in included fragments, and in the templates from which a build makes sources.
func link(symbol lang.Symbol, o lang.Occurrence) string {
	extension := strings.ToLower(filepath.Ext(o.Path))
	switch {
	case slices.Contains(linkedFiles, extension) && !symbol.Kind.IsMember() && !symbol.Kind.IsType():
		return "assembly and linker scripts are not analysed"
	case slices.Contains(uncompiledFiles, extension):
		return "clangd does not analyse " + extension + " files"
	case (extension == ".in" || extension == ".cmake") && isSource(strings.TrimSuffix(o.Path, filepath.Ext(o.Path))):
		return "the build makes a source from this file"
	default:
		return ""
	}
}
