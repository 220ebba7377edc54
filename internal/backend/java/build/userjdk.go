package build

import (
	"context"
	"path/filepath"
	"regexp"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"time"

	"sextant/internal/proc"
	"sextant/internal/text"
)

// askTimeout bounds the run of a java command that is asked for its home.
const askTimeout = 20 * time.Second

var (
	javaVersion = regexp.MustCompile(`(?m)^JAVA_VERSION="(?:1\.)?(\d+)`)
	// homeLine matches the property in Java's list of settings, or the path that macOS's java_home prints.
	homeLine = regexp.MustCompile(`^\s*java\.home = (.+)|^(/.+)`)
)

type shimTarget struct {
	asked sync.Once
	home  string
}

// Version returns the major version of a JDK, or 0 if home is none.
func Version(home string) int {
	found := javaVersion.FindStringSubmatch(readText(filepath.Join(home, "release")))
	if home == "" || found == nil {
		return 0
	}
	version, _ := strconv.Atoi(found[1]) // It is all digits.
	return version
}

// UserJDK returns the JDK that the user builds with, or else the engine's. Build
// tools run on it, since profiles depend on its version and it may trust the
// certificate of a company's repository.
func (i *Importer) UserJDK() string {
	if home := usableJDK(proc.Getenv(i.Kit.Env, "JAVA_HOME")); home != "" {
		return home
	}
	java, err := proc.LookPath("java", i.Kit.Env)
	if err != nil {
		return i.Kit.JDK
	}
	if home := usableJDK(filepath.Dir(filepath.Dir(text.Canonical(java)))); home != "" {
		return home
	}
	i.shim.asked.Do(func() { i.shim.home = i.askForHome(java) })
	if home := usableJDK(i.shim.home); home != "" {
		return home
	}
	return i.Kit.JDK
}

// usableJDK returns the JDK of a Java home, or "" if it is none or is older than 8.
func usableJDK(home string) string {
	// In Java 8 that may be the JRE inside the JDK.
	for _, dir := range []string{strings.TrimSuffix(home, string(filepath.Separator)+"jre"), home} {
		if Version(dir) >= 8 {
			return dir
		}
	}
	return ""
}

// askForHome finds the home behind a java that is not in one: macOS's stub, Oracle's javapath, or the shim of a
// version manager, whose choice depends on the folder.
func (i *Importer) askForHome(java string) (home string) {
	ctx, cancel := context.WithTimeout(context.Background(), askTimeout)
	defer cancel()
	spec := homeQuery(runtime.GOOS, java)
	spec.Dir = i.Root
	spec.Env = i.Kit.Env
	// If it fails, the user has no JDK, and it prints no home.
	_ = proc.Lines(ctx, spec, func(line string) {
		if found := homeLine.FindStringSubmatch(line); found != nil {
			home = found[1] + found[2]
		}
	})
	return home
}

func homeQuery(system, java string) proc.Spec {
	if system == "darwin" && java == "/usr/bin/java" {
		// With no JDK installed, the stub itself may open a dialog.
		return proc.Spec{Path: "/usr/libexec/java_home"}
	}
	return proc.Spec{Path: java, Args: []string{"-XshowSettings:properties", "-version"}}
}
