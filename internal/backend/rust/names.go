package rust

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"sextant/internal/backend/generic"
	"sextant/internal/lang"
	"sextant/internal/lsp"
	"sextant/internal/text"
)

// module returns the path of the module that a file is by its place.
func (e *engine) module(root, path string) string {
	dir := filepath.Dir(path)
	for e.crateIn(dir) == "" && dir != root && dir != filepath.Dir(dir) {
		dir = filepath.Dir(dir)
	}
	name := e.crateIn(dir)
	relative := strings.TrimSuffix(strings.TrimSuffix(filepath.ToSlash(text.Relative(dir, path)), ".rs"), "/mod")
	if relative == "src/lib" || relative == "src/main" && !text.Exists(filepath.Join(dir, "src", "lib.rs")) {
		relative = ""
	} else if relative != "src/main" {
		relative = strings.TrimSuffix(relative, "/main")
	}
	if name == "" {
		name = "crate"
	}
	return strings.TrimSuffix(strings.NewReplacer("-", "_", "/", "::").Replace(name+"/"+strings.TrimPrefix(relative, "src/")), "::")
}

func (e *engine) crateIn(dir string) string {
	if name, known := e.names.Load(dir); known {
		return name.(string)
	}
	var manifest struct{ Package, Lib struct{ Name string } }
	if content, err := os.ReadFile(filepath.Join(dir, manifestName)); err == nil {
		_ = toml.Unmarshal(content, &manifest) // Cargo reports what is wrong with it.
	}
	if manifest.Lib.Name == "" {
		manifest.Lib.Name = manifest.Package.Name
	}
	e.names.Store(dir, manifest.Lib.Name)
	return manifest.Lib.Name
}

// The kinds under which the server lists an impl block, an extern block and a type alias.
const (
	implKind   = lsp.SymbolObject
	externKind = lsp.SymbolModule
	aliasKind  = lsp.SymbolTypeParameter
)

var (
	// implName matches the server's name for an impl block. Its groups are the trait and the type.
	implName = regexp.MustCompile(`^impl (?:(.+?) for )?(.+)$`)
	plain    = regexp.MustCompile(`^[\pL_][\pL\pN_]*$`)
)

// identify names a declaration by its module. An impl block has no name, but qualifies its items.
func (e *engine) identify(_ context.Context, g *generic.Engine, d *generic.Declaration) error {
	scope := e.module(g.Options.Root, d.Path)
	if d.Around != nil {
		scope = d.Around.ID
		d.Hidden = d.Around.Kind.IsCallable() || d.Around.ID == ""
		d.Test = d.Test || d.Around.Test
	}
	start := d.Code.ByteOffset(d.Extent.Start)
	if !d.Library && start < d.Offset && testOnly.MatchString(d.Code.Masked[start:d.Offset]) {
		d.Test = true
	}
	d.Name = strings.TrimPrefix(d.Given.Name, "r#")
	if d.Given.Kind == aliasKind {
		d.Kind = lang.Type
	}
	switch parts := implName.FindStringSubmatch(strings.Join(strings.Fields(d.Given.Name), " ")); {
	case d.Given.Kind == implKind && parts != nil && !d.Hidden:
		self := lang.ParseName(parts[2]).Last()
		d.ID, d.Aliases = scope+"::"+self, nil
		if parts[1] != "" {
			d.ID, d.Aliases = fmt.Sprintf("%s::<%s as %s>", scope, parts[2], parts[1]), []string{d.ID}
		}
		d.Name, d.Hidden = "", true
	case !plain.MatchString(d.Name) || d.Name == "_":
		if d.Given.Kind == externKind && !d.Hidden {
			d.ID = scope
		}
		d.Name, d.Hidden = "", true
	case !d.Hidden:
		d.ID = scope + "::" + d.Name
		if d.Around != nil && d.Around.Aliases != nil {
			d.Aliases = []string{d.Around.Aliases[0] + "::" + d.Name}
		}
	}
	// A type, a function and a macro may share a name. A module is also known by its file.
	if d.Kind != lang.Package {
		d.Handle = fmt.Sprint(d.Path, d.At)
	}
	return nil
}

var standard = []string{"std", "core", "alloc"}

const workspaceSymbols lsp.Request[symbolQuery, []lsp.SymbolInformation] = "workspace/symbol"

// A symbolQuery has rust-analyzer's extensions, with which it also searches libraries.
type symbolQuery struct {
	Query       string `json:"query"`
	SearchScope string `json:"searchScope"`
	SearchKind  string `json:"searchKind"`
}

// LibrarySymbols also asks the server, and accepts the shorter paths under which a crate exports its items.
func (e *engine) LibrarySymbols(ctx context.Context, name lang.Name, whole bool) ([]lang.Symbol, error) {
	symbols, err := e.Engine.LibrarySymbols(ctx, name, whole)
	if len(symbols) > 0 || err != nil || whole && !slices.Contains(standard, name.Segments[0]) {
		return symbols, err
	}
	// A member is found in the file of its type.
	item := name.Segments[len(name.Segments)-1:]
	if tail := name.Segments[max(len(name.Segments)-2, 0):]; tail[0] != strings.ToLower(tail[0]) {
		item = tail
	}
	query := symbolQuery{Query: item[0], SearchScope: "workspaceAndDependencies", SearchKind: "allSymbols"}
	found, err := workspaceSymbols.Send(ctx, e, query)
	if err != nil {
		return nil, err
	}
	var exported []lang.Symbol
	done := map[string]bool{}
	for _, hit := range found {
		path, _ := text.PathOf(hit.Location.URI)
		path = text.Canonical(path)
		if hit.Name != item[0] || done[path] {
			continue
		}
		done[path] = true
		outline, _, _ := e.Outline(ctx, path) // One that cannot be read declares nothing.
		for _, symbol := range outline {
			if !symbol.Library || lang.ParseName(strings.Join(item, "::")).Fit(symbol) == lang.NoFit {
				continue
			}
			if name.Fit(symbol) != lang.NoFit {
				symbols = append(symbols, symbol)
			} else if couldExport(name.Segments, lang.ParseName(symbol.ID).Segments) {
				symbol.Aliases = append(slices.Clone(symbol.Aliases), name.Written)
				exported = append(exported, symbol)
			}
		}
	}
	if len(symbols) == 0 {
		symbols = exported
	}
	return symbols, ctx.Err()
}

// couldExport reports whether a written path is the declared one with some modules left out.
func couldExport(written, declared []string) bool {
	if written[0] != declared[0] && (written[0] != "std" || !slices.Contains(standard, declared[0])) {
		return false
	}
	written = written[1:]
	for _, segment := range declared[1:] {
		if len(written) > 0 && written[0] == segment {
			written = written[1:]
		}
	}
	return len(written) == 0
}
