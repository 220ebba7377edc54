//go:build unix

package build

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"sextant/internal/backend/java/helpers"
	"sextant/internal/engines"
	"sextant/internal/proc"
	"sextant/internal/text"
)

var noGradle = engines.Program{Name: "gradle", Probe: engines.Folder{}}

func write(t *testing.T, path, content string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o700); err != nil {
		t.Fatal(err)
	}
}

func TestRealEnginesTheJDKBehindAShimIsTheUsers(t *testing.T) {
	java, err := proc.LookPath("java", os.Environ())
	home := filepath.Dir(filepath.Dir(text.Canonical(java)))
	if err != nil || Version(home) == 0 {
		t.Skip("there is no JDK on PATH")
	}
	for script, want := range map[string]string{
		`exec "$REAL" "$@"`: home,
		`echo "The operation couldn’t be completed. Unable to locate a Java Runtime." >&2; exit 1`: "ours",
	} {
		shims := t.TempDir()
		write(t, filepath.Join(shims, "java"), "#!/bin/sh\n"+script)
		importer := Importer{Root: t.TempDir(), Kit: helpers.Kit{JDK: "ours", Env: []string{"PATH=" + shims, "REAL=" + java}}}
		if got := importer.UserJDK(); got != want {
			t.Errorf("%s gave %s, want %s", script, got, want)
		}
	}
}

func TestMacOSsStubIsNotRun(t *testing.T) {
	if got := homeQuery("darwin", "/usr/bin/java").Path; got != "/usr/libexec/java_home" {
		t.Errorf("it runs %s", got)
	}
	const home = "/Library/Java/JavaVirtualMachines/temurin-17.jdk/Contents/Home"
	if found := homeLine.FindStringSubmatch(home); found == nil || found[2] != home {
		t.Errorf("its answer reads %q", found)
	}
}

// jdkThat makes a JDK whose java is a script.
func jdkThat(t *testing.T, version, script string) string {
	home := t.TempDir()
	write(t, filepath.Join(home, "release"), `JAVA_VERSION="`+version+`.0.1"`)
	write(t, helpers.Java(home), "#!/bin/sh\n"+script)
	return home
}

func TestGradleMovesToOurJDKOnlyWhenTheUsersIsToBlame(t *testing.T) {
	const (
		fails  = `printf '* What went wrong:\nUnsupported class file major version\n* Try:\n'; exit 1`
		builds = `echo '{"units": [{"name": "app"}], "covered": ["build.gradle"]}' >"$SEXTANT_REPORTS/app.json"`
	)
	for _, c := range []struct{ gradle, java, script, want string }{
		{"8.11.1", "25", fails, "ours"},
		{"9.1.0", "11", fails, "ours"},
		{"9.1.0", "99", fails, "ours"},
		{"8.11.1", "24", builds, "the user's"},
		{"8.11.1", "17", fails, "major version"},
		{"7.6", "21", fails, "Gradle 7.6 does not support Java 21. Set JAVA_HOME to a JDK that it does."},
	} {
		root := t.TempDir()
		write(t, filepath.Join(root, "gradle/wrapper/gradle-wrapper.jar"), "")
		write(t, filepath.Join(root, "gradle/wrapper/gradle-wrapper.properties"), `distributionUrl=file\:/gradle-`+c.gradle+"-bin.zip")
		users, ours := jdkThat(t, c.java, c.script), jdkThat(t, "21", builds)
		importer := Importer{
			Root:    root,
			DataDir: t.TempDir(),
			Kit:     helpers.Kit{JDK: ours, Dir: t.TempDir(), Env: []string{"JAVA_HOME=" + users}},
			Engines: engines.NewManager(engines.Options{Dir: t.TempDir()}),
			Gradle:  noGradle,
		}
		report := &Report{}
		file := filepath.Join(root, "build.gradle")
		report.add(file, importer.gradle(t.Context(), file))
		var got string
		if len(report.Units) == 0 {
			got = report.Failures[0].Message
		} else if command, err := importer.Command(t.Context(), report.Units[0]); err == nil {
			got = map[string]string{helpers.Java(ours): "ours", helpers.Java(users): "the user's"}[command.Path]
		}
		if !strings.HasSuffix(got, c.want) {
			t.Errorf("Gradle %s on Java %s gave %q, want %q", c.gradle, c.java, got, c.want)
		}
	}
}

func TestAVersionCatalogOfAnyNameIsAnInput(t *testing.T) {
	root := t.TempDir()
	file := filepath.Join(root, "settings.gradle.kts")
	write(t, file, `create("a") { from(files("../deps.toml")) }; create("b") { from(files("$rootDir/gradle/tools.toml")) }`)
	importer := Importer{Root: root, Engines: engines.NewManager(engines.Options{Dir: t.TempDir()}), Gradle: noGradle}
	inputs := importer.gradle(t.Context(), file).Inputs
	if !slices.Contains(inputs, filepath.Join(root, "../deps.toml")) || !slices.Contains(inputs, filepath.Join(root, "gradle/tools.toml")) {
		t.Errorf("got %q", inputs)
	}
}
