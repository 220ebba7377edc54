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
		all = fmt.Append(all, path, s.files[path].Module, s.files[path].outward())
	}
	s.outward = sha256.Sum256(all)
	return err
}

func (f *file) outward() string {
	switch o := f.outline.Load(); {
	case f.javaOutward != "":
		return f.javaOutward
	case o != nil && !o.Broken:
		return o.Outward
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

// names returns those through which another file can come to depend on this one. It reports false if one can with no
// name, as on an operator.
func (f *file) names() (names []string, areAll bool) {
	if !IsSource(f.Path) {
		for _, match := range typeName.FindAllStringSubmatch(f.document.Text, -1) {
			names = append(names, match[1])
		}
		return names, true
	}
	o := f.outline.Load()
	if o == nil || o.Broken {
		return nil, false
	}
	areAll = true
	for _, d := range o.Declarations {
		if d.Depth == 0 {
			names = append(names, d.Name)
			areAll = areAll && !hasModifier(d.Signature, "operator")
		}
	}
	return append(names, o.Facade), areAll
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
	reached, isKnown := s.reachedSince(old)
	for _, f := range s.sorted {
		if !isKnown || reached[f] || old.files[f.Path] != f {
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

// reachedSince follows the names of top-level declarations from the files whose outward side has changed.
func (s *State) reachedSince(old *State) (reached map[*file]bool, isKnown bool) {
	var changed []*file
	for _, states := range [][2]*State{{s, old}, {old, s}} {
		for path, f := range states[0].files {
			other := states[1].files[path]
			if other == nil || other.Module != f.Module || other.Below != f.Below || f.packageName() != other.packageName() {
				return nil, false // A package may have come or gone.
			}
			if other.outward() != f.outward() {
				changed = append(changed, f)
			}
		}
	}
	// A new subclass changes which cases its sealed supertype has.
	for _, f := range s.files {
		names, _ := f.names()
		if f.words.Has("sealed") && slices.ContainsFunc(changed, func(other *file) bool { return other.mentionsAny(names) }) {
			changed = append(changed, f)
		}
	}
	isKnown = true
	reached = lang.Dependents(changed, func(f *file) (users []*file) {
		names, areAll := f.names()
		isKnown = isKnown && (areAll || s.Excluded(f.Path) != "")
		for _, other := range s.files {
			if isKnown && other.mentionsAny(names) {
				users = append(users, other)
			}
		}
		return users
	})
	return reached, isKnown
}

func (f *file) packageName() string {
	if o := f.outline.Load(); o != nil {
		return o.PackageName
	}
	return ""
}
