package structure

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"sextant/internal/engines"
	"sextant/internal/fault"
	"sextant/internal/proc"
)

// Node is a node of a syntax tree, from one byte offset up to another.
type Node struct {
	Kind       string
	Start, End int
}

// Nodes returns the nodes of some kinds in a source, in no order. ast-grep has no output for a whole tree, so each kind
// is a rule. It prints the line of each node, so the cost grows with the square of a line's length.
func Nodes(ctx context.Context, manager *engines.Manager, grammar string, kinds []string, source string) ([]Node, error) {
	program, err := manager.Ensure(ctx, Program())
	if err != nil {
		return nil, err
	}
	// A comment in the source could turn rules off.
	dir, err := copySources(grammar, []string{strings.ReplaceAll(source, "ast-grep-ignore", "ast-grep_ignore")})
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir) //nolint:errcheck // The system clears it in the end.
	var rules []byte
	for _, kind := range kinds {
		rules = fmt.Appendf(rules, "---\n{id: %q, language: %s, rule: {kind: %[1]q}}\n", kind, grammar)
	}
	if err := os.WriteFile(filepath.Join(dir, "rules.yml"), rules, 0o600); err != nil {
		return nil, err
	}
	args := []string{"scan", "--rule=rules.yml", "--json=stream", "0.src"}
	output, err := proc.Output(ctx, proc.Spec{Path: program.Path, Args: args, Dir: dir, Env: manager.Environ(ctx)})
	var nodes []Node
	for decoder := json.NewDecoder(bytes.NewReader(output)); err == nil && decoder.More(); {
		var found struct {
			RuleID string
			Range  struct{ ByteOffset struct{ Start, End int } }
		}
		err = decoder.Decode(&found)
		nodes = append(nodes, Node{found.RuleID, found.Range.ByteOffset.Start, found.Range.ByteOffset.End})
	}
	if err != nil && ctx.Err() == nil {
		return nil, fault.New(fault.EngineFailed, "ast-grep could not parse a source as %s: %v", grammar, err).
			WithHint("Run `sextant doctor`.")
	}
	return nodes, err
}
