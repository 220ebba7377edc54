package build

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"sextant/internal/engines"
	"sextant/internal/proc"
	"sextant/internal/text"
)

var (
	gradleCause = regexp.MustCompile(`(?s)\* What went wrong:\n(.*?)\n\* Try:`)
	catalogFile = regexp.MustCompile(`["'](?:\$\{?(?:rootDir|settingsDir)\}?/)?([^"'$\n]+\.toml)["']`)
	gradlePlace = regexp.MustCompile(`\* Where:\n\w[\w ]* '(.*)' line: (\d+)`)
)

// A gradleTask is a task that one of our init scripts adds, with the variables that it reads.
type gradleTask struct {
	script, name string
	env          []string
}

func (i *Importer) gradle(ctx context.Context, file string) Report {
	report, err := i.runTask(ctx, filepath.Dir(file), gradleTask{script: "model.gradle", name: "sextantModel"})
	if err != nil {
		report = failed(file, fmt.Errorf("running Gradle: %w", err))
	}
	home := cmp.Or(proc.Getenv(i.Kit.Env, "GRADLE_USER_HOME"), filepath.Join(i.Home(), ".gradle"))
	for _, name := range []string{"gradle.properties", "init.gradle", "init.gradle.kts", "init.d"} {
		report.Inputs = append(report.Inputs, filepath.Join(home, name))
	}
	// The settings may take a version catalog from a file of any name.
	for _, found := range catalogFile.FindAllStringSubmatch(readText(file), -1) {
		report.Inputs = append(report.Inputs, text.Absolute(filepath.Dir(file), found[1]))
	}
	return report
}

// runErrand runs a task of errands.gradle in a unit's build.
func (i *Importer) runErrand(ctx context.Context, u Unit, name string, env ...string) error {
	return failureOf(i.runTask(ctx, filepath.Dir(u.Top), gradleTask{script: "errands.gradle", name: name, env: env}))
}

// runTask uses the project's wrapper, unless the user has named a Gradle or the
// wrapper cannot fetch its own.
func (i *Importer) runTask(ctx context.Context, dir string, task gradleTask) (report Report, err error) {
	wrapper := wrapperIn(dir)
	found, _ := i.Engines.Find(ctx, i.Gradle) // Ensure reports a missing one, if it is needed.
	if text.Exists(wrapper.classpath) && found.Source != engines.FromSetting {
		report, err = i.runOnSuitableJDK(ctx, dir, wrapper, task)
		if err == nil {
			return report, nil
		}
	}
	found, missing := i.Engines.Ensure(ctx, i.Gradle)
	if missing != nil {
		return report, errors.Join(err, missing)
	}
	return i.runOnSuitableJDK(ctx, dir, installedGradle(found.Path, found.Version), task)
}

// gradleArgs are Java's arguments for any run of Gradle. cache names a folder in DataDir.
func (i *Importer) gradleArgs(gradle gradleLauncher, cache string) []string {
	return append(strings.Fields(proc.Getenv(i.Kit.Env, "GRADLE_OPTS")),
		"-cp", gradle.classpath, gradle.main, "--no-daemon", "--no-scan", "--console=plain",
		"--project-cache-dir", filepath.Join(i.DataDir, cache), "-Dorg.gradle.problems.report=false",
		// Our tasks read the project model, which the configuration cache forbids. Isolated projects would force it on.
		"-Dorg.gradle.configuration-cache=false", "-Dorg.gradle.unsafe.configuration-cache=false",
		"-Dorg.gradle.isolated-projects=false", "-Dorg.gradle.unsafe.isolated-projects=false",
	)
}

// runGradle returns an error only if Gradle did not get as far as the build.
func (i *Importer) runGradle(ctx context.Context, jdk, dir string, gradle gradleLauncher, task gradleTask) (Report, error) {
	script, err := i.Kit.GradleScript(task.script)
	if err != nil {
		return Report{}, err
	}
	reports := filepath.Join(i.DataDir, "gradle-reports")
	if err := errors.Join(os.RemoveAll(reports), os.MkdirAll(reports, 0o700)); err != nil {
		return Report{}, err
	}
	args := slices.Concat(i.gradleArgs(gradle, "gradle-cache"), []string{
		"--init-script", script,
		"-Porg.gradle.java.installations.auto-download=false", task.name,
	})
	output, err := i.run(ctx, jdk, dir, args, append(task.env, "SEXTANT_REPORTS="+reports)...)
	if cause := gradleCause.FindStringSubmatch(output); err != nil && cause != nil {
		failure := Failure{Message: cause[1]}
		if place := gradlePlace.FindStringSubmatch(output); place != nil && place[1] != script {
			failure.File = place[1]
			failure.Line, _ = strconv.Atoi(place[2]) // It is all digits.
		}
		return Report{Failures: []Failure{failure}}, nil
	} else if err != nil {
		return Report{}, err
	}
	return mergeReports(reports)
}

// mergeReports joins the reports of a build's projects, in an order that does not
// depend on which finished first.
func mergeReports(dir string) (Report, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return Report{}, err
	}
	parts := make([]Report, len(entries))
	for n, entry := range entries {
		if err := json.Unmarshal([]byte(readText(filepath.Join(dir, entry.Name()))), &parts[n]); err != nil {
			return Report{}, err
		}
	}
	slices.SortFunc(parts, func(a, b Report) int { return slices.Compare(a.Covered, b.Covered) })
	var whole Report
	for _, part := range parts {
		whole.Units = append(whole.Units, part.Units...)
		whole.Failures = append(whole.Failures, part.Failures...)
		whole.Covered = append(whole.Covered, part.Covered...)
	}
	return whole, nil
}
