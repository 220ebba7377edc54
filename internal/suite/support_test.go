package suite

import (
	"encoding/json"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"sextant/internal/lang"
)

// A scenario is a question about the project in testdata/<language>/shapes.txt. In each
// language, that has an interface Shape with a method area; Square, which implements it
// and has a field side that grow adds to; measure, which calls area; and report, which calls measure.
type scenario struct {
	name, tool string
	// target is the end of the name that is asked about, in lower case.
	target string
	given  arguments
	// want is the field of each item of the list, as the ends of names in lower case.
	list, field string
	want        []string
}

var scenarios = []scenario{
	{"Definition", "find_definition", "square.area", nil, "definitions", "symbol", []string{"square.area"}},
	{"Source", "get_source", "measure", nil, "elements", "element", []string{"measure"}},
	{"References", "find_references", "measure", nil, "matches", "enclosingElement", []string{"report"}},
	{
		"Writes",
		"find_references",
		"square.side",
		arguments{"accessKind": "write"},
		"matches",
		"enclosingElement",
		[]string{"square.grow"},
	},
	{"Subtypes", "get_type_hierarchy", "shape", arguments{"direction": "subtypes"}, "subtypes", "symbol", []string{"square"}},
	{
		"Supertypes",
		"get_type_hierarchy",
		"square",
		arguments{"direction": "supertypes", "paths": "**/*hape*"},
		"supertypes",
		"symbol",
		[]string{"shape"},
	},
	{"Implementations", "find_implementations", "shape.area", nil, "symbols", "symbol", []string{"square.area"}},
	{"Overridden", "find_implementations", "square.area", arguments{"direction": "up"}, "symbols", "symbol", []string{"shape.area"}},
	{"Callers", "get_call_hierarchy", "shape.area", nil, "calls", "symbol", []string{"measure", "report"}},
	{
		"Callees",
		"get_call_hierarchy",
		"report",
		arguments{"direction": "callees"},
		"calls",
		"symbol",
		[]string{"measure", "shape.area"},
	},
}

func endsIn(symbol, tail string) bool {
	return strings.HasSuffix("."+strings.ToLower(strings.Join(lang.ParseName(symbol).Segments, ".")), "."+tail)
}

// column returns one field of each item of a list in an answer.
func (f *fixture) column(a answer, list, field string) (values []string) {
	var fields map[string]json.RawMessage
	var items []map[string]any
	f.check(json.Unmarshal([]byte(a.text), &fields))
	f.check(json.Unmarshal(fields[list], &items))
	for _, entry := range items {
		value, _ := entry[field].(string)
		values = append(values, value)
	}
	return values
}

// wantRight fails the test unless the answer is a result, and the right one.
func (f *fixture) wantRight(name string, a answer, right func() bool) {
	f.t.Helper()
	if a.Error != nil || !right() {
		f.t.Errorf("%s is wrong: %s", name, a.text)
	}
}

// docs/languages.md promises these answers in every built-in language.
func TestEachLanguageAnswersEveryKindOfQuestion(t *testing.T) {
	inEachLanguage(t, func(t *testing.T, s *testLanguage) {
		f := newFixture(t, "shapes")
		archive, err := txtar.ParseFile(filepath.Join("testdata", s.name, "shapes.txt"))
		f.check(err)
		f.extract(archive)
		all := f.call("search_symbols", arguments{"query": "*"}).Symbols
		named := func(tail string) item {
			at := slices.IndexFunc(all, func(found item) bool { return endsIn(found.Symbol, tail) })
			if at < 0 {
				t.Fatalf("no symbol ends in %s: %v", tail, all)
			}
			return all[at]
		}
		measure := named("measure")

		problems := f.callAs(f.client, "get_problems", nil)
		f.wantRight("get_problems", problems, func() bool { return problems.Total == 0 && problems.UpToDate })

		outline := f.callAs(f.client, "get_outline", arguments{"path": measure.Path})
		f.wantRight("get_outline", outline, func() bool {
			return slices.Contains(f.column(outline, "symbols", "symbol"), measure.Symbol)
		})

		for _, c := range scenarios {
			given := arguments{"symbol": named(c.target).Symbol}
			maps.Copy(given, c.given)
			a := f.callAs(f.client, c.tool, given)
			f.wantRight(c.name, a, func() bool {
				got := f.column(a, c.list, c.field)
				for _, symbol := range got {
					f.call("find_definition", arguments{"symbol": symbol})
				}
				return slices.EqualFunc(got, c.want, endsIn)
			})
		}

		lines := strings.Split(f.read(measure.Path), "\n")
		call := regexp.MustCompile(`shape\.[aA]`)
		line := slices.IndexFunc(lines, call.MatchString)
		column := call.FindStringIndex(lines[line])[1]
		a := f.callAs(f.client, "get_completions", arguments{"path": measure.Path, "line": line + 1, "column": column + 1})
		f.wantRight("get_completions", a, func() bool {
			isArea := func(label string) bool { return strings.HasPrefix(strings.ToLower(label), "area") }
			return slices.ContainsFunc(f.column(a, "completions", "label"), isArea)
		})
	})
}
