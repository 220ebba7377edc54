//go:build peers

package bench

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
)

// questions is how many symbols are asked for, after the one of the first answer.
const questions = 30

// A symbol is a declaration, with its uses as the compiler sees them. Places are written path:line.
type symbol struct {
	// owner is the type of a member.
	owner, name, kind, file string
	line, column            int
	uses                    []string
	// related may be listed too, such as the calls of a method with the same name.
	related []string
	// user is the text of a new file in its folder that uses it on line 3, or "".
	user string
	// dependents measures how much of the project depends on its file.
	dependents int
}

// draw takes the same random symbols each time.
func draw(all map[string]*symbol) (drawn []*symbol) {
	keys := slices.Sorted(maps.Keys(all))
	rand.New(rand.NewPCG(1, 1)).Shuffle(len(keys), func(i, j int) { keys[i], keys[j] = keys[j], keys[i] })
	for _, key := range keys[:min(len(keys), questions+1)] {
		drawn = append(drawn, all[key])
	}
	return drawn
}

// leafOf returns the symbol to edit: one on which least depends.
func leafOf(all map[string]*symbol) (leaf *symbol) {
	for _, key := range slices.Sorted(maps.Keys(all)) {
		if s := all[key]; s.user != "" && (leaf == nil || s.dependents < leaf.dependents) {
			leaf = s
		}
	}
	return leaf
}

// mistake returns a place that an answer lacks or has too many, or "". It accepts files in place of lines.
func (s *symbol) mistake(places []string) string {
	needed, allowed := s.uses, slices.Concat(s.uses, s.related, []string{fmt.Sprint(s.file, ":", s.line)})
	if len(places) > 0 && !strings.Contains(places[0], ":") {
		needed, allowed = filesOf(needed), filesOf(allowed)
	}
	if at := slices.IndexFunc(needed, func(use string) bool { return !slices.Contains(places, use) }); at >= 0 {
		return "lacks " + needed[at]
	}
	if at := slices.IndexFunc(places, func(place string) bool { return !slices.Contains(allowed, place) }); at >= 0 {
		return "has " + places[at]
	}
	return ""
}

func filesOf(places []string) (files []string) {
	for _, place := range places {
		files = append(files, place[:strings.LastIndexByte(place, ':')])
	}
	return files
}
