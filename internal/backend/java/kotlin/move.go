package kotlin

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"sextant/internal/lang"
	"sextant/internal/text"
)

func stemOf(path string) string { return strings.TrimSuffix(filepath.Base(path), Extension) }

// Relocation is a file of either language that goes to another package, or whose class gets another name.
type Relocation struct {
	Path     string
	From, To string
	// Symbols are those at its top.
	Symbols []lang.Symbol
	// Renamed has the new name of one that is named after the file.
	Renamed map[string]string
}

// PackageAt returns the package of a Kotlin file at a new path, below a source folder.
//
// Kotlin lets folders leave out a prefix of the package. A file whose package is not that of its folder keeps it.
func (s *State) PackageAt(path, oldRoot, destination, newRoot string) string {
	old := s.files[path].packageName()
	dotted := func(root, file string) string {
		relative, _ := filepath.Rel(root, filepath.Dir(file)) // Both are absolute.
		return strings.Trim(strings.ReplaceAll(filepath.ToSlash(relative), "/", "."), ".")
	}
	prefix, follows := strings.CutSuffix("."+old, strings.TrimSuffix("."+dotted(oldRoot, path), "."))
	if oldRoot == "" || newRoot == "" || !follows {
		return old
	}
	return strings.Trim(prefix+"."+dotted(newRoot, destination), ".")
}

func qualify(packageName, name string) string { return strings.TrimPrefix(packageName+"."+name, ".") }

// Relocate changes the package lines, imports and qualified names in Kotlin for some files of either language.
// siblings returns the top-level symbols of a package, which a file that leaves it must then import.
func (e *Edits) Relocate(
	ctx context.Context, moves []Relocation, siblings func(packageName string) []lang.Symbol,
) (gaps []lang.Gap, err error) {
	s := e.state
	imports := map[*file][]string{}
	packageOf := func(f *file) string {
		if at := slices.IndexFunc(moves, func(m Relocation) bool { return m.Path == f.Path }); at >= 0 {
			return moves[at].To
		}
		return f.packageName()
	}
	follow := func(symbol lang.Symbol, from, to, name string, keep func(*file) bool) error {
		uses, more, err := s.uses(ctx, Search{Symbols: []lang.Symbol{symbol}})
		gaps = append(gaps, more...)
		for _, u := range uses {
			if u.Doubt != "" {
				gaps = append(gaps, lang.PossibleUse(u.file.Path, u.position(), u.Doubt))
			}
			if u.Access != "" && keep(u.file) && e.requalify(u, symbol.Name, from, to, name) && packageOf(u.file) != to && to != "" {
				imports[u.file] = append(imports[u.file], qualify(to, name))
			}
		}
		return err
	}
	for _, m := range moves {
		if err := s.refuseCapture(ctx, m, siblings(m.To)); err != nil {
			return nil, err
		}
		for _, symbol := range m.Symbols {
			name := symbol.Name
			if m.Renamed[name] != "" {
				name = m.Renamed[name]
			}
			if err := follow(symbol, m.From, m.To, name, func(*file) bool { return true }); err != nil {
				return nil, err
			}
		}
		f := s.files[m.Path]
		if f == nil || !IsSource(m.Path) || m.From == m.To {
			continue
		}
		e.setPackage(f, m.To)
		for _, symbol := range siblings(m.From) {
			staysBehind := !slices.ContainsFunc(moves, func(other Relocation) bool { return other.Path == symbol.Path })
			if staysBehind && (f.mentionsAny([]string{symbol.Name}) || operatorName.MatchString(symbol.Name)) {
				if err := follow(symbol, m.From, m.From, symbol.Name, func(user *file) bool { return user == f }); err != nil {
					return nil, err
				}
			}
		}
	}
	for f, names := range imports {
		e.addImports(f, names...)
	}
	e.followEmptiedImports(moves, siblings)
	return gaps, nil
}

// refuseCapture fails if a name would come to mean a declaration of the new package, which hides what is imported
// without being named. That may happen in the file that moves, and in those that it joins.
func (s *State) refuseCapture(ctx context.Context, m Relocation, neighbours []lang.Symbol) error {
	for _, f := range s.sorted {
		var hiding []lang.Symbol
		switch {
		case m.From == m.To || s.Excluded(f.Path) != "" || f.outline.Load() == nil:
		case f.Path == m.Path:
			hiding = neighbours
		case f.packageName() == m.To:
			hiding = m.Symbols
		}
		for _, symbol := range hiding {
			isImported := slices.ContainsFunc(f.outline.Load().Imports, func(line importLine) bool { return line.bound() == symbol.Name })
			if isImported || !f.mentionsAny([]string{symbol.Name}) || hasModifier(symbol.Signature, "private") {
				continue
			}
			for _, offset := range text.GrepOffsets(f.codeOutside(), symbol.Name) {
				at := f.document.AtByte(offset)
				targets, err := s.TargetsAt(ctx, f.Path, at)
				if err != nil {
					return err
				}
				isHidden := func(t Target) bool { return t.Path != symbol.Path && t.Path != f.Path && !t.Kind.IsMember() }
				if slices.ContainsFunc(targets, isHidden) {
					here := use{file: f, Offset: f.document.UTF16Offset(at)}
					return s.refuseAt(here, "%s would then mean %s", symbol.Name, qualify(m.To, symbol.Name))
				}
			}
		}
	}
	return nil
}

// requalify changes a use's package and name, and reports whether its file would need an import for it.
func (e *Edits) requalify(u use, old, from, to, name string) (needsImport bool) {
	start := u.file.byteAt(u.Offset)
	before := strings.TrimSuffix(u.file.document.Text[:start], "`")
	if name != old {
		e.respell(u, old, name)
	}
	written := importLine{Name: from}.String() + "."
	if from != "" && strings.HasSuffix(before, written) && !u.Implicit {
		switch {
		case u.Shared && from != to:
			return true
		case from != to:
			e.add(u.file, len(before)-len(written), len(before), strings.TrimPrefix(importLine{Name: to}.String()+".", "``."))
		}
		return false
	}
	isImported := slices.ContainsFunc(u.file.outline.Load().Imports, func(line importLine) bool { return line.Name == qualify(from, old) })
	if u.Imports && from == "" && to != "" {
		e.add(u.file, len(before), len(before), importLine{Name: to}.String()+".")
	}
	return !isImported
}

func (e *Edits) setPackage(f *file, name string) {
	o := f.outline.Load()
	start, end := f.byteAt(o.PackageStart), f.byteAt(o.PackageEnd)
	switch {
	case o.PackageName == "":
		e.add(f, start, end, "package "+importLine{Name: name}.String()+"\n\n")
	case name == "":
		e.add(f, strings.LastIndex(f.document.Text[:start], "package"), end, "")
	default:
		e.add(f, start, end, importLine{Name: name}.String())
	}
}

// followEmptiedImports redirects each import of a whole package from which everything moves.
func (e *Edits) followEmptiedImports(moves []Relocation, siblings func(packageName string) []lang.Symbol) {
	stays := func(symbol lang.Symbol) bool {
		return !slices.ContainsFunc(moves, func(m Relocation) bool { return m.Path == symbol.Path && m.From != m.To })
	}
	for _, m := range moves {
		if slices.ContainsFunc(siblings(m.From), stays) {
			continue
		}
		for _, f := range e.state.containing(lastSegment(m.From)) {
			if o := f.outline.Load(); o != nil {
				for _, line := range o.Imports {
					if line.Name == m.From+".*" {
						e.add(f, f.byteAt(line.Start), f.byteAt(line.End), "import "+importLine{Name: m.To + ".*"}.String())
					}
				}
			}
		}
	}
}
