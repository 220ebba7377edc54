//go:build peers

package bench

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"sextant/internal/lsp"
	"sextant/internal/text"
)

// TestBytesAgainstGrep compares the references of random symbols, in any language, with what grep -n prints for the same lines.
func TestBytesAgainstGrep(t *testing.T) {
	const wanted = 60
	a := newArena(t, os.Getenv("SEXTANT_BENCH_REPO"))
	var asked []lsp.Object
	var totals []int
	var grep, inJSON, inText, shorter int
	var grepSizes []int
	a.apart("json", func(a *arena) {
		call := a.serve(nil, program, "stdio", "--home", a.sextantHome())
		for _, symbol := range randomSymbols(call) {
			question := lsp.Object{"symbol": symbol, "maxResults": 2000}
			answer := call("find_references", question)
			if size, total := a.grepBytes(answer); size > 0 {
				asked = append(asked, question)
				totals = append(totals, total)
				grepSizes = append(grepSizes, size)
				grep += size
				inJSON += len(answer)
			}
			if len(asked) == wanted {
				break
			}
		}
	})
	a.apart("text", func(a *arena) {
		call := a.serve(nil, program, "stdio", "--home", a.sextantHome(), "--format", "text")
		for i, question := range asked {
			answer := call("find_references", question)
			if !strings.Contains(answer, fmt.Sprintf("total=%d ", totals[i])) {
				a.Errorf("%v gives %.200q, and %d matches in JSON", question, answer, totals[i])
			}
			inText += len(answer)
			if len(answer) <= grepSizes[i] {
				shorter++
			}
		}
	})
	if len(asked) == 0 {
		t.Fatal("no symbol has a reference")
	}
	fmt.Printf("%d symbols: grep -n %d bytes, JSON %.2f times that, text %.2f. Text is no longer than grep for %d of them.\n",
		len(asked), grep, float64(inJSON)/float64(grep), float64(inText)/float64(grep), shorter)
}

// randomSymbols shuffles the names of what production code declares, in the same way each time.
func randomSymbols(call caller) (names []string) {
	var page struct {
		Symbols    []struct{ Symbol string }
		NextCursor string
	}
	for first := true; first || page.NextCursor != ""; first = false {
		question := lsp.Object{"query": "*", "scope": "production", "maxResults": 2000, "cursor": page.NextCursor}
		page.NextCursor = ""
		must(0, json.Unmarshal([]byte(call("search_symbols", question)), &page))
		for _, row := range page.Symbols {
			names = append(names, row.Symbol)
		}
	}
	rand.New(rand.NewPCG(1, 1)).Shuffle(len(names), func(i, j int) { names[i], names[j] = names[j], names[i] })
	return names
}

// grepBytes returns the size of path:line:text for each line that an answer shows, and the number of its matches.
func (a *arena) grepBytes(answer string) (size, total int) {
	type place struct {
		Path string
		Line int
	}
	var found struct {
		Matches, PossibleUses []place
		Total                 int
	}
	must(0, json.Unmarshal([]byte(answer), &found))
	seen := map[place]bool{}
	for _, match := range slices.Concat(found.Matches, found.PossibleUses) {
		if !seen[match] {
			seen[match] = true
			line := must(text.ReadFile(a.path(match.Path), "")).Line(match.Line)
			size += len(fmt.Sprintf("%s:%d:%s\n", match.Path, match.Line, line))
		}
	}
	return size, found.Total
}
