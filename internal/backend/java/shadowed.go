package java

import (
	"slices"
	"strings"

	"sextant/internal/lang"
)

// withoutShadowed drops the library symbols that no code can reach, since a source declares the same class.
func (r *reader) withoutShadowed(symbols []lang.Symbol) []lang.Symbol {
	return slices.DeleteFunc(symbols, r.isShadowed)
}

func (r *reader) isShadowed(symbol lang.Symbol) bool {
	if !symbol.Library {
		return false
	}
	jar, inside := splitLibraryPath(symbol.Path)
	key := strings.TrimSuffix(inside, ".class") + ".java"
	declares := func(p *project) bool { return r.originals["/"+p.name+"/src0/"+key] != "" }
	if !slices.ContainsFunc(r.projects, declares) {
		return false
	}
	shadowed := false
	for _, p := range r.projects {
		if p.loose || !slices.Contains(p.unit.Classpath, jar) {
			continue
		}
		before := p.unit.Classpath[:slices.Index(p.unit.Classpath, jar)]
		shadowed = declares(p) || slices.ContainsFunc(before, func(entry string) bool {
			other := r.producer(entry)
			return other != nil && declares(other)
		})
		if !shadowed {
			return false
		}
	}
	return shadowed
}

// withoutShadowedRelatives gives the subtypes of a shadowed class to the source that takes its place, or else to its parent.
func (r *reader) withoutShadowedRelatives(relatives []lang.Relative) (kept []lang.Relative) {
	moved := map[int]int{-1: -1}
	for i, relative := range relatives {
		relative.Parent = moved[relative.Parent]
		if r.isShadowed(relative.Symbol) {
			moved[i] = relative.Parent
			twin := slices.IndexFunc(kept, func(other lang.Relative) bool { return other.Symbol.ID == relative.Symbol.ID })
			if twin >= 0 {
				moved[i] = twin
			}
			continue
		}
		relative.Depth = 1
		if relative.Parent >= 0 {
			relative.Depth += kept[relative.Parent].Depth
		}
		moved[i] = len(kept)
		kept = append(kept, relative)
	}
	return kept
}
