package java

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"sextant/internal/edit"
	"sextant/internal/lang"
	"sextant/internal/lsp"
)

// A provider is a type that a name could be imported from, as SourceActions.java writes it.
type provider struct {
	Name      string
	Fits, Own bool
}

// organized is the reply of SourceActions.java.
type organized struct {
	Text                 string
	Choices              map[string][]provider
	Internal, Unresolved []string
}

func (e *engine) OrganizeImports(ctx context.Context, plan *edit.Plan, path string) (imports lang.Imports, err error) {
	v := e.newEditBuilder(plan)
	document, served, err := v.read(ctx, path)
	if err != nil {
		return imports, err
	}
	settings, own := e.importSettings(path)
	var reply organized
	chosen := []string{}
	organize := func() error {
		return v.propose(ctx, "imports", lsp.Object{"file": served, "importSettings": settings, "names": chosen}, &reply)
	}
	if err := organize(); err != nil {
		return imports, err
	}
	for _, name := range slices.Sorted(maps.Keys(reply.Choices)) {
		if candidates := v.likeliest(ctx, name, reply.Choices[name]); len(candidates) > 1 {
			imports.Ambiguous = append(imports.Ambiguous, lang.Ambiguity{Name: name, Candidates: candidates})
			chosen = append(chosen, candidates[0])
		}
	}
	if len(chosen) > 0 {
		if err := organize(); err != nil {
			return imports, err
		}
	}
	content := amendImports(reply.Text, importChanges(nil, reply.Internal))
	before := namesOf(importsOf(document.Text))
	wanted := namesOf(importsOf(content))
	if !own {
		wanted = keepingStars(before, wanted, chosen)
		content = sortImports(
			amendImports(document.Text, importChanges(without(wanted, before), without(before, wanted))),
			func(int) bool { return true },
		)
	}
	imports.Added = without(wanted, before)
	imports.Removed = without(before, wanted)
	imports.Unresolved = reply.Unresolved
	return imports, plan.Rewrite(path, content)
}

func without(all, others []string) []string {
	return slices.DeleteFunc(slices.Clone(all), func(name string) bool { return slices.Contains(others, name) })
}

func importChanges(added, removed []string) (changes []importChange) {
	for _, name := range added {
		changes = append(changes, importChange{Next: name})
	}
	for _, name := range removed {
		changes = append(changes, importChange{Old: name})
	}
	return changes
}

// keepingStars reverts Eclipse's expansion of the imports on demand, except for the names that two of them provide.
func keepingStars(before, wanted, chosen []string) (kept []string) {
	for _, name := range wanted {
		star := name[:strings.LastIndexByte(name, '.')+1] + "*"
		if slices.Contains(before, star) && !slices.Contains(before, name) &&
			!slices.Contains(chosen, name) {
			name = star
		}
		if !slices.Contains(kept, name) {
			kept = append(kept, name)
		}
	}
	return kept
}

// likeliest ranks the types of a name: by whether they fit its use, how often the project imports them, and where they are from.
func (r *reader) likeliest(ctx context.Context, name string, providers []provider) (names []string) {
	counts := map[string]int{}
	for _, f := range r.sources(func(f *file) bool { return f.mentions(name) && len(r.places[f.path].copies) > 0 }) {
		if source, err := r.text(ctx, r.places[f.path].copies[0]); err == nil {
			for _, p := range providers {
				counts[p.Name] += strings.Count(source.Document.Text, "import "+p.Name+";")
			}
		}
	}
	first := func(a, b bool) int { return rankOf[a] - rankOf[b] }
	slices.SortFunc(providers, func(a, b provider) int {
		return cmp.Or(
			first(a.Fits, b.Fits),
			counts[b.Name]-counts[a.Name],
			first(a.Own, b.Own),
			packageRank(a.Name)-packageRank(b.Name),
			strings.Compare(a.Name, b.Name),
		)
	})
	for _, p := range providers {
		names = append(names, p.Name)
	}
	return slices.Compact(names)
}

var rankOf = map[bool]int{true: 0, false: 1}

// packageRank ranks the packages of libraries, the most used first.
func packageRank(name string) int {
	within := func(packages ...string) bool {
		return slices.ContainsFunc(packages, func(p string) bool { return strings.HasPrefix(name, p+".") })
	}
	switch {
	case within("sun", "com.sun", "jdk") || strings.Contains(name, ".internal.") || strings.Contains(name, ".shaded."):
		return 4
	case within("java.awt", "java.sql", "javax", "org.w3c"):
		return 3
	case within("java.util"):
		return 0
	case within("java"):
		return 1
	default:
		return 2
	}
}
