package build

import (
	"context"
	"fmt"
	"path/filepath"
	"regexp"

	"sextant/internal/engines"
)

// firstGradleOn gives the first Gradle that runs on each Java, from Gradle's compatibility matrix.
var firstGradleOn = map[int]string{
	8: "2.0", 9: "4.3", 10: "4.7", 11: "5.0", 12: "5.4", 13: "6.0", 14: "6.3", 15: "6.7", 16: "7.0",
	17: "7.3", 18: "7.5", 19: "7.6", 20: "8.3", 21: "8.5", 22: "8.8", 23: "8.10", 24: "8.14", 25: "9.1",
}

// runsOn reports whether a Gradle is known to run on a Java.
func runsOn(gradle string, java int) bool {
	first, known := firstGradleOn[java]
	supported := engines.Range{Min: first}
	if java < 17 {
		supported.Below = "9"
	}
	return known && supported.Contains(gradle)
}

// A gradleLauncher is how Java starts one Gradle.
type gradleLauncher struct {
	classpath, main string
	// version is empty if the wrapper's address does not tell.
	version string
}

var distribution = regexp.MustCompile(`(?m)^\s*distributionUrl\b.*gradle-(\d+(?:\.\d+)+)`)

func wrapperIn(dir string) gradleLauncher {
	dir = filepath.Join(dir, "gradle", "wrapper")
	launcher := gradleLauncher{classpath: filepath.Join(dir, "gradle-wrapper.jar"), main: "org.gradle.wrapper.GradleWrapperMain"}
	if found := distribution.FindStringSubmatch(readText(filepath.Join(dir, "gradle-wrapper.properties"))); found != nil {
		launcher.version = found[1]
	}
	return launcher
}

func installedGradle(home, version string) gradleLauncher {
	return gradleLauncher{classpath: filepath.Join(home, "lib", "*"), main: "org.gradle.launcher.GradleMain", version: version}
}

// runOnSuitableJDK tries the user's JDK first even where Gradle does not support it, since many such pairs work.
func (i *Importer) runOnSuitableJDK(ctx context.Context, dir string, gradle gradleLauncher, task gradleTask) (Report, error) {
	jdk := i.UserJDK()
	java := Version(jdk)
	report, err := i.runGradle(ctx, jdk, dir, gradle, task)
	succeeded := err == nil && (len(report.Failures) == 0 || len(report.Covered) > 0)
	if succeeded || gradle.version == "" || runsOn(gradle.version, java) {
		return report, err
	}
	if runsOn(gradle.version, Version(i.Kit.JDK)) {
		report, err = i.runGradle(ctx, i.Kit.JDK, dir, gradle, task)
		for n := range report.Units {
			report.Units[n].ToolJDK = i.Kit.JDK
		}
		return report, err
	}
	advice := fmt.Sprintf("\nGradle %s does not support Java %d. Set JAVA_HOME to a JDK that it does.", gradle.version, java)
	for n := range report.Failures {
		report.Failures[n].Message += advice
	}
	return report, err
}
