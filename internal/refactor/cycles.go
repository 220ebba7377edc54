package refactor

import (
	"context"
	"slices"
	"strings"
)

// checkCycles doubts an import that the edit adds, if it closes a cycle. Modules in a cycle run in an order that depends
// on which is loaded first, and no checker reports what is then missing.
func (m *Modules) checkCycles(ctx context.Context, changed []*File) {
	graph := map[string][]string{}
	loads := func(path string) []string {
		if _, known := graph[path]; !known {
			graph[path] = nil
			if document, err := m.Plan.Read(path); err == nil { // A file that may not be written has no new import.
				graph[path] = m.system.Loads(ctx, path, document.Text)
			}
		}
		return graph[path]
	}
	for _, file := range changed {
		before := m.system.Loads(ctx, file.Path, file.Text)
		m.checkStatements(file, before, loads)
		for _, next := range loads(file.Path) {
			if slices.Contains(before, next) {
				continue
			}
			cycle := pathBetween(next, file.Path, loads, map[string]bool{})
			if cycle == nil || !m.Dialect.Indented && !m.runsEarly(ctx, componentOf(file.Path, loads)) {
				continue
			}
			names := []string{m.Relative(file.Path)}
			for _, path := range cycle {
				names = append(names, m.Relative(path))
			}
			m.Doubt(file.Root, "the edit would make a cycle of imports, which may fail when it is loaded: %s", strings.Join(names, " → "))
			return
		}
	}
}

// checkStatements doubts an edit after which a file does, or no longer does, load a module that acts when it is loaded.
func (m *Modules) checkStatements(file *File, before []string, loads func(string) []string) {
	reaches := func(starts []string, path string) bool {
		return slices.ContainsFunc(starts, func(start string) bool {
			return pathBetween(start, path, loads, map[string]bool{file.Path: true}) != nil
		})
	}
	for _, other := range m.Files() {
		at := slices.IndexFunc(other.Root.Children, func(statement *Node) bool {
			return statement.Role == Statement && statement.First().Bare().Has(Call, Suspend)
		})
		if at >= 0 && other != file && reaches(before, other.Path) != reaches(loads(file.Path), other.Path) {
			m.Doubt(other.Root.Children[at], "this statement runs when its module is loaded, which %s would start or stop doing",
				m.Relative(file.Path))
		}
	}
}

func pathBetween(from, to string, next func(string) []string, seen map[string]bool) []string {
	if from == to {
		return []string{to}
	}
	if seen[from] {
		return nil
	}
	seen[from] = true
	for _, step := range next(from) {
		if rest := pathBetween(step, to, next, seen); rest != nil {
			return append([]string{from}, rest...)
		}
	}
	return nil
}

// componentOf returns the modules that are in a cycle with one.
func componentOf(path string, next func(string) []string) []string {
	loadedBy := map[string][]string{}
	reach := func(step func(string) []string) []string {
		found := []string{path}
		seen := map[string]bool{path: true}
		for i := 0; i < len(found); i++ {
			for _, other := range step(found[i]) {
				if !seen[other] {
					seen[other] = true
					found = append(found, other)
				}
			}
		}
		return found
	}
	for _, module := range reach(next) {
		for _, other := range next(module) {
			loadedBy[other] = append(loadedBy[other], module)
		}
	}
	return reach(func(module string) []string { return loadedBy[module] })
}

// runsEarly reports whether a module of a cycle uses another while it loads, or calls its own code,
// which may do so. Otherwise JavaScript's imports work in any order.
func (m *Modules) runsEarly(ctx context.Context, cycle []string) bool {
	planned := NewModules(m.Options, m.system)
	for _, path := range cycle {
		file := planned.Read(ctx, path)
		if file == nil {
			return true
		}
		for name := range file.Root.All() {
			if name.Role != Name || name.Scope != nil || name.Binding() != file.Root || !isAtLoad(name) || m.system.IsErased(name) {
				continue
			}
			i, isImport := planned.importAt(name.Declarations()[0])
			if isImport && slices.Contains(cycle, i.Module) || !isImport && name.Around(Call) != nil {
				return true
			}
		}
	}
	return false
}

// isAtLoad reports whether a name is evaluated when its module is loaded.
func isAtLoad(n *Node) bool {
	for function := n.Around(Function); function != nil; function = function.Around(Function) {
		// Python evaluates the header of a function at once.
		isAtOnce := function.Parent.Has(Arguments, Group) || n.File.dialect.Indented && !function.Value.Holds(n)
		if !isAtOnce {
			return false
		}
	}
	return n.Around(Directive) == nil
}
