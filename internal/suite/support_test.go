package suite

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"sextant/internal/fault"
	"sextant/internal/lang"
)

const supportPage = "../../docs/languages.md"

// A scenario is a question about the project in testdata/<language>/shapes.txt. In each
// language, that has an interface Shape with a method area; Square, which implements it
// and has a field side that grow adds to; measure, which calls area; and report, which calls measure.
type scenario struct {
	column, tool string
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

// grade fails the test unless an answer is right, or says that the language cannot give it.
func (f *fixture) grade(name string, a answer, right func() bool) string {
	f.t.Helper()
	switch {
	case a.Error != nil && a.Error.Code == fault.Unsupported:
		return "no"
	case a.Error != nil || !right():
		f.t.Errorf("%s is wrong: %s", name, a.text)
	}
	return "yes"
}

// The languages page has a row for each language, which -update rewrites.
func TestTheSupportTableSaysWhatEachLanguageAnswers(t *testing.T) {
	inEachLanguage(t, func(t *testing.T, s *subject) {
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
		problems, outline := f.callAs(f.client, "get_problems", nil), f.callAs(f.client, "get_outline", arguments{"path": measure.Path})
		header := []string{"Language", "Problems", "Search and outline"}
		row := []string{
			"`" + s.name + "`",
			f.grade("get_problems", problems, func() bool { return problems.Total == 0 && problems.UpToDate }),
			f.grade(
				"get_outline",
				outline,
				func() bool { return slices.Contains(f.column(outline, "symbols", "symbol"), measure.Symbol) },
			),
		}
		for _, c := range scenarios {
			given := arguments{"symbol": named(c.target).Symbol}
			for key, value := range c.given {
				given[key] = value
			}
			a := f.callAs(f.client, c.tool, given)
			header, row = append(header, c.column), append(row, f.grade(c.column, a, func() bool {
				got := f.column(a, c.list, c.field)
				for _, symbol := range got {
					f.call("find_definition", arguments{"symbol": symbol})
				}
				return slices.EqualFunc(got, c.want, endsIn)
			}))
		}
		lines := strings.Split(f.read(measure.Path), "\n")
		call := regexp.MustCompile(`shape\.[aA]`)
		line := slices.IndexFunc(lines, call.MatchString)
		a := f.callAs(
			f.client,
			"get_completions",
			arguments{"path": measure.Path, "line": line + 1, "column": call.FindStringIndex(lines[line])[1] + 1},
		)
		header, row = append(header, "Completions"), append(row, f.grade("get_completions", a, func() bool {
			return slices.ContainsFunc(
				f.column(a, "completions", "label"),
				func(label string) bool { return strings.HasPrefix(strings.ToLower(label), "area") },
			)
		}))
		f.wantRow(header)
		f.wantRow(row)
	})
}

// usingSupportPage keeps one language's update from undoing another's.
var usingSupportPage sync.Mutex

// wantRow checks the row of the support table that begins with the same cell.
func (f *fixture) wantRow(cells []string) {
	f.t.Helper()
	usingSupportPage.Lock()
	defer usingSupportPage.Unlock()
	page, err := os.ReadFile(supportPage)
	f.check(err)
	want := "| " + strings.Join(cells, " | ") + " |"
	row := regexp.MustCompile(`(?m)^\| ` + regexp.QuoteMeta(cells[0]) + ` \|.*$`).FindString(string(page))
	switch {
	case row == want:
	case *update && row != "":
		f.check(os.WriteFile(supportPage, []byte(strings.Replace(string(page), row, want, 1)), 0o600))
	default:
		f.t.Errorf("%s has\n%s\nwant\n%s", supportPage, row, want)
	}
}
