package python

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"sextant/internal/backend/generic"
	"sextant/internal/edit"
	"sextant/internal/fault"
	"sextant/internal/lang"
	"sextant/internal/text"
)

// A relocation is the move of a file or a folder.
type relocation struct {
	modules
	from, to string
	isFolder bool
	// files gives the new path of a file that moves by itself, and of its stub.
	files map[string]string
	// oldStem is empty if no module changes its name.
	oldStem, newStem string
}

func move(ctx context.Context, e *generic.Engine, plan *edit.Plan, from, to string) ([]lang.Gap, error) {
	r := relocation{modules: newModules(e), from: from, to: to, files: map[string]string{from: to}}
	r.isFolder = !slices.Contains(e.Sources(), from)
	switch {
	case r.isFolder:
		r.oldStem, r.newStem = from, to
	case !isSource(to):
		return nil, nil // It is as good as deleted, and the check finds what needs it.
	case filepath.Ext(from) == ".py" || !text.Exists(strings.TrimSuffix(from, "i")):
		r.oldStem, r.newStem = stemOf(from), stemOf(to)
		if filepath.Ext(to) == ".py" && text.Exists(from+"i") {
			r.files[from+"i"] = to + "i"
		}
	}
	var gaps []lang.Gap
	for _, path := range e.Sources() {
		code, err := e.ReadMasked(path)
		if err != nil {
			return nil, err
		}
		if r.file(path) == path &&
			(r.oldStem == "" || !strings.Contains(code.Text, filepath.Base(r.oldStem)) &&
				!text.Within(r.oldStem, path) && !text.Within(filepath.Dir(r.oldStem), path)) {
			continue
		}
		m := importRewriter{relocation: r, path: path, code: code, statements: statements(code)}
		if err := m.rewrite(ctx); err != nil {
			return nil, err
		}
		gaps = append(gaps, m.gaps...)
		if m.spans == nil {
			continue
		}
		if err := plan.Edit(path, m.spans...); err != nil {
			return nil, err
		}
	}
	if stub, moves := r.files[from+"i"]; moves {
		if err := plan.Move(from+"i", stub); err != nil {
			return nil, err
		}
	}
	return gaps, r.markPackages(plan)
}

// markPackages gives the new folders inside a package an __init__.py, without which packaging tools pass over them.
func (r relocation) markPackages(plan *edit.Plan) error {
	var created []string
	dir := filepath.Dir(r.to)
	for ; !text.Exists(dir); dir = filepath.Dir(dir) {
		created = append(created, filepath.Join(dir, "__init__.py"))
	}
	for _, path := range created {
		if isPackage(dir) && path != r.to {
			if err := plan.Create(path, ""); err != nil {
				return err
			}
		}
	}
	return nil
}

// file returns where a file or a folder is after the move.
func (r relocation) file(path string) string {
	if moved, moves := r.files[path]; moves {
		return moved
	} else if r.isFolder && text.Within(r.from, path) {
		return r.to + path[len(r.from):]
	}
	return path
}

// stem returns where a module is after the move.
func (r relocation) stem(stem string) string {
	if stem == r.oldStem {
		return r.newStem
	} else if r.isFolder {
		return r.file(stem)
	}
	return stem
}

// departs reports whether the move takes a submodule from its package, or renames it.
func (r relocation) departs(stem, name string) bool {
	child := filepath.Join(stem, name)
	return r.stem(child) != filepath.Join(r.stem(stem), name) && isModule(child)
}

// rootAfter returns the folder from which a file imports a module after the move.
// Before, that was root, which is empty for a relative import.
func (r relocation) rootAfter(importer, stem, root string) string {
	var roots []string
	for _, known := range r.roots {
		roots = append(roots, r.file(known))
	}
	next := r.stem(stem)
	best := innermost(roots, next)
	if moved := r.file(root); root != "" && moved != next && text.Within(moved, next) {
		if slices.Contains(r.roots, root) && best == r.file(innermost(r.roots, stem)) ||
			!slices.Contains(r.roots, root) && text.Within(moved, r.file(importer)) {
			return moved
		}
	}
	return best
}

// name returns how a file names a module after the move, which stays relative if it was and can.
// With parent it returns the name of the module's package, which is empty at the top.
func (r relocation) name(importer, stem, root string, parent bool) (string, error) {
	next, base := r.stem(stem), r.rootAfter(importer, stem, root)
	if parent {
		next = filepath.Dir(next)
	}
	name := ""
	if root == "" {
		name = relativeName(base, r.file(importer), next)
	}
	if name == "" && next != base {
		name = nameUnder(base, next)
	}
	parts := strings.FieldsFunc(name, func(c rune) bool { return c == '.' })
	if parent {
		parts = append(parts, filepath.Base(r.stem(stem)))
	}
	if slices.ContainsFunc(parts, func(part string) bool { return !isWord(part) }) ||
		strings.Contains(filepath.Base(next), ".") && next != base {
		return "", fault.New(
			fault.InvalidArgument,
			"%s could no longer import %s, whose path is not a valid module name",
			text.Relative(r.root, importer),
			text.Relative(r.root, r.stem(stem)),
		).WithHint("Nothing was written. Choose a destination of letters, digits and underscores.")
	}
	return name, nil
}
