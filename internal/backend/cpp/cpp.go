// Package cpp serves C and C++ through clangd.
//
// It never uses clangd's index, which lags behind edits and says nothing of when it has
// caught up. Each answer comes from a parse of the files that spell the name.
package cpp

import (
	"context"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"sextant/internal/backend/generic"
	"sextant/internal/backend/lldb"
	"sextant/internal/engines"
	"sextant/internal/lang"
	"sextant/internal/syntax"
)

const (
	databaseName = "compile_commands.json"
	flagsName    = "compile_flags.txt"
)

var (
	units   = []string{".cpp", ".c", ".cc", ".cxx", ".c++"}
	headers = []string{".h", ".hh", ".hpp", ".hxx", ".h++"}
	// fragments compile only where they are included.
	fragments = []string{".inl", ".ipp", ".tpp", ".tcc"}
)

// Language returns the table entry for C and C++.
func Language() lang.Language {
	language := lang.Language{
		Name: "cpp", Title: "C and C++", Extensions: slices.Concat(units, headers, fragments), Markers: []string{"CMakeLists.txt", flagsName},
		Grammar: syntax.C, TreeSitterNames: grammars(), WrapPattern: embed,
		EngineName: Clangd().Name, Programs: []engines.Program{Clangd(), lldb.Program()},
		Link:        link,
		TestRunner:  "CTest",
		EntryPoints: []lang.EntryPattern{lang.EntryIn("*.c*", "main", `(?m)^(?:int|auto)\s+main\s*\(`)},
		IsBuildFile: func(path string) bool {
			return slices.Contains([]string{databaseName, flagsName, ".clangd", "CMakeLists.txt"}, filepath.Base(path)) ||
				slices.Contains([]string{".inc", ".def"}, filepath.Ext(path))
		},
		IsOutputDir:   func(dir string) bool { return filepath.Base(dir) == "CMakeFiles" },
		IsBuildOutput: func(root, path string) bool { return buildFolder(root, path) != "" },
		IsLibraryPath: isLibraryPath,
	}
	return generic.Entry(language, func(ctx context.Context, options lang.StartOptions) (lang.Engine, error) {
		return start(ctx, language, options)
	})
}

// grammars reads a .h file as C++, which nearly all of C also is.
func grammars() map[string]string {
	byExtension := map[string]string{}
	for _, extension := range slices.Concat(units, headers, fragments) {
		byExtension[extension] = "cpp"
	}
	byExtension[".c"] = "c"
	return byExtension
}

var callHead = regexp.MustCompile(`^(?:[\w$]|::|\.|->)+\(`)

// embed keeps a call such as free($A) from being read as a declaration.
func embed(pattern string) (code, kind string) {
	masked := syntax.C.Mask(strings.TrimSpace(pattern))
	head := callHead.FindString(masked)
	if head != "" && !strings.HasPrefix(head, "sizeof(") &&
		(generic.MaskedDocument{Masked: masked}).Until(len(head), "") == len(masked)-1 {
		return "int embedded = " + pattern + ";", "call_expression"
	}
	return pattern, ""
}
