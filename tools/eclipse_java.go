package tools

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"sextant/internal/code"
	"sextant/internal/fault"
	"sextant/internal/lang"
)

type ofType struct {
	TypeName string `json:"typeName" required:"true" doc:"Fully qualified, such as java.util.Map.Entry"`
}

type ofMember struct {
	ofType
	MemberName string `json:"memberName" doc:"A field, or a method with all its overloads; by default the type itself"`
}

func (m ofMember) target() code.Target {
	return code.Target{Symbol: strings.TrimSuffix(m.TypeName+"#"+m.MemberName, "#")}
}

// dotted formats a member's name as Eclipse does.
func dotted(name string) string { return strings.Replace(name, "#", ".", 1) }

// noWindow is for a list that shows no lines, so that nothing need be described.
func noWindow(int) (from, to int) { return 0, 0 }

func (t ofType) notOnClassPath() error {
	return fault.New(fault.NotFound, "%s is not on the class path of that project", t.TypeName).
		WithHint("Leave `project` out to search the whole workspace.")
}

type eclipseReferencesArguments struct {
	ofMember
	inWorkspace
	limited
	AccessKind string `json:"accessKind" enum:"all,read,write" default:"all" doc:"For a field"`
}

type eclipseReferences struct {
	Resolved   string `json:"resolved"`
	AccessKind string `json:"accessKind"`
	counted
	ByKind  *accessCounts  `json:"byKind,omitempty"`
	Matches []eclipseMatch `json:"matches"`
	completeness
}

type eclipseMatch struct {
	Path             string       `json:"path"`
	Project          string       `json:"project"`
	Line             int          `json:"line"`
	Offset           int          `json:"offset"`
	Length           int          `json:"length"`
	Kind             *lang.Access `json:"kind"`
	EnclosingElement string       `json:"enclosingElement"`
}

var eclipseFindReferences = New(Spec{
	Name:        "eclipse_find_references",
	Title:       "Find references",
	Toolset:     "code",
	Profile:     Eclipse,
	Annotations: reads,
	Description: "Finds all references to a Java type, method or field, as resolved by the compiler. Labels field reads " +
		"and writes; `byKind` also counts the initializer.",
}, func(ctx context.Context, call *Call, args eclipseReferencesArguments) (result eclipseReferences, err error) {
	search := code.ReferenceSearch{Target: args.target(), Offsets: true}
	result.AccessKind = args.AccessKind
	if args.AccessKind != "all" {
		search.Access = lang.Access(args.AccessKind)
	}
	var rows []eclipseMatch
	result.completeness, err = call.search(
		ctx,
		args.inWorkspace,
		func(r *repository, within func(string) bool) (code.Completeness, error) {
			search.Only = within
			firstResults := func(total int) (int, int) { return 0, min(total, args.MaxResults) }
			found, err := code.FindReferences(ctx, r.Project, search, firstResults)
			if err != nil {
				return found.Completeness, err
			} else if !slices.ContainsFunc(found.Symbols, func(s lang.Symbol) bool { return within(s.Path) }) {
				return found.Completeness, args.notOnClassPath()
			}
			isField := found.Symbols[0].Kind.HoldsValue()
			result.Resolved = code.OverloadSetName(r.Root, found.Symbols[0])
			if isField {
				result.ByKind = cmp.Or(result.ByKind, &accessCounts{})
				result.ByKind.Read += found.Reads
				result.ByKind.Write += found.Writes
			}
			for _, m := range found.Matches {
				row := eclipseMatch{Line: m.At.Line, Offset: m.Offset, Length: m.Length, EnclosingElement: dotted(m.Enclosing)}
				row.Project, row.Path = r.place(m.Path)
				if isField && m.Access != lang.Doc && m.Access != lang.Use {
					row.Kind = &m.Access
				}
				rows = append(rows, row)
			}
			return found.Completeness, nil
		},
	)
	result.Matches, result.counted = limit(rows, args.limited)
	return result, err
})

type eclipseHierarchyArguments struct {
	ofType
	inWorkspace
	Direction string `json:"direction" enum:"supertypes,subtypes,both" default:"both" doc:"Which way"`
	limited
}

type eclipseHierarchy struct {
	Type       string    `json:"type"`
	Supertypes *[]string `json:"supertypes,omitempty"`
	Subtypes   *[]string `json:"subtypes,omitempty"`
	counted
	completeness
}

var eclipseGetTypeHierarchy = New(Spec{
	Name: "eclipse_get_type_hierarchy", Title: "Get type hierarchy", Toolset: "code", Profile: Eclipse, Annotations: reads,
	Description: "Lists a Java type's supertypes and subtypes, nearest first, including library types.",
}, func(ctx context.Context, call *Call, args eclipseHierarchyArguments) (result eclipseHierarchy, err error) {
	directions := directionsOf(args.Direction)
	names := map[lang.Direction][]string{}
	result.completeness, err = call.search(
		ctx,
		args.inWorkspace,
		func(r *repository, within func(string) bool) (code.Completeness, error) {
			found, err := code.TypeHierarchy(
				ctx,
				r.Project,
				code.Target{Symbol: args.TypeName},
				directions,
				0,
				code.Filter{Scope: code.ScopeLibraries, Only: within},
				noWindow,
			)
			if err != nil {
				return found.Completeness, err
			} else if !within(found.Type.Path) {
				return found.Completeness, args.notOnClassPath()
			}
			result.Type = found.Type.ID
			for _, relative := range found.Relatives {
				relative.Path = r.pathOf(relative.Path)
				name := code.NameOf(noRoot, relative.Symbol)
				if !slices.Contains(names[relative.Direction], name) {
					names[relative.Direction] = append(names[relative.Direction], name)
				}
			}
			return found.Completeness, nil
		},
	)
	for _, direction := range directions {
		rows, count := limit(names[direction], args.limited)
		result.Total += count.Total
		result.Truncated = result.Truncated || count.Truncated
		if direction == lang.Supertypes {
			result.Supertypes = &rows
		} else {
			result.Subtypes = &rows
		}
	}
	return result, err
})

type eclipseSourceArguments struct {
	ofMember
	inWorkspace
	MaxLength int `json:"maxLength" range:"100,200000" default:"40000" doc:"In characters, for each element"`
}

type eclipseSource struct {
	Type            string           `json:"type"`
	Binary          bool             `json:"binary"`
	Path            string           `json:"path"`
	SourceAvailable bool             `json:"sourceAvailable"`
	Decompiled      bool             `json:"decompiled,omitempty"`
	Elements        []eclipseElement `json:"elements"`
	completeness
}

type eclipseElement struct {
	Element   string `json:"element"`
	Line      int    `json:"line"`
	Source    string `json:"source"`
	Truncated bool   `json:"truncated"`
}

var eclipseGetSource = New(Spec{
	Name:        "eclipse_get_source",
	Title:       "Get source",
	Toolset:     "code",
	Profile:     Eclipse,
	Annotations: reads,
	Description: "Gets the source and Javadoc of a Java type or its members, in the workspace or a library. Decompiles if " +
		"there is no source.",
}, func(ctx context.Context, call *Call, args eclipseSourceArguments) (result eclipseSource, err error) {
	result.completeness, err = call.search(
		ctx,
		args.inWorkspace,
		func(r *repository, within func(string) bool) (code.Completeness, error) {
			if result.Elements != nil {
				return code.Completeness{}, nil
			}
			found, err := code.SourceOf(ctx, r.Project, args.target())
			if err != nil {
				return found.Completeness, err
			}
			for _, excerpt := range found.Excerpts {
				if within(excerpt.Path) {
					result.Type, _, _ = strings.Cut(excerpt.Element, "#")
					result.Path = r.pathOf(excerpt.Path)
					result.Binary = found.Library
					result.SourceAvailable = found.Available
					result.Decompiled = found.Decompiled
					source := []rune(excerpt.Text)
					result.Elements = append(result.Elements, eclipseElement{
						dotted(excerpt.Element),
						excerpt.Line,
						string(source[:min(len(source), args.MaxLength)]),
						len(source) > args.MaxLength,
					})
				}
			}
			if result.Elements == nil {
				err = args.notOnClassPath()
			}
			return found.Completeness, err
		},
	)
	return result, err
})

type eclipseSearchArguments struct {
	Pattern string `json:"pattern" required:"true" doc:"A simple or qualified name, ignoring case; supports * and ?"`
	inWorkspace
	limited
}

func (a eclipseSearchArguments) check() error { return code.CheckGlobs("pattern", a.Pattern) }

type eclipseTypes struct {
	counted
	Types []eclipseType `json:"types"`
	completeness
}

type eclipseType struct {
	FullyQualifiedName string `json:"fullyQualifiedName"`
	SimpleName         string `json:"simpleName"`
	PackageName        string `json:"packageName"`
	Path               string `json:"path"`
	Binary             bool   `json:"binary"`
}

var eclipseSearchTypes = New(Spec{
	Name:        "eclipse_search_types",
	Title:       "Search types",
	Toolset:     "code",
	Profile:     Eclipse,
	Annotations: reads,
	Description: "Finds Java types by name, in the workspace and its libraries. Returns the qualified names that the other " +
		"tools take.",
}, func(ctx context.Context, call *Call, args eclipseSearchArguments) (result eclipseTypes, err error) {
	pattern := strings.ToLower(strings.TrimSpace(args.Pattern))
	simple := pattern[strings.LastIndexByte(pattern, '.')+1:]
	var rows []eclipseType
	seen := map[eclipseType]bool{}
	result.completeness, err = call.search(
		ctx,
		args.inWorkspace,
		func(r *repository, within func(string) bool) (code.Completeness, error) {
			search := code.Search{
				Query:    simple,
				Kind:     "type",
				Language: eclipseLanguage,
				Filter:   code.Filter{Scope: code.ScopeLibraries, Only: within},
			}
			found, err := code.SearchSymbols(ctx, r.Project, search, noWindow)
			for _, s := range found.List {
				whole := doublestar.MatchUnvalidated(pattern, strings.ToLower(s.ID))
				name := doublestar.MatchUnvalidated(simple, strings.ToLower(s.Name))
				row := eclipseType{s.ID, s.Name, packageOf(s), r.pathOf(s.Path), s.Library}
				if name && (whole || simple == pattern) && !seen[row] {
					rows = append(rows, row)
					seen[row] = true
				}
			}
			return found.Completeness, err
		},
	)
	result.Types, result.counted = limit(rows, args.limited)
	return result, err
})

// packageOf cuts a type's name before its outermost type. A library's file is named after that.
func packageOf(s lang.Symbol) string {
	segments := strings.Split(s.ID, ".")
	outermost := len(segments) - 1 - s.Depth
	_, entry, packed := strings.Cut(filepath.ToSlash(s.Path), "!/")
	if packed && s.Library {
		at := slices.Index(segments, strings.TrimSuffix(entry[strings.LastIndexByte(entry, '/')+1:], ".class"))
		if at >= 0 {
			outermost = at
		}
	}
	return strings.Join(segments[:max(outermost, 0)], ".")
}
