//go:build peers

package bench

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"sextant/internal/lsp"
)

// TestEditToResultAgainstMaven adds a field to the class SYMBOL before each run of the class SYMBOLTests.
// Maven leaves out its style checks.
func TestEditToResultAgainstMaven(t *testing.T) {
	class := os.Getenv("SEXTANT_BENCH_SYMBOL")
	if class == "" {
		t.Skip("it needs SYMBOL")
	}
	a := newArena(t, repositoryWith(t, "pom.xml"))
	a.keepMavenDownloads()
	settings := fmt.Sprintf(`{"callTimeoutSeconds": 900, "projects": [%q], "toolsets": ["all"]}`, a.root)
	call := a.serve(nil, program, "stdio", "--home", filepath.Dir(a.write(filepath.Join(t.TempDir(), "settings.json"), settings)))
	var found struct{ Definitions []struct{ Path string } }
	if definition := call("find_definition", lsp.Object{"symbol": class}); json.Unmarshal([]byte(definition), &found) != nil ||
		found.Definitions == nil {
		t.Fatalf("%s has no definition: %s", class, definition)
	}
	edit := func() {
		path := a.path(found.Definitions[0].Path)
		source := string(must(os.ReadFile(path)))
		a.write(path, fmt.Sprintf("%sint added%d;\n}\n", source[:strings.LastIndexByte(source, '}')], len(source)))
	}
	sextant := func() {
		answer := call("run_tests", lsp.Object{"tests": class + "Tests"})
		var result struct{ Status string }
		if json.Unmarshal([]byte(answer), &result) != nil || result.Status != "passed" {
			t.Fatalf("the run gives %s", answer)
		}
	}
	maven := func(flags ...string) {
		flags = append(flags, "-B", "-q", "test", "-Dtest="+class+"Tests", "-Dcheckstyle.skip", "-Dspring-javaformat.skip")
		if output, err := a.command("mvn", flags...).CombinedOutput(); err != nil {
			t.Fatalf("Maven fails: %v\n%s", err, output)
		}
	}
	maven()
	sextant()
	var ours, theirs series
	for range rounds() {
		edit()
		ours.measure(sextant)
		edit()
		theirs.measure(func() { maven("-o") })
	}
	printRatio("edit to result, against Maven", &ours, &theirs)
}
