package build

import (
	"cmp"
	"context"
	"encoding/json"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"sextant/internal/proc"
	"sextant/internal/text"
)

type coordinates struct {
	Group     string `xml:"groupId"`
	Artifact  string `xml:"artifactId"`
	Version   string `xml:"version"`
	Packaging string `xml:"packaging"`
}

// anyVersion stands for the version of a module in a joined folder: its sources replace whichever is asked for.
const anyVersion = "*"

// readPOM returns as much as can be read without Maven.
func readPOM(file string) coordinates {
	var pom struct {
		coordinates
		Parent coordinates `xml:"parent"`
	}
	_ = readXML(file, &pom) // Maven reports what is wrong with it.
	return coordinates{cmp.Or(pom.Group, pom.Parent.Group), pom.Artifact, cmp.Or(pom.Version, pom.Parent.Version), pom.Packaging}
}

func readXML(file string, into any) error {
	decoder := xml.NewDecoder(strings.NewReader(readText(file)))
	decoder.Entity = xml.HTMLEntity
	decoder.CharsetReader = func(_ string, decoded io.Reader) (io.Reader, error) { return decoded, nil }
	return decoder.Decode(into)
}

func (i *Importer) maven(ctx context.Context, file string, all []string) Report {
	siblings := map[string]map[string]string{}
	for _, other := range all {
		if toolOf(other) != "maven" {
			continue
		}
		pom := readPOM(other)
		name := pom.Group + ":" + pom.Artifact
		joined := i.folders().Of(other) != i.folders().Of(file)
		if joined && pom.Packaging != "pom" {
			pom.Version = anyVersion
		}
		if !joined || siblings[name] == nil {
			siblings[name] = map[string]string{"pom": other, "version": pom.Version}
		}
	}
	report, err := i.runMaven(ctx, file, mavenRequest{Siblings: siblings}, "validate")
	if err != nil {
		report = failed(file, fmt.Errorf("running Maven: %w", err))
	}
	report.Inputs = append(report.Inputs, filepath.Join(i.Home(), ".m2", "settings.xml"), i.globalSettings())
	report.Inputs = append(report.Inputs, filepath.Join(i.Home(), ".m2", "toolchains.xml"))
	return report
}

// A mavenRequest is the Request of Main.java.
type mavenRequest struct {
	Siblings  map[string]map[string]string `json:"siblings,omitempty"`
	SourcesOf string                       `json:"sourcesOf,omitempty"`
	RunsGoals bool                         `json:"runsGoals"`
	// base is the folder that holds .mvn, if that is not above the POM.
	base string
}

func (i *Importer) runMaven(ctx context.Context, file string, wanted mavenRequest, arguments ...string) (Report, error) {
	classpath, err := i.Kit.Maven(ctx)
	if err != nil {
		return Report{}, err
	}
	requestFile := filepath.Join(i.DataDir, "maven-request.json")
	reportFile := filepath.Join(i.DataDir, "maven-report.json")
	request, _ := json.Marshal(wanted) // It holds only strings and a flag.
	if err := errors.Join(os.WriteFile(requestFile, request, 0o600), os.RemoveAll(reportFile)); err != nil {
		return Report{}, err
	}
	base := cmp.Or(wanted.base, mavenBase(filepath.Dir(file)))
	args := slices.Concat(
		strings.Fields(readText(filepath.Join(base, ".mvn", "jvm.config"))), strings.Fields(proc.Getenv(i.Kit.Env, "MAVEN_OPTS")),
		[]string{"-Dmaven.multiModuleProjectDirectory=" + base, "-cp", classpath, "sextant.maven.Main", requestFile, reportFile, "-B"},
		strings.Fields(proc.Getenv(i.Kit.Env, "MAVEN_ARGS")), []string{"-f", file}, arguments,
	)
	if settings := i.globalSettings(); text.Exists(settings) {
		args = append(args, "-gs", settings)
	}
	_, runErr := i.run(ctx, i.UserJDK(), cmp.Or(wanted.base, filepath.Dir(file)), args)
	var report Report
	content, err := os.ReadFile(reportFile)
	if err != nil {
		return report, cmp.Or(runErr, err)
	}
	return report, json.Unmarshal(content, &report)
}

// mavenBase finds the folder that holds .mvn, as the mvn command does.
func mavenBase(start string) string {
	for dir := start; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if text.Exists(filepath.Join(dir, ".mvn")) {
			return dir
		}
	}
	return start
}

// globalSettings returns the settings of the user's own Maven, which may name a mirror.
func (i *Importer) globalSettings() string {
	command, err := proc.LookPath("mvn", i.Kit.Env)
	if err != nil {
		return ""
	}
	return filepath.Join(filepath.Dir(filepath.Dir(text.Canonical(command))), "conf", "settings.xml")
}
