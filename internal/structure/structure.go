// Package structure searches and rewrites code by its syntax, through ast-grep.
package structure

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"sextant/internal/engines"
	"sextant/internal/fault"
	"sextant/internal/proc"
)

// Query is a pattern in one grammar.
type Query struct {
	Grammar, Pattern string
	// Kind, if set, selects the node of Pattern that is to match.
	Kind string
	// Replacement is nil for a search.
	Replacement *string
}

// Match is a piece of one of the sources, from one byte offset up to another.
type Match struct {
	Source      int
	Start, End  int
	Replacement string
}

// copySources writes sources to a new folder as 0.src, 1.src and so on. ast-grep reads only UTF-8, and takes settings
// and ignore files from around its input.
func copySources(grammar string, sources []string) (string, error) {
	dir, err := os.MkdirTemp("", "sextant-structure-")
	if err != nil {
		return "", err
	}
	// The search for settings ends here.
	settings := fmt.Appendf(nil, "ruleDirs: []\nlanguageGlobs:\n  %s: ['*.src']\n", grammar)
	err = os.WriteFile(filepath.Join(dir, "sgconfig.yml"), settings, 0o600)
	for i := 0; i < len(sources) && err == nil; i++ {
		err = os.WriteFile(filepath.Join(dir, strconv.Itoa(i)+".src"), []byte(sources[i]), 0o600)
	}
	if err != nil {
		return "", errors.Join(err, os.RemoveAll(dir))
	}
	return dir, nil
}

// Find returns the matches in order, an outer one before those inside it.
func Find(ctx context.Context, manager *engines.Manager, query Query, sources []string) ([]Match, error) {
	program, err := manager.Ensure(ctx, Program())
	if err != nil {
		return nil, err
	}
	dir, err := copySources(query.Grammar, sources)
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir) //nolint:errcheck // The system clears it in the end.
	args := []string{
		"run",
		"--lang=" + query.Grammar,
		"--pattern=" + query.Pattern,
		"--json=stream",
		"--no-ignore=parent",
		"--no-ignore=global",
		"--no-ignore=vcs",
	}
	if query.Kind != "" {
		args = append(args, "--selector="+query.Kind)
	}
	if query.Replacement != nil {
		args = append(args, "--rewrite="+*query.Replacement)
	}
	output, err := proc.Output(ctx, proc.Spec{Path: program.Path, Args: args, Dir: dir, Env: manager.Environ(ctx)})
	// It exits with 1 when nothing matches.
	if exit, failed := errors.AsType[*proc.ExitError](err); failed && (exit.Code != 1 || exit.Tail != "") {
		return nil, fault.New(fault.InvalidArgument, "ast-grep cannot use the pattern as %s: %s",
			query.Grammar, strings.TrimLeft(exit.Tail[strings.LastIndexByte(exit.Tail, '\n')+1:], "╰▻ ")).
			WithHint("A pattern is one whole expression, statement or declaration, with $NAME for a node and $$$NAME for several.")
	} else if err != nil && !failed {
		return nil, err
	}
	return decode(output)
}

func decode(output []byte) ([]Match, error) {
	type offsets struct{ Start, End int }
	var matches []Match
	for decoder := json.NewDecoder(bytes.NewReader(output)); decoder.More(); {
		var found struct {
			File, Replacement  string
			Range              struct{ ByteOffset offsets }
			ReplacementOffsets *offsets
		}
		if err := decoder.Decode(&found); err != nil {
			return nil, fault.New(fault.EngineFailed, "ast-grep returned unreadable output: %v", err).WithHint("Run `sextant doctor`.")
		}
		if found.ReplacementOffsets != nil {
			found.Range.ByteOffset = *found.ReplacementOffsets
		}
		index, _ := strconv.Atoi(strings.TrimSuffix(filepath.Base(found.File), ".src")) // We named it.
		matches = append(matches, Match{index, found.Range.ByteOffset.Start, found.Range.ByteOffset.End, found.Replacement})
	}
	slices.SortFunc(matches, func(a, b Match) int {
		return slices.Compare([]int{a.Source, a.Start, b.End}, []int{b.Source, b.Start, a.End})
	})
	return matches, nil
}

var (
	variable = regexp.MustCompile(`\$+[A-Z_][A-Z0-9_]*|\$\$\$`)
	word     = regexp.MustCompile(`[A-Za-z_]\w*`)
)

// Words returns what a source must hold to match a pattern.
func Words(pattern string) []string {
	return word.FindAllString(variable.ReplaceAllString(pattern, " "), -1)
}

// Unbound returns a variable of a replacement that its pattern lacks, or "". ast-grep would write nothing for it.
func Unbound(pattern, replacement string) string {
	bound := variable.FindAllString(pattern, -1)
	for _, used := range variable.FindAllString(replacement, -1) {
		if name := strings.TrimLeft(used, "$"); !slices.Contains(bound, used) || name == "" || name[0] == '_' {
			return used
		}
	}
	return ""
}
