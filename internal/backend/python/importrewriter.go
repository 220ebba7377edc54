package python

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"sextant/internal/backend/generic"
	"sextant/internal/edit"
	"sextant/internal/lang"
	"sextant/internal/text"
)

// A importRewriter adapts one file to a relocation.
type importRewriter struct {
	relocation
	path       string
	code       generic.MaskedDocument
	statements []statement

	// bindings are the names that the file's imports give to the project's modules.
	bindings []binding
	// plain holds the new names of the modules that are imported with neither from nor as.
	plain []string
	spans []edit.Span
	gaps  []lang.Gap
}

type binding struct {
	statement   statement
	local, stem string
	root        string
	// dotted is the whole name in a plain import, which binds only its first part.
	dotted string
	// renamed is the name that the import now binds, if that is another.
	renamed string
}

func (m *importRewriter) replace(span edit.Span, with string) {
	if span.Text != with {
		m.spans = append(m.spans, edit.Span{Start: span.Start, End: span.End, Text: with})
	}
}

// precede puts a new statement before another.
func (m *importRewriter) precede(s statement, line string) {
	if span := (edit.Span{Start: s.Start, End: s.Start, Text: line + s.separator(m.code)}); !slices.Contains(m.spans, span) {
		m.spans = append(m.spans, span)
	}
}

func (m *importRewriter) rewrite(ctx context.Context) error {
	for _, s := range m.statements {
		rewrite := m.rewriteFrom
		if s.from.Text == "" {
			rewrite = m.rewritePlain
		}
		if err := rewrite(s); err != nil {
			return err
		}
	}
	done := map[string]bool{}
	for _, b := range m.bindings {
		if !done[b.local] {
			if err := m.rewriteUses(ctx, b); err != nil {
				return err
			}
		}
		done[b.local] = true
	}
	return m.rewriteStrings()
}

// respelled returns the name of a module after the move. It keeps one that is still right.
func (m *importRewriter) respelled(name, stem, root string) (string, error) {
	if m.stem(stem) == stem && m.file(m.path) == m.path {
		return name, nil
	}
	same, _ := m.find(m.file(m.path), name)
	if root == "" && same == m.stem(stem) && m.isFolder && text.Within(m.from, m.path) &&
		text.Within(m.from, stem) {
		return name, nil
	}
	return m.name(m.path, stem, root, false)
}

func (m *importRewriter) rewritePlain(s statement) error {
	for _, i := range s.items {
		stem, root := m.find(m.path, i.name.Text)
		if stem == "" {
			continue
		}
		name, err := m.respelled(i.name.Text, stem, root)
		if err != nil {
			return err
		}
		m.replace(i.name, name)
		b := binding{statement: s, local: i.local(), stem: stem, root: root}
		if i.alias == "" {
			b.stem = filepath.Join(root, b.local)
			b.dotted = i.name.Text
			m.plain = append(m.plain, name)
		}
		m.bindings = append(m.bindings, b)
	}
	return nil
}

func (m *importRewriter) rewriteFrom(s statement) error {
	stem, root := m.find(m.path, s.from.Text)
	if stem == "" {
		return nil
	}
	// Each item gets the module that it comes from, and its own text.
	origins := make([]string, len(s.items))
	texts := make([]string, len(s.items))
	for n, i := range s.items {
		b := binding{statement: s, local: i.local(), stem: filepath.Join(stem, i.name.Text), root: root}
		isSubmodule := isModule(b.stem)
		if isSubmodule && filepath.Join(stem, "__init__.py") != m.path {
			_, otherwise := m.binds(stem, i.name.Text)
			isSubmodule = !otherwise
		}
		var err error
		texts[n] = i.Text
		switch {
		case isSubmodule && (m.departs(stem, i.name.Text) || root == "" && m.file(m.path) != m.path && !text.Within(m.from, stem)):
			origins[n], err = m.name(m.path, b.stem, root, true)
			texts[n], b.renamed = m.renamed(i, filepath.Base(m.stem(b.stem)))
		default:
			origins[n], err = m.respelled(s.from.Text, stem, root)
		}
		if err != nil {
			return err
		}
		if isSubmodule {
			m.bindings = append(m.bindings, b)
		}
	}
	// The statement stays with the items that keep its module, or else with the last that has one.
	kept := ""
	for _, origin := range origins {
		if kept != s.from.Text {
			kept = cmp.Or(origin, kept)
		}
	}
	if kept == "" {
		m.replace(s.Span, "import "+strings.Join(texts, ", "))
		return nil
	}
	m.replace(s.from, kept)
	for n, i := range s.items {
		if origins[n] == kept {
			m.replace(i.Span, texts[n])
		} else {
			m.precede(s, spell(origins[n], texts[n], ""))
		}
	}
	m.spans = append(m.spans, s.without(m.code, func(n int) bool { return origins[n] != kept })...)
	return nil
}

// renamed returns an item for a module with a new name, and that name if the file is to use it.
// The old one stays as an alias where the new one is taken, or where other files may use the old one.
func (m *importRewriter) renamed(i item, name string) (written, local string) {
	switch {
	case name == i.name.Text:
		return i.Text, ""
	case i.alias != "":
		return name + i.Text[len(i.name.Text):], ""
	case len(m.code.BareOccurrences(name)) > 0 || stemOf(m.path) == filepath.Dir(m.path) ||
		strings.Contains(m.code.Masked, "__all__") || m.boundOtherwise(i):
		return name + " as " + i.name.Text, ""
	}
	return name, name
}

// boundOtherwise reports whether another import, such as a fallback, binds the name of an item.
func (m *importRewriter) boundOtherwise(i item) bool {
	return slices.ContainsFunc(m.statements, func(s statement) bool {
		return slices.ContainsFunc(s.items, func(other item) bool { return other.local() == i.local() && other.Start != i.Start })
	})
}

var chainPattern = regexp.MustCompile(`^` + word + `(?:\.` + word + `)*`)

// rewriteUses follows each dotted name that begins with a binding, as far as it names modules.
func (m *importRewriter) rewriteUses(ctx context.Context, b binding) error {
	isStillUsed := false
	for _, offset := range m.uses(b.local) {
		parts := strings.Split(chainPattern.FindString(m.code.Text[offset:]), ".")
		stem, length, departure := b.stem, 1, 0
		for ; length < len(parts) && isModule(filepath.Join(stem, parts[length])); length++ {
			bound, otherwise := m.binds(stem, parts[length])
			if otherwise ||
				bound && m.departs(stem, parts[length]) && !m.importsPlainly(parts[:length+1]) {
				break // The package goes on providing the name.
			} else if m.departs(stem, parts[length]) {
				departure = length
			}
			stem = filepath.Join(stem, parts[length])
		}
		old := edit.Span{Start: offset, Text: strings.Join(parts[:length], ".")}
		old.End = offset + len(old.Text)
		written, needed, err := m.chain(b, parts[:length], stem, departure)
		if err != nil {
			return err
		}
		if written == old.Text && (b.dotted == "" || isStillUsed || m.bindsPlainly(b.local)) {
			continue
		}
		if isUse, err := m.namesModule(ctx, offset); err != nil {
			return err
		} else if !isUse {
			continue
		}
		isStillUsed = isStillUsed || written == old.Text
		m.replace(old, written)
		if needed && !slices.ContainsFunc(m.plain, func(name string) bool { return strings.HasPrefix(name+".", written+".") }) {
			m.precede(b.statement, "import "+written)
		}
		m.doubtTaken(b.local, written)
	}
	if isStillUsed {
		m.precede(b.statement, "import "+b.local)
	}
	return nil
}

// chain returns what replaces the parts of a dotted name that lead to a stem, and whether that must be imported.
func (m *importRewriter) chain(b binding, parts []string, stem string, departure int) (written string, needed bool, err error) {
	parts = slices.Clone(parts)
	parts[0] = cmp.Or(b.renamed, parts[0])
	isRenamedInPlace := departure > 0 && filepath.Dir(m.oldStem) == filepath.Dir(m.newStem)
	switch {
	case isRenamedInPlace:
		parts[departure] = filepath.Base(m.newStem)
	case departure > 0 || b.dotted != "" && (m.stem(stem) != stem || m.file(m.path) != m.path):
		written, err = m.name(m.path, stem, cmp.Or(b.root, innermost(m.roots, stem)), false)
		return written, departure > 0, err
	}
	return strings.Join(parts, "."), false, nil
}

// uses returns where a name stands outside the imports.
func (m *importRewriter) uses(name string) []int {
	return slices.DeleteFunc(m.code.BareOccurrences(name), func(offset int) bool {
		return slices.ContainsFunc(m.statements, func(s statement) bool { return s.Start <= offset && offset < s.End })
	})
}

func (m *importRewriter) importsPlainly(parts []string) bool {
	return slices.ContainsFunc(m.bindings, func(b binding) bool {
		return strings.HasPrefix(b.dotted+".", strings.Join(parts, ".")+".")
	})
}

// bindsPlainly reports whether a plain import binds a name after the move.
func (m *importRewriter) bindsPlainly(local string) bool {
	return slices.ContainsFunc(m.plain, func(name string) bool { return strings.HasPrefix(name+".", local+".") })
}

// doubtTaken notes a file in which a variable might hide the first part of a new dotted name.
func (m *importRewriter) doubtTaken(old, written string) {
	head, _, _ := strings.Cut(written, ".")
	gap := lang.Gap{
		Path:   m.path,
		Local:  true,
		Reason: fmt.Sprintf("the file now refers to a module as %s, but also uses that name for something else", head),
	}
	isBare := func(offset int) bool {
		return m.code.Masked[offset] != '"' && !strings.HasPrefix(m.code.Text[offset+len(head):], ".")
	}
	if head != old && slices.ContainsFunc(m.uses(head), isBare) && !slices.Contains(m.gaps, gap) {
		m.gaps = append(m.gaps, gap)
	}
}

var argumentName = regexp.MustCompile(`^` + word + `\s*=[^=]`)

// namesModule tells a module from a variable that hides it, and code in a string from prose.
// The engine resolves nothing in unreachable code, nor the name of a package without an __init__.
func (m *importRewriter) namesModule(ctx context.Context, offset int) (bool, error) {
	meant, err := m.engine.Resolve(ctx, m.path, m.code.AtByte(offset))
	if err != nil {
		return false, err
	}
	if len(meant) == 0 {
		return m.code.Masked[offset] != '"' && !argumentName.MatchString(m.code.Masked[offset:]), nil
	}
	return slices.ContainsFunc(meant, func(symbol lang.Symbol) bool { return symbol.Kind == lang.Package }), nil
}

// byName matches the calls that import what a string names. The group is the name.
var byName = regexp.MustCompile(
	`\b(?:patch|import_module|__import__|importorskip|monkeypatch\.(?:set|del)attr)\(\s*["'](` + word + `(?:\.` + word + `)*)["']`,
)

func (m *importRewriter) rewriteStrings() error {
	for _, found := range byName.FindAllStringSubmatchIndex(m.code.Text, -1) {
		parts := strings.Split(m.code.Text[found[2]:found[3]], ".")
		for length := len(parts); length > 0 && m.code.Masked[found[0]] == m.code.Text[found[0]]; length-- {
			old := strings.Join(parts[:length], ".")
			stem, root := m.find(m.path, old)
			if stem == "" || !isModule(stem) {
				continue
			}
			name, err := m.respelled(old, stem, root)
			if err != nil {
				return err
			}
			m.replace(edit.Span{Start: found[2], End: found[2] + len(old), Text: old}, name)
			break
		}
	}
	return nil
}
