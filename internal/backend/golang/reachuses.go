package golang

import (
	"crypto/sha256"
	"go/ast"
	"go/scanner"
	"go/token"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"sextant/internal/reach"
)

// fileUses is one version of a file, as a reachGraph needs it.
type fileUses struct {
	// start is the fact that the file is in a binary.
	start        string
	declarations []declarationUses
}

type declarationUses struct {
	fact, title string
	// digest leaves out comments and layout.
	digest string
	// uses are the facts that follow from it.
	uses []string
	// receiver is the fact for the type of a method.
	receiver, method string
	aliasOf          string
	runsAtStart      bool
}

func (f *fileUses) addDigests(versions reach.Versions) {
	for _, declaration := range f.declarations {
		versions.Add(declaration.fact, declaration.digest)
	}
}

// A usesReader fills a fileUses.
type usesReader struct {
	fileUses
	graph  *reachGraph
	parsed *parsedFile
	scope  string
	// imports are paths by the name that the file has for them, which may be a dot.
	imports map[string][]string
	// setting is what bears on every declaration of the file: its name, its package clause and its directives.
	setting []string
	// initializers counts the declarations that run at the start, whose order matters.
	initializers int
}

// usesIn returns nil if the file has a syntax error.
func (g *reachGraph) usesIn(parsed *parsedFile) *fileUses {
	if parsed.broken {
		return nil
	}
	r := &usesReader{graph: g, parsed: parsed, scope: g.scopeOf(parsed.path, parsed.tree.Name.Name), imports: map[string][]string{}}
	dir := filepath.Dir(parsed.path)
	own := linked(g.engine.layout.importPath(dir))
	r.start = own
	if isTest(parsed.path) {
		r.start = g.testBinary(dir)
		r.declarations = append(r.declarations, declarationUses{
			fact: "main " + r.scope, uses: []string{own, r.scope + "TestMain"}, title: "its package", runsAtStart: true,
		})
	}
	r.readImports()
	r.readDirectives()
	for _, declaration := range parsed.tree.Decls {
		switch declaration := declaration.(type) {
		case *ast.FuncDecl:
			r.readFunction(declaration)
		case *ast.GenDecl:
			r.readGroup(declaration)
		}
	}
	return &r.fileUses
}

// registering matches the standard packages whose import changes what other code does.
var registering = regexp.MustCompile(`^(image/|crypto/|expvar$|net/http/pprof$|time/tzdata$)`)

// readImports takes an import for a declaration that runs at the start, since it links initializers.
func (r *usesReader) readImports() {
	for _, spec := range r.parsed.tree.Imports {
		importPath, _ := strconv.Unquote(spec.Path.Value) // The file has parsed.
		name, isKnown := r.graph.packageNames[importPath]
		if spec.Name != nil {
			name = spec.Name.Name
		} else if !isKnown {
			name = path.Base(importPath)
		}
		r.imports[name] = append(r.imports[name], importPath)
		host, _, _ := strings.Cut(importPath, "/")
		isOwn := r.graph.engine.layout.dirOf(importPath) != ""
		if isOwn || strings.Contains(host, ".") || registering.MatchString(importPath) {
			r.declarations = append(r.declarations, declarationUses{
				fact: r.start + " imports " + importPath, title: "the initialization of " + importPath,
				uses: []string{linked(importPath)}, runsAtStart: true,
			})
		}
	}
}

// readDirectives also covers what binds code by other means than Go's names: cgo, go:linkname and go:debug.
func (r *usesReader) readDirectives() {
	r.setting = []string{filepath.Base(r.parsed.path), r.parsed.tree.Name.Name}
	for _, group := range r.parsed.tree.Comments {
		r.setting = append(r.setting, directivesIn(group)...)
	}
	isLinker := func(directive string) bool {
		return strings.HasPrefix(directive, "//go:linkname ") || strings.HasPrefix(directive, "//go:debug ")
	}
	if r.imports["C"] != nil || slices.ContainsFunc(r.setting, isLinker) {
		r.declarations = append(r.declarations, declarationUses{fact: unfollowed, runsAtStart: true})
	}
}

func directivesIn(group *ast.CommentGroup) (directives []string) {
	if group == nil {
		return nil
	}
	for _, comment := range group.List {
		if strings.HasPrefix(comment.Text, "//go:") {
			directives = append(directives, strings.TrimSpace(comment.Text))
		}
	}
	return directives
}

func (r *usesReader) readFunction(function *ast.FuncDecl) {
	name := function.Name.Name
	declaration := r.declaration(name, function, function.Doc)
	switch {
	case function.Recv.NumFields() > 0 && typeName(function.Recv.List[0].Type) != nil:
		receiver := typeName(function.Recv.List[0].Type).Name
		declaration = r.declaration(receiver+"."+name, function, function.Doc)
		declaration.receiver = r.scope + receiver
		declaration.method = name
	case name == "init":
		r.runAtStart(&declaration)
	}
	if function.Body == nil {
		declaration.uses = append(declaration.uses, unfollowed) // It is in assembly.
	}
	r.declarations = append(r.declarations, declaration)
}

func (r *usesReader) readGroup(group *ast.GenDecl) {
	for _, spec := range group.Specs {
		switch spec := spec.(type) {
		case *ast.TypeSpec:
			declaration := r.declaration(spec.Name.Name, spec, nil)
			if target := typeName(spec.Type); spec.Assign.IsValid() && target != nil {
				declaration.aliasOf = r.scope + target.Name
			}
			r.declarations = append(r.declarations, declaration)
		case *ast.ValueSpec:
			r.readValues(group, spec)
		}
	}
}

func (r *usesReader) readValues(group *ast.GenDecl, spec *ast.ValueSpec) {
	var code ast.Node = spec
	if group.Tok == token.CONST && (spec.Values == nil || slices.Contains(r.usesOf(spec), r.scope+"iota")) {
		code = group // The value depends on its place.
	}
	doc := spec.Doc
	if !group.Lparen.IsValid() {
		doc = group.Doc
	}
	for _, name := range spec.Names {
		declaration := r.declaration(name.Name, code, doc)
		if group.Tok == token.VAR && slices.ContainsFunc(spec.Values, mayRunCode) {
			r.runAtStart(&declaration)
		} else if name.Name == "_" {
			continue
		}
		r.declarations = append(r.declarations, declaration)
	}
}

func (r *usesReader) runAtStart(declaration *declarationUses) {
	declaration.runsAtStart = true
	declaration.digest += strconv.Itoa(r.initializers)
	r.initializers++
}

// mayRunCode reports whether evaluating an expression may call a function or panic.
func mayRunCode(value ast.Expr) (may bool) {
	ast.Inspect(value, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.FuncLit:
			return false
		case *ast.CallExpr:
			switch ast.Unparen(node.Fun).(type) {
			case *ast.ArrayType, *ast.MapType:
			case *ast.StarExpr: // As in (*T)(nil).
				may = may || len(node.Args) != 1 || typeName(node.Args[0]) == nil || typeName(node.Args[0]).Name != "nil"
			default:
				may = true
			}
		case *ast.IndexExpr, *ast.SliceExpr, *ast.TypeAssertExpr:
			may = true
		}
		return !may
	})
	return may
}

func (r *usesReader) declaration(name string, code ast.Node, doc *ast.CommentGroup) declarationUses {
	declaration := declarationUses{fact: r.scope + name, title: r.parsed.tree.Name.Name + "." + name, uses: r.usesOf(code)}
	// The uses show what the imports make of a qualifier.
	described := slices.Concat(declaration.uses, r.setting, directivesIn(doc))
	source := []byte(r.parsed.source(code))
	var tokens scanner.Scanner
	tokens.Init(token.NewFileSet().AddFile("", -1, len(source)), source, nil, 0)
	for _, kind, literal := tokens.Scan(); kind != token.EOF; _, kind, literal = tokens.Scan() {
		described = append(described, kind.String(), literal)
	}
	digest := sha256.Sum256([]byte(strings.Join(described, "\x00")))
	declaration.digest = string(digest[:])
	return declaration
}

// usesOf takes each name for all that it could be, since a local one may hide another.
func (r *usesReader) usesOf(code ast.Node) (uses []string) {
	imported := func(qualifier, name string) {
		for _, importPath := range r.imports[qualifier] {
			uses = append(uses, importPath+"."+name, usesLibrary(importPath))
		}
	}
	ast.PreorderStack(code, nil, func(node ast.Node, outer []ast.Node) bool {
		name, _ := node.(*ast.Ident)
		if name == nil {
			return true
		}
		switch parent := outer[len(outer)-1].(type) {
		case *ast.FuncDecl:
			return true
		case *ast.Field:
			if _, isMethod := outer[max(len(outer)-3, 0)].(*ast.InterfaceType); isMethod && parent.Type != name {
				uses = append(uses, called(name.Name)) // A type assertion asks for it.
			}
			if parent.Type != name {
				return true
			}
		case *ast.SelectorExpr:
			if parent.Sel == name {
				uses = append(uses, called(name.Name))
				if qualifier, isName := parent.X.(*ast.Ident); isName {
					imported(qualifier.Name, name.Name)
				}
				return true
			}
		}
		uses = append(uses, r.scope+name.Name)
		imported(".", name.Name)
		return true
	})
	slices.Sort(uses)
	return slices.Compact(uses)
}
