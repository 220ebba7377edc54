package suite

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"sextant/internal/fault"
	"sextant/internal/syntax"
	"sextant/internal/text"
)

// A restructuring makes the arguments of one kind of edit at a symbol, or nil if it does not fit.
type restructuring struct {
	name, tool string
	arguments  func(r trial, random *rand.Rand, symbol listedSymbol, all []listedSymbol) arguments
}

var restructurings = []restructuring{
	{"move_symbol", "move_symbol", randomMove},
	{"inline a function", "inline", func(_ trial, _ *rand.Rand, symbol listedSymbol, _ []listedSymbol) arguments {
		return targetIf(symbol, "function", "method")
	}},
	{"inline one call", "inline", randomCall},
	{"inline a constant", "inline", func(r trial, _ *rand.Rand, symbol listedSymbol, _ []listedSymbol) arguments {
		if header, _, _ := strings.Cut(r.from(symbol), "\n"); strings.Contains(header, "static final ") {
			return targetIf(symbol, "constant", "field")
		}
		return targetIf(symbol, "constant", "variable")
	}},
	{"inline a local", "inline", randomLocal},
	{"change_signature", "change_signature", randomSignature},
}

func targetIf(symbol listedSymbol, kinds ...string) arguments {
	if !slices.Contains(kinds, symbol.Kind) {
		return nil
	}
	return symbol.target()
}

// randomMove picks a new file beside the symbol's, one in a new folder, or another source nearby.
func randomMove(r trial, random *rand.Rand, symbol listedSymbol, all []listedSymbol) arguments {
	extension := path.Ext(symbol.Path)
	isMember := symbol.Kind == "method" || symbol.Kind == "field"
	header, _, _ := strings.Cut(r.from(symbol), "\n")
	if isMember && (extension != ".java" || !strings.Contains(header, "static ")) {
		return nil
	}
	name := "moved"
	if extension == ".java" {
		name = "Moved"
		if !isMember && symbol.Kind != "constant" {
			name = symbol.Name
		}
	}
	if strings.HasSuffix(symbol.Path, "_test.go") {
		name += "_test"
	}
	dir := path.Dir(symbol.Path)
	given := symbol.target()
	given["destination"] = path.Join(dir, name+extension)
	switch other := all[random.IntN(len(all))].Path; random.IntN(4) {
	case 0:
		given["destination"] = path.Join(dir, "apart", name+extension)
	case 1, 2:
		if other != symbol.Path && path.Ext(other) == extension && path.Dir(other) == dir {
			given["destination"] = other
		}
	}
	return given
}

func randomCall(r trial, random *rand.Rand, symbol listedSymbol, _ []listedSymbol) arguments {
	if targetIf(symbol, "function", "method") == nil {
		return nil
	}
	var found struct {
		Matches []struct {
			Path, Text   string
			Line, Column int
		}
	}
	r.check(json.Unmarshal([]byte(r.callAs(r.client, "find_references", symbol.target()).text), &found))
	if len(found.Matches) == 0 {
		return nil
	}
	use := found.Matches[random.IntN(len(found.Matches))]
	if !strings.Contains(use.Text, symbol.Name+"(") {
		return nil
	}
	return arguments{"path": use.Path, "line": use.Line, "column": use.Column, "onlyHere": true}
}

var localDeclaration = regexp.MustCompile(`^\s+(?:final )?(?:[\w<>\[\]]+ )?(\w+) :?= `)

// randomLocal picks an assignment in the first lines of a function.
func randomLocal(r trial, random *rand.Rand, symbol listedSymbol, _ []listedSymbol) arguments {
	const lines = 25
	document := text.NewDocument(r.read(symbol.Path))
	for _, offset := range random.Perm(lines) {
		found := localDeclaration.FindStringSubmatch(document.Line(symbol.Line + offset))
		if found != nil && targetIf(symbol, "function", "method") != nil {
			return arguments{"path": symbol.Path, "line": symbol.Line + offset, "symbol": found[1]}
		}
	}
	return nil
}

var (
	newParameters = map[string]string{".go": "extra int = 0", ".java": "int extra = 0", ".py": "extra: int = 0", ".ts": "extra: number = 0"}
	constructors  = map[string]string{".py": "#__init__", ".ts": ".constructor"}
)

// from returns a symbol's file from its line on.
func (r trial) from(symbol listedSymbol) string {
	document := text.NewDocument(r.read(symbol.Path))
	return document.Lines(symbol.Line, document.LineCount())
}

// randomSignature swaps, renames, removes or adds a parameter.
func randomSignature(r trial, random *rand.Rand, symbol listedSymbol, _ []listedSymbol) arguments {
	extension := path.Ext(symbol.Path)
	given := targetIf(symbol, "function", "method")
	name := symbol.Name
	if constructor := constructors[extension]; symbol.Kind == "class" && constructor != "" {
		given = arguments{"path": symbol.Path, "symbol": symbol.Symbol + constructor}
		name = constructor[1:]
	}
	_, list, found := strings.Cut(r.from(symbol), name+"(")
	end := syntax.Until(list, 0, "")
	if given == nil || !found || end == len(list) || newParameters[extension] == "" {
		return nil
	}
	names := []string{}
	for list = list[:end] + ","; strings.TrimSpace(list) != ""; {
		comma := max(syntax.IndexOutside(list, ","), 0)
		item, words := strings.TrimSpace(list[:comma]), text.Words(list[:comma])
		list = list[comma+1:]
		switch {
		case item == "*" || item == "/":
			names = append(names, item)
		case len(words) == 0 || words[0] == "self" || words[0] == "cls":
		case extension == ".java":
			names = append(names, words[len(words)-1])
		default:
			names = append(names, words[0])
		}
	}
	switch choice, at := random.IntN(5), random.IntN(max(len(names), 1)); {
	case choice <= 1 && len(names) > 1:
		other := (at + 1) % len(names)
		names[at], names[other] = names[other], names[at]
	case choice == 2 && len(names) > 0:
		names[at] += " -> " + names[at] + "Zz"
	case choice == 3 && len(names) > 0:
		names = slices.Delete(names, at, at+1)
	default:
		names = slices.Insert(names, at, newParameters[extension])
	}
	given["parameters"] = names
	return given
}

// A tally counts the outcomes of one kind of edit. Those that broke the checks count as applied too.
type tally struct{ applied, refused, unsupported, broke int }

// try makes an edit without force, runs the checks and undoes it.
func (r trial) try(tool string, given arguments, counts *tally) {
	a := r.callAs(r.client, tool, given)
	switch {
	case a.Error == nil && !a.Changed:
	case a.Error == nil:
		counts.applied++
		ok, output := r.passes()
		if !ok {
			counts.broke++
			r.t.Errorf("%s %v broke the checks:\n%s\n%s", tool, given, tail(output), a.text)
		}
		r.t.Logf("%s %v: applied", tool, given)
		r.call("undo", arguments{"undoId": a.UndoID})
	case a.Error.Code == fault.Conflict:
		counts.refused++
		r.t.Logf("%s %v: refused: %s %s", tool, given, a.Error.Message, text.Cut(fmt.Sprint(a.Error.Problems), 400))
	case fault.Is(a.Error, fault.Unsupported, fault.InvalidArgument, fault.Ambiguous, fault.NotFound, fault.OutsideProject):
		counts.unsupported++
		r.t.Logf("%s %v: unsupported: %s", tool, given, a.Error.Message)
	default:
		r.t.Errorf("%s %v failed: %s", tool, given, a.text)
	}
}

// TestTrialOfRestructuring is a part of `make trial`. The kinds take turns, until each has had its share of the edits
// or has been refused too often.
func TestTrialOfRestructuring(t *testing.T) {
	r := newTrial(t, "SEXTANT_TRIAL_CHECK", defaultChecks)
	count, err := strconv.Atoi(cmp.Or(os.Getenv("SEXTANT_TRIAL_EDITS"), "60"))
	r.check(err)
	random := seeded(t)
	symbols := r.symbols(random)
	byExtension := map[string]int{}
	for _, symbol := range symbols {
		byExtension[path.Ext(symbol.Path)]++
	}
	// A test that is moved or inlined away breaks nothing, and neither does a stray script in another language.
	symbols = slices.DeleteFunc(symbols, func(symbol listedSymbol) bool {
		return strings.HasPrefix(strings.ToLower(symbol.Name), "test") || byExtension[path.Ext(symbol.Path)]*10 < len(symbols)
	})
	tallies := make([]tally, len(restructurings))
	for _, symbol := range symbols {
		for i, kind := range restructurings {
			if n := tallies[i]; n.applied*len(restructurings) >= count || n.refused+n.unsupported >= 3*count {
				continue
			}
			if given := kind.arguments(r, random, symbol, symbols); given != nil {
				r.try(kind.tool, given, &tallies[i])
			}
		}
		if changes := r.changes(); changes != "" {
			t.Fatalf("the undo left changes:\n%s", changes)
		}
	}
	for i, kind := range restructurings {
		n := tallies[i]
		t.Logf("RESULT %-17s %3d applied, %3d refused, %3d unsupported, %d broke", kind.name, n.applied, n.refused, n.unsupported, n.broke)
	}
}
