package syntax

import (
	"slices"
	"strings"
	"testing"
)

// In each source, every word "code" is code, and so on for "comment", "string" and "text".
var scans = map[*Grammar][]string{
	TypeScript: {
		"<a>https://text.io {code.name}</a>",
		"<p>text in src/*.ts</p>; code()",
		"<p>Accepts image/* text</p>\ncode() /* comment */",
		"<p>Don't pay {code} if it's text</p>",
		"(s) => /string\\/*$/.test(code)",
		"x = /[/*]string/g; code",
		"`string ${code(`http://string/${code}`)} string` + code",
		"`${ {a: code}.a /* comment } */ }string`",
		"<A b='string' /* comment */ c={<i>text</i>} {...code}><>text{/* comment */}</></A>",
		"<List<Row> of={code} />",
		"const f = <T>(code: T) => 'string'; const n = <number>code; // comment",
		"const f = <T,>(code: T) => { return code < 1 && code > 2 }",
		"code++ / 2 / code; code! / 2 / code; a.return / code / 2; f(x) / code / 2",
		"if (x) /string/.test(code)",
		"return of / code; // comment",
		"for (const x of /string/.exec(code)) {}",
		"x = 1. / code / 2; a.#in / code / 2",
		"x as List<number> / code; // comment",
		"x = /string/// comment",
		"for await (const a of b) /string'/.test(code)",
		"f()\n!/string'/.test(code)",
		"function f() {}\n/string/.test(code)",
		"#!/usr/bin/env comment\ncode",
		"'string\\\r\nstring' + code",
	},
	Python: {
		`f"{d["#"]} {code}"`,
		`f"string {{string}} {code!r:>{code}string} {code['string']}" # comment`,
		`rb'string\'' + code`,
		`f"\N{DIGIT ONE} \{code} string"`,
		"'''string ' \" '' \n''' + code",
		`"{string}" + code`,
	},
	Rust: {
		"/* a /* b /* c */ comment */ comment */ code",
		`r####"string "### string"####; code`,
		`fn f<'a>(code: &'a str) { ['"', '\'', b'(', 'é', '\u{1F600}']; 'x: loop { code } }`,
		"\"string\nstring\" r#code",
	},
	C: {
		`R"--(string " /* string)--" code`,
		"1'000 + code + 'x' + u8'\"' + code",
		"// comment \\\ncomment\ncode",
		"#error don't\ncode",
		"#include <a//b.h>\n#define OPEN { /* comment */ \\\n code(\n",
		"#if A\nvoid f(int a) {\n#else\nvoid f() {\n#endif\ncode }",
	},
	Java:            {"\"\"\"\nstring \\\"\"\" string\"\"\" + '\"' + code // comment"},
	Go:              {"`string\\` + code + '`' /* comment */"},
	PHP:             {"#[code]\n\"string {$a->code()}\" # comment"},
	Approximate(""): {`"string ${code("string")}" + '(' + code`},
}

func TestEachWordIsOfItsKind(t *testing.T) {
	for grammar, sources := range scans {
		for _, source := range sources {
			file := grammar.Scan(source)
			if file.Err != nil {
				t.Errorf("%q: %v", source, file.Err)
			}
			for word, want := range map[string]Kind{"code": Code, "comment": Comment, "string": String, "text": JSXText} {
				for offset := range len(source) {
					if strings.HasPrefix(source[offset:], word) && file.KindAt(offset) != want {
						t.Errorf("%q is masked as %q", source, file.MaskedLiterals)
					}
				}
			}
		}
	}
}

func TestWhatIsNotClosedIsReportedAndHidesNoCode(t *testing.T) {
	for source, want := range map[string]UnclosedError{
		"\n/* code":     {"comment", 2},
		"'a\ncode":      {"string", 1},
		"\n\n`${ code":  {"string", 3},
		"f(\n[code\n)":  {"bracket", 3},
		"{\ncode(\n)\n": {"bracket", 1},
	} {
		file := TypeScript.Scan(source)
		if file.Err == nil || *file.Err != want || file.KindAt(strings.Index(source, "code")) != Code {
			t.Errorf("%q gave %v, and is masked as %q", source, file.Err, file.MaskedLiterals)
		}
	}
}

func TestAngleBracketsCountOnlyInTypes(t *testing.T) {
	for header, want := range map[string]string{
		"<const N: bool = {1 > 0}>: Send {": "<const N: bool = {1 > 0}>: Send ",
		"<F: Fn() -> u8> {":                 "<F: Fn() -> u8> ",
		"(a = b < c) {":                     "(a = b < c) ",
		"c <-chan int {":                    "c <-chan int ",
	} {
		if at := IndexOutside(header, "{"); at < 0 || header[:at] != want {
			t.Errorf("the body of %q begins at %d", header, at)
		}
	}
}

func TestAStarDereferencesOnlyWhereThereArePointers(t *testing.T) {
	const source = "*a.out = 5"
	if !Rust.Scan(source).Dereferences(3) || !C.Scan(source).Dereferences(3) || Python.Scan(source).Dereferences(3) {
		t.Error("that is not so in Rust, C or Python")
	}
}

func FuzzScan(f *testing.F) {
	for _, sources := range scans {
		for _, source := range sources {
			f.Add(source)
		}
	}
	f.Add(strings.Repeat("<a>{`${", 2000))
	f.Fuzz(func(t *testing.T, source string) {
		for grammar := range scans {
			file := grammar.Scan(source)
			if len(file.Masked) != len(source) || len(file.MaskedLiterals) != len(source) {
				t.Fatalf("the masks are %q and %q", file.Masked, file.MaskedLiterals)
			}
			for _, spans := range [][]Span{file.Spans, file.literalSpans} {
				end := 0
				for _, span := range spans {
					if span.Start < end || span.End <= span.Start || span.End > len(source) {
						t.Fatalf("the spans are %v", spans)
					}
					end = span.End
				}
			}
			for _, leaf := range file.literalSpans {
				if !slices.ContainsFunc(file.Spans, func(span Span) bool { return span.Start <= leaf.Start && leaf.End <= span.End }) {
					t.Fatalf("%v is in none of %v", leaf, file.Spans)
				}
			}
			for _, mention := range file.Mentions(0, min(len(source), 200)) {
				file.IsImportOrExport(mention.Offset)
				file.Body(mention.Offset, len(source))
			}
		}
	})
}

func TestOnlyASingleBlockIsABody(t *testing.T) {
	for source, want := range map[string]string{
		"f() : a{1}, b(2) { x; }":                                     " x; ",
		"f() {\n#ifdef A\n if (a) {\n#else\n if (b) {\n#endif\n }\n}": "",
		"f() try { x; } catch (...) { y; }":                           "",
	} {
		body, found := C.Scan(source).Body(0, len(source))
		if found != (want != "") || source[body.Start:body.End] != want {
			t.Errorf("the body of %q is %q", source, source[body.Start:body.End])
		}
	}
}
