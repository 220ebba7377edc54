package kotlin

import (
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"sextant/internal/lang"
	"sextant/internal/syntax"
)

// noteOutward outlines the compiled files, to learn what they show of themselves.
func (s *State) noteOutward(ctx context.Context) error {
	compiled := slices.DeleteFunc(slices.Clone(s.sorted), func(f *file) bool { return s.Excluded(f.Path) != "" })
	err := s.loadOutlines(ctx, compiled)
	var all []byte
	for _, module := range s.modules {
		all = fmt.Append(all, *module, s.libraries)
	}
	for _, path := range slices.Sorted(maps.Keys(s.files)) {
		all = fmt.Append(all, path, s.files[path].copy, s.files[path].outward())
	}
	s.outward = sha256.Sum256(all)
	return err
}

func (f *file) outward() string {
	switch o := f.outline.Load(); {
	case f.javaOutward != "":
		return f.javaOutward
	case o != nil && !o.Broken:
		return fmt.Sprint(o.PackageName, o.Surfaces)
	default:
		return string(f.digest[:])
	}
}

var (
	// bodyStart matches masked Java up to the brace of a method's body, or of a record's.
	bodyStart  = regexp.MustCompile(`\)\s*(?:throws\s[^{;]*)?\{`)
	recordHead = regexp.MustCompile(`\brecord\s[^;}]*$`)
	typeName   = regexp.MustCompile(`\b(?:class|interface|enum|record)\s+([\pL_$][\pL\d_$]*)`)
)

// javaOutward stands for a Java source without the bodies of its methods.
func javaOutward(source string) string {
	code := syntax.Java.Mask(source)
	digest := sha256.New()
	for at := 0; at < len(code); {
		head := bodyStart.FindStringIndex(code[at:])
		if head == nil {
			digest.Write([]byte(source[at:]))
			break
		}
		end := at + head[1]
		digest.Write([]byte(source[at:end]))
		isRecord := recordHead.MatchString(code[at:end])
		for depth := 1; !isRecord && depth > 0 && end < len(code); end++ {
			depth += strings.Count(code[end:end+1], "{") - strings.Count(code[end:end+1], "}")
		}
		at = end
	}
	return string(digest.Sum(nil))
}

// A surface is a part of what other files can see of a file, as Surfaces.java writes it.
type surface struct {
	Name, Digest string
	Words        []string
}

// surfaces has for a Java file one for each of its types, which all stand for the whole file.
func (f *file) surfaces() (all []surface) {
	if o := f.outline.Load(); o != nil && !o.Broken {
		return o.Surfaces
	} else if IsSource(f.Path) {
		return []surface{{Digest: f.outward()}}
	}
	for _, match := range typeName.FindAllStringSubmatch(f.document.Text, -1) {
		all = append(all, surface{Name: match[1], Digest: f.javaOutward})
	}
	return all
}

func hasModifier(signature, modifier string) bool {
	head, _, _ := strings.Cut(signature, "(")
	return slices.Contains(strings.Fields(head), modifier)
}

// keepResults carries over those of the files that no change can reach.
func (s *State) keepResults(old *State) {
	if s.outward == old.outward {
		return // Their keys are the same.
	}
	names, isKnown := s.namesChangedSince(old)
	for _, f := range s.sorted {
		if !isKnown || f.mentionsAny(names) || old.files[f.Path] != f {
			continue
		}
		if checked, found := s.model.checked.Get(old.keyFor(f)); found {
			s.model.checked.Add(s.keyFor(f), checked)
		}
		if stubs, found := s.model.stubs.Get(old.keyFor(f)); found {
			s.model.stubs.Add(s.keyFor(f), stubs)
		}
	}
}

// namesChangedSince returns those of the surfaces that have changed, and of those that depend on one. It reports false
// if a file can depend on a change without any of them.
func (s *State) namesChangedSince(old *State) (names []string, isKnown bool) {
	for _, states := range [][2]*State{{s, old}, {old, s}} {
		for path, f := range states[0].files {
			other := states[1].files[path]
			if other == nil || other.copy != f.copy || f.packageName() != other.packageName() {
				return nil, false // A package may have come or gone.
			}
			if other == f {
				continue
			}
			others := other.surfaces()
			for _, part := range f.surfaces() {
				if !slices.ContainsFunc(others, func(known surface) bool { return known.Digest == part.Digest }) {
					names = append(append(names, part.Name), s.sealedIn(f, part)...)
				}
			}
		}
	}
	users := map[string][]string{}
	var java []*file
	for _, f := range s.files {
		if !IsSource(f.Path) {
			java = append(java, f)
		} else if s.Excluded(f.Path) == "" {
			for _, part := range f.surfaces() {
				for _, word := range part.Words {
					users[word] = append(users[word], part.Name)
				}
			}
		}
	}
	reached := lang.Dependents(names, func(name string) []string {
		found := slices.Clip(users[name])
		for _, f := range java {
			if f.mentionsAny([]string{name}) {
				for _, part := range f.surfaces() {
					found = append(found, part.Name)
				}
			}
		}
		return found
	})
	isBroken := func(f *file) bool { return f.outline.Load() != nil && f.outline.Load().Broken }
	return slices.Collect(maps.Keys(reached)), !reached[""] && !slices.ContainsFunc(s.sorted, isBroken)
}

// sealedIn returns the sealed types that a changed surface mentions, since a new subclass gives them another case.
func (s *State) sealedIn(changed *file, part surface) (names []string) {
	for _, f := range s.files {
		if !f.words.Has("sealed") {
			continue
		}
		for _, other := range f.surfaces() {
			isSealed := !IsSource(f.Path) || slices.Contains(other.Words, "sealed")
			if isSealed && (slices.Contains(part.Words, other.Name) || part.Words == nil && changed.words.Has(other.Name)) {
				names = append(names, other.Name)
			}
		}
	}
	return names
}

func (f *file) packageName() string {
	if o := f.outline.Load(); o != nil {
		return o.PackageName
	}
	return ""
}
