package testrun

import (
	"debug/elf"
	"debug/macho"
	"slices"

	"sextant/internal/text"
)

// objectFileStab is the type of the symbols by which a Mach-O program names the files that hold its debug information.
const objectFileStab = 0x66

// isNative reports whether a file is machine code, and not a script.
func isNative(path string) bool {
	native, _ := inspect(path)
	return native
}

func hasDebugInfo(path string) bool {
	_, debugInfo := inspect(path)
	return debugInfo
}

func inspect(path string) (native, debugInfo bool) {
	if file, err := elf.Open(path); err == nil {
		defer file.Close() //nolint:errcheck // It is only read.
		return true, file.Section(".debug_line") != nil || file.Section(".zdebug_line") != nil
	}
	if file, err := macho.Open(path); err == nil {
		defer file.Close() //nolint:errcheck // It is only read.
		return true, namesObjectFiles(file) || text.Exists(path+".dSYM")
	}
	if file, err := macho.OpenFat(path); err == nil {
		defer file.Close() //nolint:errcheck // It is only read.
		return true, namesObjectFiles(file.Arches[0].File) || text.Exists(path+".dSYM")
	}
	return false, false
}

func namesObjectFiles(file *macho.File) bool {
	return file.Symtab != nil && slices.ContainsFunc(file.Symtab.Syms, func(symbol macho.Symbol) bool { return symbol.Type == objectFileStab })
}
