package suite

import (
	"go/ast"
	"go/parser"
	gotoken "go/token"
	"io/fs"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// layers is the flow of a call, from the top. A package belongs to the longest entry
// that holds it, and may import only from that entry and from lower lines.
var layers = [][]string{
	{"cmd", "examples"},
	{"app/launch"},
	{"app/cli", "app/ui", "internal/backend/builtin"},
	{"app"},
	{"server", "discovery", "prefs"},
	{"tools"},
	{"internal/run"},
	{"internal/debug"},
	{"internal/code"},
	{"internal/workspace", "internal/bpmn"},
	{"internal/backend", "internal/editor"},
	{"internal/lsp", "internal/debug/adapter", "internal/run/reporter", "internal/refactor", "internal/savedindex"},
	{"internal/lang", "internal/testfiles", "internal/textindex", "internal/structure"},
	{"internal/syntax", "internal/wordindex", "internal/reach"},
	{"internal/edit", "internal/engines", "internal/dap", "internal/watch", "internal/config"},
	{"internal/git"},
	{"internal/proc", "internal/text"},
	{"internal/atomicfile", "internal/fault", "internal/progress", "internal/safe", "internal/sessionbus", "assets"},
}

// confined maps packages to the only ones that may import them.
var confined = map[string][]string{
	"fyne.io":                         {"app/ui"},
	"github.com/modelcontextprotocol": {"server"},
	"github.com/sourcegraph/jsonrpc2": {"internal/lsp"},
	"os/exec":                         {"internal/proc", "internal/engines"}, // The latter only looks programs up.
	"golang.org/x/sync/errgroup":      {"internal/safe"},
	"unicode/utf16":                   {"internal/text"},
	"github.com/google/go-dap":        {"internal/dap", "internal/debug/adapter", "internal/backend"},
	"sextant/internal/dap":            {"internal/debug/adapter", "internal/backend"},
	"sextant/internal/lsp":            {"internal/backend", "internal/editor"},
}

func holds(parent, child string) bool { return strings.HasPrefix(child+"/", parent+"/") }

func layerOf(dir string) (entry string, depth int) {
	for line, entries := range layers {
		for _, candidate := range entries {
			if holds(candidate, dir) && len(candidate) > len(entry) {
				entry, depth = candidate, line
			}
		}
	}
	return entry, depth
}

// violation says which invariant of docs/architecture.md an import breaks, if any.
func violation(dir, imported string) string {
	for guarded, importers := range confined {
		if holds(guarded, imported) && !slices.ContainsFunc(importers, func(importer string) bool { return holds(importer, dir) }) {
			return "only " + strings.Join(importers, " and ") + " may import it"
		}
	}
	target, ours := strings.CutPrefix(imported, "sextant/")
	from, fromDepth := layerOf(dir)
	to, toDepth := layerOf(target)
	switch {
	case !ours:
		return ""
	case from == "" || to == "":
		return "one of them has no place in the layers"
	case from != to && toDepth <= fromDepth:
		return "imports must point down the flow of a call"
	case to == "internal/backend" && !holds(to, dir):
		return "outside internal/backend, no code knows a particular language"
	default:
		return ""
	}
}

// The files are read whatever their build constraints, so every system is covered.
func TestImportsKeepToTheArchitecture(t *testing.T) {
	module, checked := os.DirFS("../.."), 0
	err := fs.WalkDir(module, ".", func(file string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if entry.IsDir() && (entry.Name() == "testdata" || file != "." && strings.HasPrefix(entry.Name(), ".")) {
			return fs.SkipDir
		}
		if path.Ext(file) != ".go" || strings.HasSuffix(file, "_test.go") {
			return nil
		}
		tree, err := parser.ParseFile(gotoken.NewFileSet(), path.Join("../..", file), nil, parser.SkipObjectResolution)
		if err != nil {
			return err
		}
		for _, spec := range tree.Imports {
			imported, _ := strconv.Unquote(spec.Path.Value) // It has parsed.
			if reason := violation(path.Dir(file), imported); reason != "" {
				t.Errorf("%s imports %s: %s", file, imported, reason)
			}
			checked++
		}
		for node := range ast.Preorder(tree) {
			if _, starts := node.(*ast.GoStmt); starts && !holds("internal/safe", file) {
				t.Errorf("%s has a go statement: only internal/safe starts goroutines", file)
			}
		}
		return nil
	})
	if err != nil || checked == 0 {
		t.Errorf("checked %d imports: %v", checked, err)
	}
	for dir, imported := range map[string]string{
		"internal/code": "sextant/prefs", "tools": "sextant/internal/lsp", "internal/workspace": "sextant/internal/backend/golang",
		"app": "fyne.io/fyne/v2", "server": "sextant/internal/backend/builtin", "internal/new": "sextant/internal/text",
		"internal/lang": "sextant/internal/lsp",
	} {
		if violation(dir, imported) == "" {
			t.Errorf("%s would be allowed to import %s", dir, imported)
		}
	}
}
