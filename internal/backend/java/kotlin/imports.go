package kotlin

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"sextant/internal/edit"
	"sextant/internal/fault"
	"sextant/internal/lang"
	"sextant/internal/syntax"
	"sextant/internal/text"
)

// An importLine is one as Outlines.java writes it.
type importLine struct {
	Name, Alias string
	Start, End  int
}

func lastSegment(name string) string { return name[strings.LastIndexByte(name, '.')+1:] }

// bound is the name that it brings in, or "*".
func (l importLine) bound() string { return cmp.Or(l.Alias, lastSegment(l.Name)) }

func (l importLine) String() string {
	segments := strings.Split(l.Name, ".")
	for i, segment := range segments {
		if segment != "*" && !IsName(segment) {
			segments[i] = "`" + segment + "`"
		}
	}
	return strings.TrimSuffix(strings.Join(segments, ".")+" as "+l.Alias, " as ")
}

// compareImports gives the order of IntelliJ and of ktlint: java, javax, kotlin and aliases come last.
func compareImports(a, b importLine) int {
	group := func(l importLine) int {
		if l.Alias != "" {
			return 4
		}
		top, _, _ := strings.Cut(l.Name, ".")
		return slices.Index([]string{"java", "javax", "kotlin"}, top) + 1
	}
	return cmp.Or(group(a)-group(b), compareAlphabetically(a, b))
}

func compareAlphabetically(a, b importLine) int { return strings.Compare(a.String(), b.String()) }

// addImports puts each one before the first that sorts after it.
func (e *Edits) addImports(f *file, names ...string) {
	o := f.outline.Load()
	slices.Sort(names)
	added := map[int]string{}
	for _, name := range slices.Compact(names) {
		line := importLine{Name: name}
		at := slices.IndexFunc(o.Imports, func(other importLine) bool { return compareImports(line, other) < 0 })
		switch {
		case at >= 0:
			added[o.Imports[at].Start] += "import " + line.String() + "\n"
		case len(o.Imports) > 0:
			added[o.Imports[len(o.Imports)-1].End] += "\nimport " + line.String()
		case o.PackageName == "":
			added[o.Header] = strings.TrimSuffix(added[o.Header], "\n") + "import " + line.String() + "\n\n"
		default:
			added[o.Header] = cmp.Or(added[o.Header], "\n") + "\nimport " + line.String()
		}
	}
	for offset, lines := range added {
		e.add(f, f.byteAt(offset), f.byteAt(offset), lines)
	}
}

// mayNeed reports whether some code, in which the imports are blank, may use an import. It goes by names, and so keeps
// the operators, which no name calls.
func mayNeed(code string, line importLine) bool {
	name := line.bound()
	return name == "*" || operatorName.MatchString(name) || name == "assign" || text.GrepOffsets(code, name) != nil
}

// codeOutside returns a file without its imports, its strings' text, its plain comments and some more parts.
func (f *file) codeOutside(parts ...edit.Span) string {
	scanned := syntax.Kotlin.Scan(f.document.Text)
	code := []byte(scanned.Masked)
	for _, span := range scanned.Spans {
		written := f.document.Text[span.Start:span.End]
		if strings.HasPrefix(written, "/**") || strings.HasPrefix(written, "`") ||
			span.Kind == syntax.String && strings.Contains(written, "$") {
			copy(code[span.Start:], written)
		}
	}
	for _, line := range f.outline.Load().Imports {
		parts = append(parts, edit.Span{Start: f.byteAt(line.Start), End: f.byteAt(line.End)})
	}
	for _, part := range parts {
		copy(code[part.Start:part.End], strings.Repeat(" ", part.End-part.Start))
	}
	return string(code)
}

// Candidates returns the qualified names that an import of a simple name could have, the likeliest first.
type Candidates func(ctx context.Context, name string) ([]string, error)

// OrganizeImports adds what a file lacks, removes what it does not name, and sorts them.
func (e *Edits) OrganizeImports(ctx context.Context, path string, candidates Candidates) (result lang.Imports, err error) {
	f, o, err := e.state.outlined(ctx, path)
	if err != nil {
		return result, err
	}
	if reason := e.state.Excluded(path); reason != "" {
		return result, fault.New(fault.Unsupported, "%s is not analysed: %s", text.Relative(e.state.model.Root, path), reason).
			WithHint("No files were changed. Edit its imports by hand.")
	}
	if o.Broken {
		return result, fault.New(fault.Conflict, "%s has syntax errors", text.Relative(e.state.model.Root, path)).
			WithHint("No files were changed. Fix them first.")
	}
	code := f.codeOutside()
	var kept []importLine
	for _, line := range o.Imports {
		if mayNeed(code, line) && !slices.ContainsFunc(kept, func(other importLine) bool { return other.String() == line.String() }) {
			kept = append(kept, line)
		} else {
			result.Removed = append(result.Removed, line.String())
		}
	}
	if err := e.state.findImports(ctx, f, candidates, &result); err != nil {
		return result, err
	}
	if len(o.Imports) == 0 {
		e.addImports(f, slices.Clone(result.Added)...)
		return result, nil
	}
	order := compareImports
	if slices.IsSortedFunc(o.Imports, compareAlphabetically) && !slices.IsSortedFunc(o.Imports, compareImports) {
		order = compareAlphabetically // That is ktfmt's.
	}
	for _, name := range result.Added {
		kept = append(kept, importLine{Name: name})
	}
	slices.SortStableFunc(kept, order)
	return result, e.replaceImports(f, kept)
}

// replaceImports keeps a comment at the end of an import's line, and refuses to move one between imports.
func (e *Edits) replaceImports(f *file, lines []importLine) error {
	source := f.document.Text
	all := f.outline.Load().Imports
	lineEnd := func(line importLine) int {
		end := f.byteAt(line.End)
		return end + strings.IndexByte(source[end:]+"\n", '\n')
	}
	for i, line := range all[1:] {
		between := source[min(lineEnd(all[i]), f.byteAt(line.Start)):f.byteAt(line.Start)]
		if between == "" || strings.TrimSpace(between) != "" {
			return fault.New(fault.Unsupported, "the imports of %s share a line, or have a comment between them",
				text.Relative(e.state.model.Root, f.Path)).WithHint("No files were changed. Edit them by hand.")
		}
	}
	var written []string
	for _, line := range lines {
		if line.End == 0 {
			written = append(written, "import "+line.String())
		} else {
			written = append(written, source[f.byteAt(line.Start):lineEnd(line)])
		}
	}
	whole := edit.Span{Start: f.byteAt(all[0].Start), End: lineEnd(all[len(all)-1]), Text: strings.Join(written, "\n")}
	if written == nil {
		whole = syntax.Removals(source, whole)[0]
	}
	e.add(f, whole.Start, whole.End, whole.Text)
	return nil
}

func (s *State) findImports(ctx context.Context, f *file, candidates Candidates, result *lang.Imports) error {
	problems, err := s.Problems(ctx)
	if err != nil {
		return err
	}
	seen := map[string]bool{}
	for _, line := range f.outline.Load().Imports {
		seen[line.bound()] = true
	}
	for _, problem := range problems.List {
		if problem.Path != f.Path || problem.Code != "UNRESOLVED_REFERENCE" || strings.HasPrefix(problem.Text, "import ") {
			continue
		}
		name := identifier.FindString(f.document.Text[f.document.ByteOffset(problem.At):])
		if name == "" || seen[name] {
			continue
		}
		seen[name] = true
		found, err := candidates(ctx, name)
		switch {
		case err != nil:
			return err
		case len(found) == 0:
			result.Unresolved = append(result.Unresolved, name)
			continue
		case len(found) > 1:
			result.Ambiguous = append(result.Ambiguous, lang.Ambiguity{Name: name, Candidates: found})
		}
		result.Added = append(result.Added, found[0])
	}
	return nil
}

// ImportCount returns how many Kotlin files import a name.
func (s *State) ImportCount(name string) (count int) {
	for _, f := range s.sorted {
		if o := f.outline.Load(); o != nil && slices.ContainsFunc(o.Imports, func(line importLine) bool { return line.Name == name }) {
			count++
		}
	}
	return count
}
