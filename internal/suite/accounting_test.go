package suite

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"sextant/internal/text"
	"sextant/internal/workspace"
)

// A listedSymbol is a row of search_symbols.
type listedSymbol struct {
	Symbol, Name, Kind, Path, Signature string
	Line                                int
}

// symbols returns the project's declarations in a random order.
func (f *fixture) symbols(random *rand.Rand) []listedSymbol {
	var all []listedSymbol
	for cursor := ""; ; {
		a := f.call("search_symbols", arguments{"query": "*", "maxResults": 2000, "cursor": cursor})
		var page struct{ Symbols []listedSymbol }
		f.check(json.Unmarshal([]byte(a.text), &page))
		all = append(all, page.Symbols...)
		cursor = a.NextCursor
		if cursor == "" {
			break
		}
	}
	// Constructors, operators and modules are not used by their own names.
	all = slices.DeleteFunc(all, func(s listedSymbol) bool {
		return !slices.Equal(text.Words(s.Name), []string{s.Name}) || s.Kind == "package" || s.Kind == "constructor" ||
			s.Name == "constructor" || strings.HasPrefix(s.Name, "__")
	})
	// The rows of a table declare the same names over and over.
	seen := map[[2]string]bool{}
	all = slices.DeleteFunc(all, func(s listedSymbol) bool {
		id := [2]string{s.Path, s.Symbol}
		isRepeated := seen[id]
		seen[id] = true
		return isRepeated
	})
	random.Shuffle(len(all), func(i, j int) { all[i], all[j] = all[j], all[i] })
	return all
}

func (s listedSymbol) target() arguments {
	return arguments{"path": s.Path, "symbol": s.Symbol}
}

// grep returns the places at which `git grep -w` finds a word, as path:line:column.
func (f *fixture) grep(word string) []string {
	var places []string
	for row := range strings.Lines(f.run("git", "grep", "--untracked", "-I", "-z", "-n", "-w", "-F", "-e", word)) {
		fields := strings.SplitN(row, "\x00", 3)
		line := strings.TrimPrefix(fields[2], "\uFEFF")
		isWordRune := func(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) }
		for offset := range line {
			before, _ := utf8.DecodeLastRuneInString(line[:offset])
			rest, found := strings.CutPrefix(line[offset:], word)
			after, _ := utf8.DecodeRuneInString(rest)
			if found && !isWordRune(before) && !isWordRune(after) {
				places = append(places, fmt.Sprint(fields[0], ":", fields[1], ":", 1+utf8.RuneCountInString(line[:offset])))
			}
		}
	}
	return places
}

// checkAccounting fails unless each occurrence that git finds is listed once or counted as unrelated.
// It reports whether the answer was complete.
func (f *fixture) checkAccounting(symbol listedSymbol) (complete bool) {
	f.t.Helper()
	given := symbol.target()
	given["includeDeclaration"] = true
	given["includeMentions"] = true
	given["maxResults"] = 2000
	classes := map[string][]string{}
	var page struct {
		Matches, PossibleUses, Mentions []item
		UnrelatedCount                  int
	}
	for {
		a := f.call("find_references", given)
		page.PossibleUses, page.Mentions = nil, nil
		f.check(json.Unmarshal([]byte(a.text), &page))
		for class, rows := range map[string][]item{"match": page.Matches, "possible": page.PossibleUses, "mention": page.Mentions} {
			for _, row := range rows {
				place := fmt.Sprint(row.Path, ":", row.Line, ":", row.Column)
				classes[place] = append(classes[place], class)
			}
		}
		if len(page.PossibleUses) > 0 && a.Complete {
			f.t.Errorf("%s has possible uses, and is complete", symbol.Symbol)
		}
		complete = a.Complete
		given["cursor"] = a.NextCursor
		if a.NextCursor == "" {
			break
		}
	}
	var unlisted []string
	for _, place := range f.grep(symbol.Name) {
		// A private or quoted name is listed at its mark.
		colon := strings.LastIndexByte(place, ':')
		column, _ := strconv.Atoi(place[colon+1:])
		found := slices.Concat(classes[place], classes[fmt.Sprint(place[:colon+1], column-1)])
		if len(found) == 0 {
			unlisted = append(unlisted, place)
		} else if len(found) > 1 {
			f.t.Errorf("%s at %s is in the classes %v", symbol.Symbol, place, found)
		}
	}
	if len(unlisted) != page.UnrelatedCount {
		f.t.Errorf("%s has %d unrelated occurrences, but these are not listed: %v", symbol.Symbol, page.UnrelatedCount, unlisted)
	}
	return complete
}

// noise are files that hold a name in other ways than code does.
var noise = map[string]string{
	"notes/%d.md":         "Call `NAME`, not NAMEs.\r\n",
	"config/%d.yaml":      "handler: pkg.NAME # NAME\n",
	"views/%d.vm":         "é $NAME ${it.NAME}\n",
	"scripts/%d.rb":       "NAME(1) # NAME\n",
	"components/%d.scala": "val x = y.NAME\n",
	"asm/%d.s":            "CALL ·NAME(SB)\n",
	"ignored/%d.txt":      "NAME\n",
}

func TestEveryOccurrenceIsInExactlyOneClass(t *testing.T) {
	inEachLanguage(t, func(t *testing.T, s *testLanguage) {
		f := s.sample(t, "shop")
		f.write(".gitignore", "ignored/\ntarget/\n")
		f.commit()
		random := seeded(t)
		symbols := f.symbols(random)
		for i, symbol := range symbols[:min(len(symbols), rounds(8))] {
			for _, pattern := range slices.Sorted(maps.Keys(noise)) {
				if random.IntN(2) == 0 {
					f.write(fmt.Sprintf(pattern, i), strings.ReplaceAll(noise[pattern], "NAME", symbol.Name))
				}
			}
			f.checkAccounting(symbol)
		}
	})
}

// onRepository serves the repository that SEXTANT_TRIAL_REPO names, where it is.
func onRepository(t testing.TB) *fixture {
	t.Helper()
	repository := os.Getenv("SEXTANT_TRIAL_REPO")
	if repository == "" {
		t.Skip("SEXTANT_TRIAL_REPO names no repository")
	}
	f := newFixture(t, "unused")
	f.root = text.Canonical(repository)
	f.workspace.Configure(workspace.Config{Projects: []string{f.root}})
	return f
}

func TestEveryOccurrenceInARepositoryIsInExactlyOneClass(t *testing.T) {
	f := onRepository(t)
	symbols := f.symbols(seeded(t))
	symbols = symbols[:min(len(symbols), 100)]
	complete := 0
	for _, symbol := range symbols {
		if f.checkAccounting(symbol) {
			complete++
		}
	}
	t.Logf("RESULT %d of %d searches were complete", complete, len(symbols))
}

// seeded returns the random numbers of the run that SEXTANT_TEST_SEED picks.
func seeded(t *testing.T) *rand.Rand {
	t.Helper()
	seed, _ := strconv.ParseUint(os.Getenv("SEXTANT_TEST_SEED"), 10, 64)
	t.Logf("the seed is %d", seed)
	return rand.New(rand.NewPCG(seed, 1))
}
