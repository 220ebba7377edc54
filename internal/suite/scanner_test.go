package suite

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"sextant/internal/proc"
	"sextant/internal/structure"
	"sextant/internal/syntax"
)

var javaScriptNodes = map[string]syntax.Kind{
	"comment": syntax.Comment, "hash_bang_line": syntax.Comment,
	"string": syntax.String, "template_string": syntax.String, "regex": syntax.String,
}

func withNode(nodes map[string]syntax.Kind, name string, kind syntax.Kind) map[string]syntax.Kind {
	nodes = maps.Clone(nodes)
	nodes[name] = kind
	return nodes
}

// unparsed marks the nodes inside which tree-sitter does not look: the bodies of C's macros.
const unparsed = syntax.Kind(-1)

// treeSitterNodes gives the kinds of node that are no code, for each of ast-grep's languages.
var treeSitterNodes = map[string]struct {
	grammar *syntax.Grammar
	nodes   map[string]syntax.Kind
}{
	"go": {syntax.Go, map[string]syntax.Kind{
		"comment": syntax.Comment, "interpreted_string_literal": syntax.String,
		"raw_string_literal": syntax.String, "rune_literal": syntax.String,
	}},
	"java": {syntax.Java, map[string]syntax.Kind{
		"line_comment": syntax.Comment, "block_comment": syntax.Comment, "string_literal": syntax.String, "character_literal": syntax.String,
	}},
	"python": {syntax.Python, map[string]syntax.Kind{"comment": syntax.Comment, "string": syntax.String}},
	"rust": {syntax.Rust, map[string]syntax.Kind{
		"line_comment": syntax.Comment, "block_comment": syntax.Comment,
		"string_literal": syntax.String, "raw_string_literal": syntax.String, "char_literal": syntax.String,
	}},
	"cpp": {syntax.C, map[string]syntax.Kind{
		"comment": syntax.Comment, "preproc_arg": unparsed,
		"string_literal": syntax.String, "raw_string_literal": syntax.String, "char_literal": syntax.String,
	}},
	"typescript": {syntax.TypeScript, withNode(javaScriptNodes, "template_literal_type", syntax.String)},
	"javascript": {
		syntax.TypeScript,
		withNode(withNode(javaScriptNodes, "jsx_text", syntax.JSXText), "html_character_reference", syntax.JSXText),
	},
	"tsx": {syntax.TypeScript, withNode(withNode(withNode(javaScriptNodes, "jsx_text", syntax.JSXText),
		"html_character_reference", syntax.JSXText), "template_literal_type", syntax.String)},
}

// paint returns the kind of each byte. An outer span wins over those inside it.
func paint(size int, spans []syntax.Span) []syntax.Kind {
	kinds := make([]syntax.Kind, size)
	slices.SortFunc(spans, func(a, b syntax.Span) int { return (a.End - a.Start) - (b.End - b.Start) })
	for _, span := range spans {
		for i := span.Start; i < span.End; i++ {
			kinds[i] = span.Kind
		}
	}
	return kinds
}

// nodesIn returns ast-grep's spans for each file of a language that has any.
func nodesIn(t *testing.T, dir, language string) map[string][]syntax.Span {
	program, err := sharedEngines.Find(t.Context(), structure.Program())
	if err != nil {
		t.Fatal(err)
	}
	nodes := treeSitterNodes[language].nodes
	var rules []string
	for node := range nodes {
		rules = append(rules, fmt.Sprintf("id: %s\nlanguage: %s\nrule: {kind: %[1]s}\n", node, language))
	}
	args := []string{"scan", "--json=stream", "--inline-rules", strings.Join(rules, "---\n"), dir}
	output, err := proc.Output(t.Context(), proc.Spec{Path: program.Path, Args: args, Dir: t.TempDir()})
	if err != nil {
		t.Fatal(err)
	}
	files := map[string][]syntax.Span{}
	for decoder := json.NewDecoder(bytes.NewReader(output)); decoder.More(); {
		var found struct {
			File, RuleID string
			Range        struct{ ByteOffset syntax.Span }
		}
		if err := decoder.Decode(&found); err != nil {
			t.Fatal(err)
		}
		span := found.Range.ByteOffset
		span.Kind = nodes[found.RuleID]
		files[found.File] = append(files[found.File], span)
	}
	return files
}

// It reads Sextant's own sources, or those in SEXTANT_SYNTAX_REPO.
func TestScannerAgreesWithTreeSitter(t *testing.T) {
	skipUnlessFullRun(t)
	t.Parallel()
	dir, err := filepath.Abs(cmp.Or(os.Getenv("SEXTANT_SYNTAX_REPO"), ".."))
	if err != nil {
		t.Fatal(err)
	}
	compared := 0
	for language, entry := range treeSitterNodes {
		files := nodesIn(t, dir, language)
		for path, theirs := range files {
			source, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			scanned := entry.grammar.Scan(string(source))
			if scanned.Err != nil {
				t.Errorf("%s: %v", path, scanned.Err)
			}
			want, got := paint(len(source), theirs), paint(len(source), scanned.Spans)
			for i := range source {
				if got[i] != want[i] && want[i] != unparsed && source[i] > ' ' {
					t.Errorf("%s:%d: %.60q is of kind %d, and not %d", path, 1+bytes.Count(source[:i], []byte("\n")), source[i:], want[i], got[i])
					break
				}
			}
		}
		compared += len(files)
		if len(files) > 0 {
			t.Logf("%s: %d files", language, len(files))
		}
	}
	if compared == 0 {
		t.Error("no file was compared")
	}
}
