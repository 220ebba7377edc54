package kotlin

import (
	"slices"
	"strings"

	"sextant/internal/lang"
	"sextant/internal/text"
)

// noArgOption comes before an annotation of the no-arg plugin, among a module's plugins.
const noArgOption = "no-arg:annotation="

// noArgNames returns the simple names of the annotations and classes that give a class of a module a constructor with no
// parameters. The plugin follows annotations on annotations, and supertypes.
func (s *State) noArgNames(module *Module) map[string]bool {
	var annotations []string
	for _, plugin := range module.Plugins {
		if name, found := strings.CutPrefix(plugin, noArgOption); found {
			annotations = append(annotations, name[strings.LastIndexByte(name, '.')+1:])
		} else if plugin == "jpa" {
			annotations = append(annotations, "Entity", "Embeddable", "MappedSuperclass")
		}
	}
	names := map[string]bool{}
	lang.Dependents(annotations, func(marker string) (marked []string) {
		for _, f := range s.containing(marker) {
			if f.outline.Load() == nil {
				continue
			}
			for _, d := range f.outline.Load().Declarations {
				_, supertypes, _ := strings.Cut(d.Signature, " : ")
				if d.Kind.IsType() && (slices.Contains(d.Annotations, marker) || text.WordOffsets(supertypes, marker) != nil) {
					marked = append(marked, d.Name)
					names[d.Name] = true
				}
			}
		}
		return marked
	})
	return names
}

// withNoArgConstructors adds to a stub the constructors that the no-arg plugin generates, which Java can call and Kotlin
// cannot. Each goes at the end of its class's first line, so that all names keep their positions.
func withNoArgConstructors(stub string, names map[string]bool) string {
	if len(names) == 0 {
		return stub
	}
	lines := strings.Split(stub, "\n")
	for i, line := range lines {
		words := text.Words(line)
		at := slices.Index(words, "class")
		if at < 0 || !strings.HasSuffix(line, " {") {
			continue
		}
		name := words[at+1]
		if names[name] && !strings.Contains(stub, " "+name+"()") && !strings.Contains(stub, "\n"+name+"()") {
			lines[i] += " public " + name + "() { throw null; }"
		}
	}
	return strings.Join(lines, "\n")
}
