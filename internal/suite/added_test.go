package suite

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"sextant/app"
	"sextant/app/folders"
	"sextant/internal/backend/builtin"
	"sextant/internal/backend/cpp"
	"sextant/internal/config"
	"sextant/internal/lang"
	"sextant/prefs"
	"sextant/tools"
)

// clangd also knows Objective-C, which Sextant does not.
func TestAServerFromTheSettingsIsServedAndShownByDoctor(t *testing.T) {
	cppSubject.skipUnlessSelected(t)
	f := newFixture(t, "shop")
	f.write(
		"shop.m",
		"int price(int n) { return n; }\n\nint both(void) { return price(1) + price(2); }\nint none(void) { return missing; }\n",
	)
	clangd, err := sharedEngines.Find(t.Context(), cpp.Clangd())
	f.check(err)
	home, err := folders.Under(f.path("../home"))
	f.check(err)
	t.Setenv("DBUS_SESSION_BUS_ADDRESS", "unix:path="+f.path("../no-bus"))
	options := app.Options{Folders: home, Languages: builtin.Languages(), AddLanguage: builtin.Add, Tools: tools.Catalogue()}
	set := func(entries ...string) {
		f.check(home.Settings().Update(func(s *prefs.Settings) {
			s.Projects, s.LanguageServers = []string{f.root}, nil
			for _, entry := range entries {
				s.LanguageServers = append(s.LanguageServers, json.RawMessage(entry))
			}
		}))
	}
	want := func(tool, given string, parts ...string) {
		t.Helper()
		result, err := app.Call(t.Context(), options, tool, json.RawMessage(given), f.root)
		f.check(err)
		if slices.ContainsFunc(parts, func(part string) bool {
			return !strings.Contains(strings.ReplaceAll(result.Text, `": `, `":`), part)
		}) {
			t.Errorf("%s gave %s; want %q", tool, result.Text, parts)
		}
	}

	set()
	running, err := app.Start(options, app.Tray)
	f.check(err)
	defer running.Close()
	want("get_outline", `{"path": "shop.m"}`, `"unsupported"`)

	objc := fmt.Sprintf(
		`{"name": "objc", "extensions": [".m"], "command": [%q, "--background-index=false"], "languageId": "objective-c"}`,
		clangd.Path,
	)
	set(objc, `{"name": "absent", "extensions": [".absent"], "command": ["sextant-absent-server"]}`, `{"name": "ruby"}`)
	want("find_references", `{"symbol": "shop#price"}`, `"total":2`, `"enclosingElement":"shop#both"`, `"complete":true`)
	want("get_problems", `{}`, `"errorCount":1`, "missing", `"upToDate":true`)
	want("rename", `{"symbol": "shop#price", "newName": "cost"}`, "+int both(void) { return cost(1) + cost(2); }", `"newProblems":[]`)
	f.write("ugly.m", "int  ugly( void ){return 1;}\n")
	want("format", `{"path": "ugly.m"}`, "+int ugly(void) { return 1; }")
	f.write("a.absent", "")
	want("get_outline", `{"path": "a.absent"}`, `"engine_missing"`, "languageServers")

	// An instance that began without them takes them in.
	running.Reload()
	findings, err := app.Diagnose(t.Context(), running)
	f.check(err)
	for _, wanted := range []app.Finding{
		{Level: app.Fine, Subject: "objc-server", Message: clangd.Path},
		{Level: app.Warning, Subject: "absent-server", Message: "sextant-absent-server was not found"},
		{Level: app.Warning, Subject: "settings", Message: `"ruby" in "languageServers" has no effect: it needs a "command"`},
	} {
		if !slices.ContainsFunc(findings, func(found app.Finding) bool {
			return found.Level == wanted.Level && found.Subject == wanted.Subject && strings.Contains(found.Message, wanted.Message)
		}) {
			t.Errorf("want %v among %v", wanted, findings)
		}
	}
}

func TestALanguageThatIsAddedWhileAProjectIsOpenIsServed(t *testing.T) {
	f := cppSubject.sample(t, "shop")
	f.write("extra.m", "int price(void) { return 1; }\n")
	f.write("build.gradle.kts", "plugins { java }\n")
	cppSubject.wantUses(f, cppSubject.uses)
	clangd, err := sharedEngines.Find(t.Context(), cpp.Clangd())
	f.check(err)
	objc, err := builtin.Add(config.ServerConfig{
		Name: "objc", Extensions: []string{".m"}, Command: []string{clangd.Path, "--background-index=false"},
	})
	f.check(err)
	kotlin, err := builtin.Add(config.ServerConfig{Name: "kotlin"})
	f.check(err)
	f.workspace.SetLanguages([]lang.Language{objc, kotlin, cpp.Language()})
	if a := f.call("search_symbols", arguments{"query": "price"}); a.Total != 1 || !a.Complete {
		t.Errorf("want the new language's function; got %s", a.text)
	}
	if a := f.call("list_projects", nil); strings.Contains(a.text, "kotlin") {
		t.Errorf("a Gradle script made it a Kotlin project: %s", a.text)
	}
	cppSubject.wantUses(f, cppSubject.uses)
}
