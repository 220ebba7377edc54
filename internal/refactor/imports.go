package refactor

import (
	"context"
	"slices"
	"strings"

	"sextant/internal/edit"
)

// Commit implements Host.
func (m *Modules) Commit(ctx context.Context) error {
	changed := m.Files()
	for _, file := range changed {
		m.dropOrphans(file)
		if m.dropGuard(file) {
			m.dropOrphans(file)
		}
		m.writeImports(file)
	}
	if m.err != nil {
		return m.err
	}
	for _, file := range changed {
		if err := m.Plan.Edit(file.Path, m.Spans[file.Path]...); err != nil {
			return err
		}
	}
	m.checkCycles(ctx, changed)
	return nil
}

func (m *Modules) dropOrphans(file *File) {
	if isPackageHead(file.Path) || len(m.Spans[file.Path]) == 0 {
		return
	}
	isUnspelled := m.Orphans(file)
	isOrphan := func(name string) bool {
		return isUnspelled(name) && !slices.ContainsFunc(slices.Collect(file.Root.All()), func(n *Node) bool {
			return n.implied() != nil && n.implied().Text() == name && !m.isRewritten(n)
		})
	}
	for _, i := range m.imports[file] {
		isRepeated := i.Item.Last() != nil && i.Item.Last() != i.Item.First() && i.Name == i.Local // `a as a` exports it.
		if !i.Exports && !i.Conditional && !isRepeated && i.Local != "" && i.Specifier != "__future__" && isOrphan(i.Local) {
			m.dropped[i.Item] = true
		}
	}
}

// dropGuard removes Python's block for type checkers if all that it has are imports that go, and reports whether it did.
func (m *Modules) dropGuard(file *File) bool {
	at := slices.IndexFunc(m.imports[file], func(i Import) bool { return i.TypeOnly && i.Statement.Top().Role == Branch })
	if at < 0 || slices.ContainsFunc(m.added[file], func(i Import) bool { return i.TypeOnly }) {
		return false
	}
	guard := m.imports[file][at].Statement.Top()
	items := m.itemsByStatement(file)
	stays := func(statement *Node) bool {
		return items[statement] == nil || m.successors[statement] != nil ||
			slices.ContainsFunc(items[statement], func(item *Node) bool { return !m.dropped[item] })
	}
	if len(guard.Children) != 2 || slices.ContainsFunc(guard.Last().Children, stays) {
		return false
	}
	m.removeAround(file, []*Node{guard})
	return true
}

// isRewritten reports whether a node lies in code that is replaced or removed.
func (m *Modules) isRewritten(n *Node) bool {
	return slices.ContainsFunc(m.Spans[n.File.Path], func(span edit.Span) bool { return span.Start <= n.Start && n.End <= span.End })
}

func (m *Modules) writeImports(file *File) {
	var groups [][]Import
	for _, wanted := range m.added[file] {
		fits := func(other Import) bool {
			return other.isNamed() && wanted.isNamed() && other.hasSameModule(wanted) && other.TypeOnly == wanted.TypeOnly
		}
		if at := slices.IndexFunc(groups, func(group []Import) bool { return fits(group[0]) }); at >= 0 {
			groups[at] = append(groups[at], wanted)
			continue
		}
		neighbours := slices.DeleteFunc(slices.Clone(m.imports[file]), func(other Import) bool {
			isAtTop := other.Statement.Around(Function, Class) == nil && !other.Conditional && !other.Exports
			return !fits(other) || !isAtTop || m.dropped[other.Item] || other.Item.HasToken("type")
		})
		if len(neighbours) == 0 {
			groups = append(groups, []Import{wanted})
		} else {
			m.addItem(wanted, neighbours)
		}
	}
	var emptied []*Node
	for statement, items := range m.itemsByStatement(file) {
		goes := func(item *Node) bool { return m.dropped[item] }
		successors := strings.Join(m.successors[statement], "\n"+statement.Indent())
		switch {
		case !slices.ContainsFunc(items, goes) && successors == "" || m.isRewritten(statement):
		case slices.ContainsFunc(items, func(item *Node) bool { return !goes(item) }):
			m.removeItems(items, goes)
			if successors != "" {
				_, end := statement.Extent()
				m.Insert(file, end, "\n"+statement.Indent()+successors)
			}
		case successors != "":
			m.Replace(statement, successors)
		default:
			emptied = append(emptied, statement)
		}
	}
	if groups != nil {
		// They come before any code that is inserted at the same place.
		code := m.Spans[file.Path]
		m.Spans[file.Path] = nil
		m.system.Insert(m.Editor, file, groups)
		m.Add(file, code...)
	}
	m.removeAround(file, emptied)
}

// addItem adds a name to a list, in the order of the alphabet.
func (m *Modules) addItem(wanted Import, neighbours []Import) {
	at := slices.IndexFunc(neighbours, func(other Import) bool { return strings.ToLower(other.Name) > strings.ToLower(wanted.Name) })
	item := neighbours[len(neighbours)-1].Item
	if at >= 0 {
		item = neighbours[at].Item
	}
	file := item.File
	separator := ", "
	if isBlank(file.Text[file.lineStart(item.Start):item.Start]) && !strings.Contains(item.Parent.Text(), `\`) {
		separator = ",\n" + item.Indent()
	}
	if at >= 0 {
		m.Insert(file, item.Start, wanted.Spelled()+separator)
	} else {
		m.Insert(file, item.End, separator+wanted.Spelled())
	}
}

// removeAround removes imports, and leaves what has been inserted beside them.
func (m *Modules) removeAround(file *File, statements []*Node) {
	for _, removal := range file.removals(statements) {
		for _, span := range m.Spans[file.Path] {
			switch {
			case span.End < removal.Start || removal.End < span.Start:
			case span.Start == span.End && removal.Text == "":
				// New lines take the place of these, so the blank ones around them stay.
				code := file.Text[removal.Start:removal.End]
				removal.End = file.NextLine(removal.Start + len(strings.TrimRight(code, " \t\r\n")))
				removal.Start = file.lineStart(removal.Start + len(code) - len(strings.TrimLeft(code, " \t\r\n")))
			case span.Start <= removal.Start:
				removal.Start = min(span.End, removal.End)
			default:
				removal.End = span.Start
			}
		}
		m.Add(file, removal)
	}
}

// Spelled returns the item of a list of names.
func (i Import) Spelled() string {
	if i.Local == i.Name {
		return i.Name
	}
	return i.Name + " as " + i.Local
}

func (m *Modules) itemsByStatement(file *File) map[*Node][]*Node {
	items := map[*Node][]*Node{}
	for _, i := range m.imports[file] {
		items[i.Statement] = append(items[i.Statement], i.Item)
	}
	return items
}

// AfterImports returns the start of the line after the imports with which a file begins, or -1 if it has none.
func (f *File) AfterImports() int {
	offset := -1
	for _, statement := range f.Root.Children {
		if statement.Role == Directive && !statement.HasToken("export") {
			offset = f.NextLine(statement.End)
		} else if !isDocstring(statement) {
			break
		}
	}
	return offset
}

// NextLine returns the start of the line after the one that holds an offset, or else the end of the file.
func (f *File) NextLine(offset int) int {
	if length := strings.IndexByte(f.Text[offset:], '\n'); length >= 0 {
		return offset + length + 1
	}
	return len(f.Text)
}

// InsertLines adds whole lines at the start of a line, or at the end of the file.
func (e *Editor) InsertLines(file *File, offset int, lines string) {
	if offset > 0 && file.Text[offset-1] != '\n' {
		lines = "\n" + lines
	}
	e.Insert(file, offset, lines)
}

// Opening returns the offset of the first statement that is no docstring or prologue, with its comment.
func (f *File) Opening() int {
	for _, statement := range f.Root.Children {
		if !isDocstring(statement) {
			start, _ := statement.Extent()
			return f.lineStart(start)
		}
	}
	return len(f.Text)
}
