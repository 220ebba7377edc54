package syntax

import (
	"strings"
	"testing"
)

func TestTheFormOfAName(t *testing.T) {
	for source, want := range map[string]Form{
		"run(1)": Called, "run (1)": Called, "a?.run?.()": Called, "run!(x)": Called, "`${run(`${1}`)}`": Called, "`${f(`x`) + run()}`": Called,
		"new run<>()": Instantiated, "run<Map<K, () => V>>(x)": Instantiated, "run::<T>()": Instantiated, "run[int](x)": Instantiated,
		"map(Task::run)": Selected, "map(run::new)": Selected,
		"map(run)": Mentioned, "run < 3": Mentioned, "run\n(next)": Mentioned, "run::new()": Mentioned, "run /* ( */ ;": Mentioned,
	} {
		if got := TypeScript.Scan(source).FormAt(strings.Index(source, "run")); got != want {
			t.Errorf("%q has form %d, want %d", source, got, want)
		}
	}
}

func TestWhatIsOnlyAnImport(t *testing.T) {
	for grammar, cases := range map[*Grammar]map[string]bool{
		Java: {"import static a.B.run;": true, "importer = run": false},
		C:    {"using a::run;": true, "using a = run": false},
		Rust: {"pub use m::{a, run};": true, "use m::{\n a::{b,\n run}};": true, "use(run)": false},
		Python: {
			"  from m import (\n a,\n run)": true, `__all__ = ["run"]`: true,
			"from m import (a)\nx = run": false, "from m import a\nstart(\n run)": false,
		},
		TypeScript: {
			`import run, {a} from "m"`: true, "import {\n a,\n run } from \"m\"": true, "export { a, run }": true,
			"export default run;": true, "module.exports = { a, run }": true, `const { run, a } = require("m")`: true,
			"import a; start(run)": false, "export const a = run": false, "export default { a() { start(run) } }": false,
			"import(run)": false,
		},
	} {
		for source, want := range cases {
			if got := grammar.Scan(source).IsImportOrExport(strings.Index(source, "run")); got != want {
				t.Errorf("%q imports: %v", source, got)
			}
		}
	}
}

func TestMentionsLeaveOutCommentsAndPlainStrings(t *testing.T) {
	const source = "if (a.if(2x)) /* b() */ f(\"c()\", `${d()}`)"
	var got []string
	for _, mention := range TypeScript.Scan(source).Mentions(0, len(source)) {
		if mention.Keyword {
			mention.Name = "keyword " + mention.Name
		}
		got = append(got, mention.Name)
	}
	if all := strings.Join(got, ", "); all != "keyword if, a, if, f, d" {
		t.Errorf("the mentions are %s", all)
	}
}

func TestAKeywordOfOneLanguageIsANameInAnother(t *testing.T) {
	for _, c := range []struct {
		grammar *Grammar
		source  string
		keyword bool
	}{
		{Python, "select(x)", false}, {Python, "range(x)", false}, {Python, "type(x)", false},
		{TypeScript, "match(x)", false}, {Rust, "match (x) {}", true}, {Go, "range (x)", true},
	} {
		if got := c.grammar.Scan(c.source).Mentions(0, len(c.source))[0]; got.Keyword != c.keyword {
			t.Errorf("in %q, %s has Keyword %v", c.source, got.Name, got.Keyword)
		}
	}
}
