package typescript

import (
	"context"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"sextant/internal/backend/generic"
	"sextant/internal/edit"
	"sextant/internal/fault"
	"sextant/internal/refactor"
	"sextant/internal/syntax"
	"sextant/internal/text"
)

// moduleSystem is ECMAScript's imports for package refactor.
type moduleSystem struct {
	engine *generic.Engine
	plan   *edit.Plan
	// resolved has the files that the server has found for specifiers that are not relative, by folder and specifier.
	resolved map[[2]string]string
	// model is the first file that was read, whose style a new file follows.
	model *refactor.File
	// exported are the declarations that have been given the keyword.
	exported map[*node]bool
}

func newModuleSystem(e *generic.Engine, plan *edit.Plan) refactor.ModuleSystem {
	return &moduleSystem{engine: e, plan: plan, resolved: map[[2]string]string{}, exported: map[*node]bool{}}
}

func (m *moduleSystem) Create(path string) error { return m.plan.Create(path, "") }

// fileOf returns the project's file that a specifier names, or "". The server is asked about aliases and packages.
func (m *moduleSystem) fileOf(ctx context.Context, importer, specifier string) string {
	if strings.HasPrefix(specifier, ".") {
		written := filepath.Join(filepath.Dir(importer), specifier)
		if path := fileFor(written); path != "" {
			return path
		}
		for suffix := range languageIDs {
			if path := extension.ReplaceAllString(written, "") + suffix; m.plan.Exists(path) {
				return path
			}
		}
		return ""
	}
	key := [2]string{filepath.Dir(importer), specifier}
	if _, known := m.resolved[key]; known {
		return m.resolved[key]
	}
	code, err := m.engine.ReadMasked(importer)
	quoted := regexp.MustCompile(`["']` + regexp.QuoteMeta(specifier) + `["']`)
	if err != nil || !quoted.MatchString(code.Text) {
		return ""
	}
	m.resolved[key] = ""
	locations, _ := m.engine.Definition(ctx, importer, code, quoted.FindStringIndex(code.Text)[0]+1) // The compile check reports a failure.
	for _, location := range locations {
		if path, _ := text.PathOf(location.URI); slices.Contains(m.engine.Sources(), path) &&
			!strings.Contains(filepath.Base(path), ".d.") {
			m.resolved[key] = path
		}
	}
	return m.resolved[key]
}

func (m *moduleSystem) Imports(ctx context.Context, file *refactor.File) []refactor.Import {
	if m.model == nil {
		m.model = file
	}
	var all []refactor.Import
	for _, statement := range file.Root.Children {
		module := statement.Child(refactor.Literal)
		if statement.Role != refactor.Directive || module == nil {
			continue
		}
		common := refactor.Import{Statement: statement,
			Specifier: strings.Trim(module.Text(), `"'`), Exports: statement.Is("export_statement")}
		common.Module = m.fileOf(ctx, file.Path, common.Specifier)
		count := len(all)
		for item := range statement.All() {
			i := common
			i.Item = item
			i.TypeOnly = statement.HasToken("type") || item.HasToken("type")
			switch {
			case item.Is("import_specifier", "export_specifier"):
				i.Name, i.Local = item.First().Text(), item.Last().Text()
			case item.Is("namespace_import", "namespace_export"):
				i.Local = item.Last().Text()
			case item.Role == refactor.Name && item.Parent.Is("import_clause"):
				i.Name, i.Local = "default", item.Text()
			default:
				continue
			}
			all = append(all, i)
		}
		if common.Exports && len(all) == count {
			common.Item, common.Name = module, "*"
			all = append(all, common)
		}
	}
	return all
}

var relativeSpecifier = regexp.MustCompile(`\bfrom\s*["'](\.\.?/[^"']*)["']`)

// specifierOf returns how a file names a module. An alias that leads there is kept, and so is the use of extensions.
func (m *moduleSystem) specifierOf(file *refactor.File, i refactor.Import) string {
	if i.Module == "" {
		return i.Specifier
	}
	for key, path := range m.resolved {
		if key[1] != i.Specifier || path == "" {
			continue
		}
		if path == i.Module {
			return i.Specifier
		}
		// The alias ends as the old module's path does, so it may stand for a folder above both.
		alias, stem := bare(i.Specifier), bare(filepath.ToSlash(path))
		for filepath.Base(alias) == filepath.Base(stem) && strings.Contains(alias, "/") {
			alias, stem = alias[:strings.LastIndexByte(alias, '/')], stem[:strings.LastIndexByte(stem, '/')]
			if rest, isBelow := strings.CutPrefix(bare(filepath.ToSlash(i.Module)), stem+"/"); isBelow {
				return alias + "/" + rest + extension.FindString(i.Specifier)
			}
		}
	}
	relative, _ := filepath.Rel(filepath.Dir(file.Path), i.Module) // Both are absolute.
	relative = filepath.ToSlash(relative)
	if !strings.HasPrefix(relative, "../") {
		relative = "./" + relative
	}
	ending := extension.FindString(relative)
	like := relativeSpecifier.FindStringSubmatch(`from "` + i.Specifier + `"` + file.Text + m.model.Text)
	if like == nil && (ending == ".jsx" || !isJavaScript(i.Module)) {
		like = m.firstRelativeImport(file.Path)
	}
	switch {
	case ending == "":
		return relative
	case like != nil && strings.Contains(extension.FindString(like[1]), "ts"):
		return relative
	case like != nil && extension.MatchString(like[1]), like == nil && !strings.HasPrefix(ending, ".ts") && ending != ".jsx":
		return strings.TrimSuffix(relative, ending) + strings.NewReplacer(".d", "", "tsx", "js", "ts", "js").Replace(ending)
	case bare(relative) == "." || bare(relative) == "..":
		return strings.TrimSuffix(relative, ending)
	}
	return bare(relative)
}

// firstRelativeImport returns the project's first match of relativeSpecifier, for a file that has none to go by.
func (m *moduleSystem) firstRelativeImport(path string) []string {
	for _, other := range m.engine.SourcesContaining("from") {
		code, err := m.engine.ReadMasked(other)
		if err != nil || filepath.Ext(other) != filepath.Ext(path) {
			continue
		}
		if like := relativeSpecifier.FindStringSubmatch(code.Text); like != nil {
			return like
		}
	}
	return nil
}

var commonJS = regexp.MustCompile(`\bmodule\.exports\b|(?m:^\s*exports\.)|=\s*require\(`)

func (m *moduleSystem) Statement(file *refactor.File, imports []refactor.Import) (string, error) {
	style := file
	if strings.TrimSpace(file.Text) == "" {
		style = m.model
	}
	if isJavaScript(style.Path) && commonJS.MatchString(style.Scan.Masked) {
		return "", fault.New(fault.Unsupported, "%s would need an import, and is a CommonJS module",
			text.Relative(m.engine.Options.Root, file.Path)).
			WithHint("No files were changed. Make this change by hand.")
	}
	first := imports[0]
	var items []string
	for _, i := range imports {
		items = append(items, i.Spelled())
	}
	slices.Sort(items)
	clause := "{ " + strings.Join(items, ", ") + " }"
	switch {
	case first.Name == "":
		clause = "* as " + first.Local
	case first.Name == "default" && !first.Exports:
		clause = first.Local
	}
	keyword := "import "
	if first.Exports {
		keyword = "export "
	}
	if first.TypeOnly {
		keyword += "type "
	}
	quote := `"`
	if at := slices.IndexFunc(style.Scan.Spans,
		func(span syntax.Span) bool { return startsWithAny(style.Text[span.Start:], `"'`) }); at >= 0 {
		quote = style.Text[style.Scan.Spans[at].Start:][:1]
	}
	return keyword + clause + " from " + quote + m.specifierOf(file, first) + quote + terminator(style), nil
}

func (m *moduleSystem) Insert(e *refactor.Editor, file *refactor.File, groups [][]refactor.Import) {
	var lines strings.Builder
	for _, group := range groups {
		statement, err := m.Statement(file, group)
		e.Fail(err)
		lines.WriteString(statement + "\n")
	}
	if end := file.AfterImports(); end >= 0 {
		e.InsertLines(file, end, lines.String())
	} else {
		e.InsertLines(file, file.Opening(), lines.String()+"\n")
	}
}

func (m *moduleSystem) Export(e *refactor.Editor, declared *node) string {
	for _, name := range declared.Occurrences() {
		switch {
		case name.Parent.Is("export_specifier"):
			return name.Parent.Last().Text()
		case name.Parent.Is("export_statement"), name.Scope != nil && name.Top().HasToken("default"):
			return "default"
		}
	}
	for _, name := range declared.Declarations() {
		statement := name.Top()
		if !statement.Is("export_statement") && !m.exported[statement] {
			m.exported[statement] = true
			e.Insert(name.File, statement.Start, "export ")
		}
	}
	return declared.Text()
}

func (*moduleSystem) IsErased(use *node) bool { return use.Around(refactor.Type) != nil }

var typeOnlyStatement = regexp.MustCompile(`^(?:import|export)\s+type\b`)

func (m *moduleSystem) Loads(ctx context.Context, path, source string) []string {
	var loaded []string
	code := m.engine.Mask(source)
	for _, s := range statements(code) {
		end := strings.LastIndexByte(code.Masked[:s.End], '"')
		start := len(strings.TrimRight(code.Masked[:end+1], `"`))
		if end < s.Start || start+1 > end || typeOnlyStatement.MatchString(s.Text) {
			continue
		}
		if module := m.fileOf(ctx, path, source[start+1:end]); module != "" && languageIDs[filepath.Ext(module)] != "" {
			loaded = append(loaded, module)
		}
	}
	return loaded
}

func (m *moduleSystem) SourcesContaining(word string) []string {
	return m.engine.SourcesContaining(word)
}

var mockedModule = regexp.MustCompile(`\b(?:jest|vi)\.(?:mock|doMock|unstable_mockModule)\(\s*(?:import\()?["']([^"']+)`)

// Patcher looks for a mock of the whole module.
func (m *moduleSystem) Patcher(ctx context.Context, module, _ string) string {
	for _, path := range slices.Concat(m.engine.SourcesContaining("mock"), m.engine.SourcesContaining("doMock")) {
		code, err := m.engine.ReadMasked(path)
		if err != nil {
			continue
		}
		for _, found := range mockedModule.FindAllStringSubmatch(code.Text, -1) {
			if m.fileOf(ctx, path, found[1]) == module {
				return path
			}
		}
	}
	return ""
}
