//go:build linux

package e2e

import (
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// The other eight tools of the profile are tested in the suite's script java/eclipse.
func TestTheEclipseProfileHasItsNineToolsAndTheEditor(t *testing.T) {
	t.Parallel()
	d := &desk{machine: newMachine(t, nogui), t: t}
	project := filepath.Dir(
		d.write(
			"shop/pom.xml",
			"<project><artifactId>shop</artifactId><modules><module>a</module><module>b</module></modules></project>",
		),
	)
	d.write("shop/a/pom.xml", "<project><artifactId>lib</artifactId></project>")
	d.write("shop/b/pom.xml", "<project><artifactId>app</artifactId></project>")
	source := d.write("shop/b/src/main/java/Main.java", "// 😀\nclass Main {}\n// "+strings.Repeat("x", 3000)+"\n")
	d.configure(settings{"projects": []string{project}})
	_, endpoint := d.serve("--profile", "eclipse", "--toolsets", "all")
	d.agent = connect(t, endpoint.URL, endpoint.Token)

	_, listed := d.post(`{"jsonrpc":"2.0","id":2,"method":"tools/list"}`)
	var names []string
	for _, name := range regexp.MustCompile(`"name":"(\w+)"`).FindAllStringSubmatch(listed, -1) {
		names = append(names, strings.Replace(name[1], "eclipse_", "*", 1))
	}
	const nine = "*find_references *format *get_editor_context *get_problems *get_source " +
		"*get_type_hierarchy *list_projects *organize_imports *search_types"
	if got := strings.Join(names, " "); got != nine {
		t.Errorf("the tools are %s", got)
	}
	_, greeting := (&agent{t: t, url: d.url, token: d.token}).post(initialize)
	mentions(t, greeting, "eclipse_search_types")
	mentions(t, d.ok("connect", "claude", "--http", "--print"), "--scope user eclipse http")

	if got := d.ask("eclipse_get_editor_context"); got != "{\n  \"hasActiveEditor\":false\n}" {
		t.Errorf("with no editor: %s", got)
	}
	mentions(t, d.ask("eclipse_get_editor_context", "project", "app"), "takes no arguments")
	d.ok("editor", "install", "neovim")
	n := d.neovim(t, source)
	n.keys("2GfMve")
	d.await(
		"eclipse_get_editor_context",
		`"hasActiveEditor":true`,
		`"title":"Main.java"`,
		`"path":"/app/src/main/java/Main.java"`,
		`"project":"app"`,
		`"dirty":false`,
		`"cursorLine":2`,
		`"cursorOffset":15`,
		`"selectionLength":4`,
		`"selectedText":"Main"`,
		`"selectedTextTruncated":false`,
	)
	n.keys("<Esc>G0xxxv$h")
	d.await(
		"eclipse_get_editor_context",
		`"dirty":true`,
		`"selectionLength":3000`,
		`"selectedText":"`+strings.Repeat("x", 2000)+`"`,
		`"selectedTextTruncated":true`,
	)
}
