//go:build peers

package bench

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"time"

	"sextant/internal/backend/java"
	"sextant/internal/backend/java/helpers"
	"sextant/internal/lsp"
	"sextant/internal/proc"
	"sextant/internal/text"
)

// keepMavenDownloads keeps them from run to run, with those of the tests.
func (a *arena) keepMavenDownloads() {
	kept := filepath.Join(a.engines.Dir(), "test-home", ".m2")
	must(0, os.MkdirAll(kept, 0o700))
	a.write(filepath.Join(a.home, "tooling/gradle/versions.json"), "[]") // Or jdtls asks Gradle's web service.
	must(0, os.Symlink(kept, filepath.Join(a.home, ".m2")))
	a.env = append(a.env, "MAVEN_OPTS=-Duser.home="+a.home)
}

func javaCourse(a *arena) course {
	jdk, jdtls := must(a.engines.Find(a.Context(), java.JDK)).Path, must(a.engines.Find(a.Context(), java.JDTLS)).Path
	a.keepMavenDownloads()
	symbols := javaSymbols(a, jdk)
	if output, err := a.command("mvn", "-B", "-q", "compile").CombinedOutput(); err != nil {
		a.Fatalf("the repository does not compile: %v\n%s", err, output)
	}
	a.apart("warm-up", func(a *arena) { a.sextant("json").references(leafOf(symbols)) })
	return course{
		symbols: symbols, baselines: []string{"stock jdtls", "mvn -o compile"},
		broken: func(original, unknown string) string {
			return original[:strings.LastIndexByte(original, '}')] + "  static int added() { return " + unknown + "; }\n}\n"
		},
		entrants: []entrant{
			{"Sextant", func(a *arena) contender { return a.sextant("json") }},
			{"Sextant, no caches", func(a *arena) contender { return a.sextant("json", "SEXTANT_ENGINES="+a.enginesAlone()) }},
			{"mvn -o compile", (*arena).maven},
			// It comes last, since it writes into the repository.
			{"stock jdtls", func(a *arena) contender { return a.jdtls(helpers.Kit{JDK: jdk, Server: jdtls}) }},
		},
	}
}

// enginesAlone returns a folder of engines without the compiled plugin and the indexes of the JDK and the jars.
func (a *arena) enginesAlone() string {
	dir := a.TempDir()
	for _, engine := range must(filepath.Glob(filepath.Join(a.engines.Dir(), "jd*"))) {
		must(0, os.Symlink(engine, filepath.Join(dir, filepath.Base(engine))))
	}
	return dir
}

func (a *arena) maven() contender {
	return contender{problems: func(string) string {
		output, _ := a.command("mvn", "-B", "-q", "-o", "compile").CombinedOutput() // It is meant to fail.
		return string(output)
	}}
}

// jdtls has the flags of the server's own launcher, and imports the build itself. It downloads no sources.
func (a *arena) jdtls(kit helpers.Kit) contender {
	ready := make(chan struct{})
	markReady := sync.OnceFunc(func() { close(ready) })
	settings := lsp.Object{"java": lsp.Object{
		"maven": lsp.Object{
			"downloadSources": false,
		},
		"import":     lsp.Object{"gradle": lsp.Object{"enabled": false}},
		"references": lsp.Object{"includeAccessors": false},
	}}
	args := []string{
		"-Declipse.application=org.eclipse.jdt.ls.core.id1",
		"-Declipse.product=org.eclipse.jdt.ls.core.product",
		"-Dosgi.bundles.defaultStartLevel=4",
		"-Dosgi.checkConfiguration=true",
		"-Dosgi.sharedConfiguration.area=" + filepath.Join(kit.Server, "config_linux"),
		"-Dosgi.sharedConfiguration.area.readOnly=true",
		"-Dosgi.configuration.cascaded=true",
		"-Xms1G",
		"--add-modules=ALL-SYSTEM",
		"--add-opens=java.base/java.util=ALL-UNNAMED",
		"--add-opens=java.base/java.lang=ALL-UNNAMED",
		"-Duser.home=" + a.home,
		"-jar",
		kit.Jars("org.eclipse.equinox.launcher")[0],
		"-configuration",
		a.TempDir(),
		"-data",
		a.TempDir(),
	}
	// It downloads Maven's plugins itself, and our JDK lacks the certificates that were added to the machine.
	if store := "/etc/ssl/certs/java/cacerts"; text.Exists(store) {
		args = append([]string{"-Djavax.net.ssl.trustStore=" + store}, args...)
	}
	c := a.bare(
		lsp.Options{
			Name:     "jdtls",
			Process:  proc.Spec{Path: helpers.Java(kit.JDK), Args: args},
			Settings: settings,
			OnNotification: func(method string, params json.RawMessage) {
				if method == "language/status" && strings.Contains(string(params), "ServiceReady") {
					markReady()
				} else if method == "language/status" && strings.Contains(string(params), `"Error"`) {
					a.Logf("its figures mean nothing: %s", params)
				}
			},
		},
		lsp.Object{"settings": settings},
	)
	select {
	case <-ready:
	case <-time.After(15 * time.Minute):
		a.Fatal("jdtls did not import the project")
	}
	return c
}

// javaSymbols returns the types, fields and methods that production code declares and javac finds a use of.
func javaSymbols(a *arena, jdk string) map[string]*symbol {
	output := must(a.command(helpers.Java(jdk), "-Xmx8G", must(filepath.Abs("testdata/Uses.java")), a.root).Output())
	found, lenient, dependents := map[string]*symbol{}, map[string][]string{}, map[string]int{}
	for line := range strings.Lines(string(output)) {
		fields := strings.Split(strings.TrimSuffix(line, "\n"), "\t")
		if fields[0] == "lenient" {
			lenient[fields[1]] = fields[2:]
			continue
		}
		s := &symbol{
			kind:   fields[0],
			name:   fields[1],
			file:   fields[3],
			line:   must(strconv.Atoi(fields[4])),
			column: must(strconv.Atoi(fields[5])),
			uses:   fields[6:],
		}
		found[fmt.Sprint(s.file, s.line, s.name)] = s
		if fields[2] != "" {
			s.user = fmt.Sprintf("package %s;\n\nclass BenchUser { %s used; }\n", fields[2], s.name)
		}
		dependents[s.file] += len(s.uses)
	}
	for _, s := range found {
		s.related, s.dependents = lenient[s.name], dependents[s.file]
	}
	return found
}
