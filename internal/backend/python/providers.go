package python

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"sextant/internal/backend/generic"
	"sextant/internal/lang"
	"sextant/internal/text"
)

const maxProviders = 10

// A importSearch looks for the imports that could give a file a name.
type importSearch struct {
	modules
	path, name string
	// relative is set for a file that imports from its own package with leading dots.
	relative bool
	found    []provider
}

type provider struct {
	statement string
	// declaring is the module that has the declaration. Several may pass one on.
	declaring string
	votes     int
}

// providers returns the statements that could bind the name at an offset, the likeliest
// first. Libraries are searched only for a name that the project imports nowhere.
func providers(
	ctx context.Context,
	e *generic.Engine,
	path string,
	code generic.MaskedDocument,
	name string,
	offset int,
) ([]string, error) {
	q := importSearch{modules: newModules(e), path: path, name: name}
	q.relative = slices.ContainsFunc(statements(code), func(s statement) bool { return strings.HasPrefix(s.from.Text, ".") })
	if err := q.askOtherFiles(ctx); err != nil {
		return nil, err
	}
	isKnown := q.found != nil
	isSelected := strings.HasPrefix(code.Text[offset:], name+".")
	declared, _, err := e.Declarations(ctx, []string{name}, false)
	if err != nil {
		return nil, err
	}
	for _, symbol := range declared {
		if symbol.Depth == 0 && symbol.Path != path &&
			(!symbol.Test || q.engine.IsTest(path)) {
			q.addOwn(stemOf(symbol.Path), name, "", stemOf(symbol.Path))
		}
	}
	for _, source := range e.Sources() {
		if stem := stemOf(source); isSelected && !isKnown && filepath.Base(stem) == name && source != path {
			q.addOwn(filepath.Dir(stem), name, "", stem)
		}
	}
	if isModule := isSelected && q.inLibraries(name); !isKnown && isModule {
		q.add("import "+name, name)
		// As in datetime.now(), it may be the class of the module's name.
		member := strings.Split(chainPattern.FindString(code.Text[offset:]), ".")
		if !q.libraryHas(name, member[min(1, len(member)-1)]) &&
			q.libraryHas(name, name) {
			q.found[len(q.found)-1].statement = spell(name, name, "")
		}
	} else if !isKnown {
		q.askLibraries()
	}
	slices.SortStableFunc(q.found, func(a, b provider) int { return b.votes - a.votes })
	var lines, declaring []string
	for _, p := range q.found {
		if !slices.Contains(declaring, p.declaring) && len(lines) < maxProviders {
			lines = append(lines, p.statement)
			declaring = append(declaring, p.declaring)
		}
	}
	return lines, nil
}

func (q *importSearch) add(statement, declaring string) {
	if at := slices.IndexFunc(q.found, func(p provider) bool { return p.statement == statement }); at >= 0 {
		q.found[at].votes++
	} else {
		q.found = append(q.found, provider{statement: statement, declaring: declaring})
	}
}

// addOwn adds an import from one of the project's modules.
func (q *importSearch) addOwn(stem, name, alias, declaring string) {
	root := innermost(q.roots, filepath.Join(stem, name))
	from := ""
	if q.relative {
		from = relativeName(root, q.path, stem)
	}
	if from == "" && stem != root {
		from = nameUnder(root, stem)
	}
	// A package that passes a name on may itself import this file.
	isCircular := stem != declaring && filepath.Join(stem, name) != declaring && text.Within(stem, q.path)
	if !isCircular && declaring != stemOf(q.path) && !strings.ContainsAny(from, "- ") {
		q.add(spell(from, name, alias), declaring)
	}
}

// askOtherFiles adds the ways in which the project imports the name elsewhere.
func (q *importSearch) askOtherFiles(ctx context.Context) error {
	for _, path := range q.engine.Sources() {
		document, err := text.ReadFile(path, "")
		if err != nil || path == q.path || text.WordOffsets(document.Text, q.name) == nil {
			continue
		}
		code := q.engine.Mask(document.Text)
		for _, s := range statements(code) {
			at := slices.IndexFunc(s.items, func(i item) bool { return i.local() == q.name })
			if at < 0 {
				continue
			}
			i := s.items[at]
			locations, err := q.engine.Definition(ctx, path, code, i.name.Start)
			if err != nil {
				return err
			}
			line := spell(s.from.Text, i.name.Text, i.alias)
			declaring := line
			if len(locations) > 0 {
				file, _ := text.PathOf(locations[0].URI)
				declaring = stemOf(file)
			}
			if stem, _ := q.find(path, cmp.Or(s.from.Text, i.name.Text)); stem != "" && s.from.Text != "" {
				q.addOwn(stem, i.name.Text, i.alias, declaring)
			} else if s.from.Text == "" && i.alias == "" {
				q.add("import "+q.name, declaring)
			} else {
				q.add(line, declaring)
			}
		}
	}
	return nil
}

// libraryHas reports whether a library's module declares or imports a name at its top level.
func (q *importSearch) libraryHas(module, name string) bool {
	name = regexp.QuoteMeta(name)
	binds := regexp.MustCompile(
		`(?m)^(?:(?:class|def|async def) ` + name + `\b|` + name + `\s*[:=]|` +
			`from .* import .*\b` + name + `\b|\s+(?:` + name + ` as )?"?` + name + `"?,$)`,
	)
	return slices.ContainsFunc(locate(q.engine, lang.Name{Segments: strings.Split(module, ".")}), func(path string) bool {
		content, _ := os.ReadFile(path)
		return binds.Match(content)
	})
}

// askLibraries adds the public modules that provide the name, the standard library's first.
// A package that the project does not use yet counts only if no other has the name.
func (q *importSearch) askLibraries() {
	var names, foreign []string
	used := q.importedPackages()
	for _, path := range q.engine.Declaring(q.name) {
		// The outermost package that passes a name on is its public home.
		parts := strings.Split(qualifiers(q.roots, q.engine.Options.Folders().Of(path), path)[0], ".")
		length := 1
		for length < len(parts) && !q.libraryHas(strings.Join(parts[:length], "."), q.name) {
			length++
		}
		switch name := strings.Join(parts[:length], "."); {
		case strings.Contains("."+name, "._") || parts[0] == "typing_extensions":
		case used[parts[0]] || text.Within(q.engine.Setup.Libraries[0], path):
			names = append(names, name)
		default:
			foreign = append(foreign, name)
		}
	}
	// Its names are variables, which are not catalogued. They are far likelier than other symbols of that name, such as ast.List.
	if q.libraryHas("typing", q.name) {
		names = append([]string{"typing"}, names...)
	}
	if names == nil {
		names = foreign
	}
	slices.SortStableFunc(names, func(a, b string) int { return strings.Count(a, ".") - strings.Count(b, ".") })
	for _, name := range names {
		if line := spell(name, q.name, ""); !slices.ContainsFunc(q.found, func(p provider) bool { return p.statement == line }) {
			q.add(line, name)
		}
	}
}

// importedPackages returns the first parts of the names of all that the project imports.
func (q *importSearch) importedPackages() map[string]bool {
	heads := map[string]bool{}
	for _, path := range q.engine.Sources() {
		code, err := q.engine.ReadMasked(path)
		if err != nil {
			continue
		}
		for _, s := range statements(code) {
			for _, i := range s.items {
				head, _, _ := strings.Cut(cmp.Or(s.from.Text, i.name.Text), ".")
				heads[head] = true
			}
		}
	}
	return heads
}
