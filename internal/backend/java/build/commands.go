package build

import (
	"cmp"
	"context"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"sextant/internal/backend/java/helpers"
	"sextant/internal/engines"
	"sextant/internal/fault"
	"sextant/internal/proc"
	"sextant/internal/text"
)

// Tool returns "maven", "gradle", or "" for a unit that no program builds.
func (u Unit) Tool() string {
	if tool := toolOf(u.Top); u.Top != "" && tool != "eclipse" {
		return tool
	}
	return ""
}

// RuntimeClasspath returns the class path on which a unit's code runs.
func (u Unit) RuntimeClasspath() []string { return slices.Concat(u.Running.Classpath, u.Classpath) }

// Needs names what only the build itself can do to prepare a unit for running.
func (u Unit) Needs() []string {
	needs := slices.Clone(u.Running.Needs)
	if u.Tool() != "maven" { // There Running has those generators that come before the tests.
		needs = append(needs, u.Generators...)
	}
	for _, argument := range u.Arguments {
		plugin, isPlugin := strings.CutPrefix(argument, "-Xplugin:")
		if isPlugin && !strings.HasPrefix(plugin, "ErrorProne") {
			name, _, _ := strings.Cut(plugin, " ")
			needs = append(needs, "the compiler plugin "+name)
		}
	}
	return needs
}

// Command returns how the user runs the build that a unit is part of, for its goals or tasks to be added.
func (i *Importer) Command(ctx context.Context, u Unit) (proc.Spec, error) {
	jdk := cmp.Or(u.ToolJDK, i.UserJDK())
	spec := proc.Spec{Dir: filepath.Dir(u.Top), Env: append(slices.Clone(i.Kit.Env), "JAVA_HOME="+jdk)}
	if u.Tool() == "maven" {
		if command := i.mavenCommand(spec.Dir); command != nil {
			spec.Path = command[0]
			spec.Args = slices.Concat(command[1:], []string{"-B", "-Dstyle.color=never", "-f", u.Top})
			if u.Kotlin != nil {
				spec.Args = append(spec.Args, "-Dkotlin.compiler.daemon=false") // It would outlive the run.
			}
			spec.Env = append(spec.Env, "MAVEN_OPTS="+strings.TrimSpace(proc.Getenv(spec.Env, "MAVEN_OPTS")+homeOption(i.Home())))
			return spec, nil
		}
		return spec, fault.New(fault.EngineMissing, "this needs the project's Maven build, and there is neither mvnw nor mvn").
			WithHint("Ask the user to install Maven.")
	}
	gradle := wrapperIn(spec.Dir)
	if found, _ := i.Engines.Find(ctx, i.Gradle); !text.Exists(gradle.classpath) || found.Source == engines.FromSetting {
		found, err := i.Engines.Ensure(ctx, i.Gradle)
		if err != nil {
			return spec, err
		}
		gradle = installedGradle(found.Path, found.Version)
	}
	spec.Path = helpers.Java(jdk)
	spec.Args = append([]string{"-XX:TieredStopAtLevel=1", "-Duser.home=" + i.Home()}, i.gradleArgs(gradle, "gradle-runs")...)
	// Kotlin's daemon would outlive the run.
	spec.Args = append(spec.Args, "-Pkotlin.compiler.execution.strategy=in-process")
	return spec, nil
}

// mavenCommand returns the nearest wrapper in the project at or above a folder, or else mvn, or nil.
func (i *Importer) mavenCommand(dir string) []string {
	name := "mvnw"
	if runtime.GOOS == "windows" {
		name = "mvnw.cmd"
	}
	for ; i.folders().Contain(dir) && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		wrapper := filepath.Join(dir, name)
		if !text.Exists(wrapper) {
			continue
		}
		if path, err := proc.LookPath(wrapper, i.Kit.Env); err == nil {
			return []string{path}
		}
		return []string{"sh", wrapper} // An archive, or a commit from Windows, loses the mode.
	}
	if path, err := proc.LookPath("mvn", i.Kit.Env); err == nil {
		return []string{path}
	}
	return nil
}

// homeOption has Maven find the settings where the import did. Its script would split a path with blanks.
func homeOption(home string) string {
	if strings.ContainsAny(home, " \t*?\"'") {
		return ""
	}
	return " -Duser.home=" + home
}
