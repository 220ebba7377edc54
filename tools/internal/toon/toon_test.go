package toon

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"
)

func TestTheFixturesOfTheSpecification(t *testing.T) {
	data := os.Getenv("SEXTANT_TESTDATA")
	if data == "" {
		t.Skip("SEXTANT_TESTDATA is not set; its folder toon must hold the encoder fixtures of toon-format/spec")
	}
	files, err := filepath.Glob(filepath.Join(data, "toon", "*.json"))
	if len(files) == 0 {
		t.Fatalf("%s has no fixtures: %v", data, err)
	}
	for _, file := range files {
		var fixture struct {
			Tests []struct {
				Name, Expected string
				Input          json.RawMessage
				Options        Options
			}
		}
		content, err := os.ReadFile(file)
		if err == nil {
			err = json.Unmarshal(content, &fixture)
		}
		if err != nil || len(fixture.Tests) == 0 {
			t.Fatalf("%s has no cases: %v", file, err)
		}
		for _, c := range fixture.Tests {
			if got, err := Encode(c.Input, c.Options); got != c.Expected || err != nil {
				t.Errorf("%s, %s: %v\ngot:\n%s\nwant:\n%s", filepath.Base(file), c.Name, err, got, c.Expected)
			}
		}
	}
}

func TestSourceTextAndLargeNumbersSurvive(t *testing.T) {
	got, err := Encode(
		[]byte(`{"id":9007199254740993,"rows":[{"line":1,"text":"f(a, \"b\")"},{"line":2,"text":"x\u00a0"}]}`), Options{},
	)
	want := "id: 9007199254740993\nrows[2]{line,text}:\n  1,\"f(a, \\\"b\\\")\"\n  2,\"x\u00a0\""
	if got != want || err != nil {
		t.Errorf("got %q, %v", got, err)
	}
	if got, err := Encode([]byte(`{"rows":[1,`), Options{}); err == nil {
		t.Errorf("broken JSON gave %q", got)
	}
}
