package golang

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"sextant/internal/edit"
)

// An editBuilder gathers the replacements of one refactoring, all against the files as they are on disk.
type editBuilder struct {
	*reader
	spans edit.Spans
	added map[string][]namedImport
}

func (e *engine) newEditBuilder() *editBuilder {
	return &editBuilder{reader: e.newReader(), spans: edit.Spans{}, added: map[string][]namedImport{}}
}

func (v *editBuilder) replace(file *parsedFile, spans ...edit.Span) {
	v.spans[file.path] = append(v.spans[file.path], spans...)
}

// take returns a part of a file with the replacements inside it made, and forgets those.
func (v *editBuilder) take(file *parsedFile, part edit.Span) string {
	inside := func(span edit.Span) bool { return part.Start <= span.Start && span.End <= part.End }
	spans := slices.SortedStableFunc(slices.Values(v.spans[file.path]), func(a, b edit.Span) int { return a.Start - b.Start })
	var out strings.Builder
	kept := part.Start
	for _, span := range spans {
		if inside(span) && span.Start >= kept {
			out.WriteString(file.document.Text[kept:span.Start] + span.Text)
			kept = span.End
		}
	}
	v.spans[file.path] = slices.DeleteFunc(spans, inside)
	return out.String() + file.document.Text[kept:part.End]
}

// qualifier returns the name under which a file knows a package, and imports it if need be.
func (v *editBuilder) qualifier(file *parsedFile, wanted namedImport) string {
	known := slices.Concat(v.engine.importsOf(file), v.added[file.path])
	for _, i := range known {
		if i.path == wanted.path && i.name != "_" && i.name != "." {
			return i.name
		}
	}
	name := wanted.name
	for n := 1; v.isTaken(file, name) || slices.ContainsFunc(known, func(i namedImport) bool { return i.name == name }); n++ {
		name = wanted.name + "pkg"
		if n > 1 {
			name += strconv.Itoa(n)
		}
	}
	v.added[file.path] = append(v.added[file.path], namedImport{name, wanted.path})
	return name
}

// isTaken reports whether an import of a name would clash with a declaration, or be hidden by one.
func (v *editBuilder) isTaken(file *parsedFile, name string) bool {
	for identifier, object := range file.scopes().Defs {
		if identifier.Name == name && object != nil && object.Parent() != nil {
			return true
		}
	}
	return declares(v.engine.siblings(file.path, file.tree.Name.Name), name)
}

// commit adds the edits to a plan. Imports that it leaves unused go, and a file that was formatted stays so.
func (v *editBuilder) commit(plan *edit.Plan) error {
	e := v.engine
	for _, path := range slices.Sorted(maps.Keys(v.spans)) {
		before, err := e.planned(plan, path)
		if err != nil {
			return err
		}
		if err := plan.Edit(path, v.spans[path]...); err != nil {
			return err
		}
		after, err := e.planned(plan, path)
		if err != nil {
			continue // The compiler reports it.
		}
		was, is := before.qualifiers(), after.qualifiers()
		unused := slices.DeleteFunc(e.importsOf(after), func(i namedImport) bool {
			return was[i.name] == nil || is[i.name] != nil || i.path == "C"
		})
		if err := e.changeImports(plan, path, v.added[path], unused, false); err != nil {
			return err
		}
		formatted, err := e.gofmt(path, before.document.Text)
		if err == nil && formatted == strings.ReplaceAll(before.document.Text, "\r\n", "\n") {
			if err := e.format(plan, path); err != nil {
				return err
			}
		}
	}
	return nil
}
