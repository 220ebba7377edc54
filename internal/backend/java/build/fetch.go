package build

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"sextant/internal/progress"
)

// LombokVersion is the Lombok that runs inside the server. A project's own may be
// too old for it.
const LombokVersion = "1.18.42"

// Lombok returns Lombok's jar.
func (i *Importer) Lombok(ctx context.Context) (string, error) {
	jars, err := i.Fetch(ctx, "org.projectlombok:lombok:"+LombokVersion)
	if err != nil {
		return "", err
	}
	return jars[0], nil
}

var coordinate = regexp.MustCompile(`^([\w.-]+):([\w.-]+):([\w.-]+)(?::(\w+))?$`)

// Fetch returns the jars of artifacts and their dependencies, which Maven fetches once with the user's
// settings. An artifact is group:name:version, and may have :classifier. It may run beside an import.
func (i *Importer) Fetch(ctx context.Context, artifacts ...string) ([]string, error) {
	dir, err := i.Kit.Cached(fmt.Sprintf("jars-%.6x", sha256.Sum256([]byte(strings.Join(artifacts, " ")))), func(dir string) error {
		progress.Report(ctx, "fetching %s", strings.Join(artifacts, ", "))
		pom := "<project><modelVersion>4.0.0</modelVersion>" +
			"<groupId>sextant</groupId><artifactId>jars</artifactId><version>1</version><dependencies>"
		for _, artifact := range artifacts {
			if !coordinate.MatchString(artifact) {
				return fmt.Errorf("%q is not a valid artifact coordinate", artifact)
			}
			pom += coordinate.ReplaceAllString(
				artifact,
				"<dependency><groupId>$1</groupId><artifactId>$2</artifactId><version>$3</version><classifier>$4</classifier></dependency>",
			)
		}
		if err := os.WriteFile(filepath.Join(dir, "pom.xml"), []byte(pom+"</dependencies></project>"), 0o600); err != nil {
			return err
		}
		report, err := i.withDataDir(dir).runMaven(ctx, filepath.Join(dir, "pom.xml"), mavenRequest{}, "validate")
		if err != nil {
			return err
		} else if len(report.Failures) > 0 {
			return errors.New(report.Failures[0].Message)
		}
		for _, jar := range report.Units[0].RuntimeClasspath() {
			content, err := os.ReadFile(jar)
			if err = errors.Join(err, os.WriteFile(filepath.Join(dir, filepath.Base(jar)), content, 0o600)); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	entries, err := os.ReadDir(dir)
	var jars []string
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) == ".jar" {
			jars = append(jars, filepath.Join(dir, entry.Name()))
		}
	}
	if err == nil && jars == nil {
		err = fmt.Errorf("the jars in %s are missing; delete that folder", dir)
	}
	return jars, err
}

// gradleModule matches the path of a jar in Gradle's cache.
var gradleModule = regexp.MustCompile(`/files-2\.1/([^/]+)/([^/]+)/([^/]+)/[^/]+/[^/]+$`)

// FetchSources has a unit's build download the sources of a jar on its class path, from its own repositories and into
// its own cache. It may run beside an import.
func (i *Importer) FetchSources(ctx context.Context, u Unit, jar string) error {
	progress.Report(ctx, "fetching the sources of %s", filepath.Base(jar))
	return i.apart(func(apart *Importer) error {
		if u.Tool() == "maven" {
			return failureOf(apart.runMaven(ctx, u.Top, mavenRequest{SourcesOf: jar}, "validate"))
		}
		module := gradleModule.FindStringSubmatch(filepath.ToSlash(jar))
		if u.Tool() != "gradle" || module == nil {
			return errors.New("the build does not take it from a repository")
		}
		return apart.runErrand(ctx, u, "sextantSources", "SEXTANT_MODULE="+strings.Join(module[1:], ":"))
	})
}

// apart calls run with an importer that has a scratch folder of its own.
func (i *Importer) apart(run func(*Importer) error) error {
	dir, err := os.MkdirTemp(i.DataDir, "errand-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir) //nolint:errcheck // What is left takes only space.
	return run(i.withDataDir(dir))
}

func (i *Importer) withDataDir(dir string) *Importer {
	return &Importer{Root: i.Root, Joined: i.Joined, DataDir: dir, Kit: i.Kit, Engines: i.Engines, Gradle: i.Gradle}
}

func failureOf(report Report, err error) error {
	if err == nil && len(report.Failures) > 0 {
		return errors.New(report.Failures[0].Message)
	}
	return err
}
