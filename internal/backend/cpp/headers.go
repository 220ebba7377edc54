package cpp

import (
	"maps"
	"path/filepath"
	"slices"
)

// A .h file may be C or C++. clangd gives it the command of the unit with the most similar path,
// or of one that it happens to have open, and so may read it in the wrong language.

func isC(unit string) bool { return filepath.Ext(unit) == ".c" }

// headerCommands returns, for each unlisted .h file that only one of the two languages includes, the command of a unit
// that does. It returns none for a project in one language.
func (e *engine) headerCommands() map[string]command {
	cppUnits := slices.DeleteFunc(slices.Clone(e.database.commands), func(c command) bool { return isC(c.File) })
	cUnits := slices.DeleteFunc(slices.Clone(e.database.commands), func(c command) bool { return !isC(c.File) })
	if len(cppUnits) == 0 || len(cUnits) == 0 {
		return nil
	}
	fromCpp := e.includedBy(cppUnits)
	fromC := e.includedBy(cUnits)
	commands := maps.Clone(fromCpp)
	maps.Copy(commands, fromC)
	maps.DeleteFunc(commands, func(header string, _ command) bool {
		inBoth := fromCpp[header].File != "" && fromC[header].File != ""
		return inBoth || filepath.Ext(header) != ".h" || e.database.listed[header]
	})
	return commands
}

// includedBy returns the files that some units may include, directly or not, each with the first such unit.
func (e *engine) includedBy(units []command) map[string]command {
	byName := map[string][]string{}
	for path := range e.includes {
		byName[baseName(path)] = append(byName[baseName(path)], path)
	}
	reached := map[string]command{}
	for _, unit := range units {
		for pending := []string{unit.File}; len(pending) > 0; pending = pending[1:] {
			for _, name := range e.includes[pending[0]] {
				for _, path := range byName[name] {
					reached[path] = unit
					pending = append(pending, path)
				}
				delete(byName, name)
			}
		}
	}
	return reached
}

// allCommands are those of the database and of the headers. clangd adapts a command to the file that it is listed for.
func (e *engine) allCommands() []command {
	commands := slices.Clone(e.database.commands)
	for _, header := range slices.Sorted(maps.Keys(e.borrowed)) {
		c := e.borrowed[header]
		c.File = header
		commands = append(commands, c)
	}
	return commands
}

// headersChangedLanguage reports whether clangd was started with other languages for the headers than they have now.
func (e *engine) headersChangedLanguage() bool {
	return !maps.EqualFunc(e.borrowed, e.headerCommands(), func(a, b command) bool { return isC(a.File) == isC(b.File) })
}
