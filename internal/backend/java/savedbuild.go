package java

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"sextant/internal/atomicfile"
	"sextant/internal/backend/java/build"
	"sextant/internal/backend/java/kotlin"
	"sextant/internal/lang"
	"sextant/internal/savedindex"
	"sextant/internal/text"
	"sextant/internal/watch"
)

// savedBuildLifetime is how long Maven and Gradle themselves go without looking for a newer snapshot or version.
const savedBuildLifetime = 24 * time.Hour

var (
	toolVariables = []string{"JAVA*", "_JAVA*", "JDK*", "MAVEN*", "M2*", "GRADLE*", "ORG_GRADLE*", "ANDROID*", "HOME", "PATH"}
	// variableName matches what a build file may mean as an environment variable.
	variableName = regexp.MustCompile(`\benv\.(\w+)|(?:getenv|environmentVariable)\(\s*["'](\w+)|["']([A-Z][A-Z\d_]+)["']`)
)

// A savedBuild is what the build tools last reported, with all that is known to bear on it.
type savedBuild struct {
	Report *build.Report
	Read   time.Time
	// Key is that of buildKey.
	Key   string
	Basis lang.Basis
}

// importBuild runs the build tools, unless this is a start and their saved report is current.
// scripts are the sources that are part of the build itself.
func (e *engine) importBuild(ctx context.Context, paths []string, scripts stamps) (savedBuild, error) {
	path := filepath.Join(e.options.DataDir, "build.json")
	key := e.buildKey(paths, scripts)
	env := e.options.Programs.Environ(ctx)
	if e.report == nil && !e.options.Reload {
		saved, intact := loadBuild(path)
		age := time.Since(saved.Read)
		if intact && saved.Key == key && age >= 0 && age < savedBuildLifetime && saved.Basis.Holds(env) &&
			!saved.Report.Lacks(e.options.Folders(), paths) {
			return saved, nil
		}
	}
	_ = atomicfile.Remove(path) // If it stays, it is checked as always.
	report, err := e.importer.Import(ctx, paths)
	if err != nil {
		return savedBuild{}, err
	}
	saved := savedBuild{Report: report, Read: time.Now(), Key: key, Basis: e.basisOf(report, paths, scripts, env)}
	if content, err := json.Marshal(saved); err == nil && len(report.Failures) == 0 && e.buildKey(paths, scripts) == key {
		digest := sha256.Sum256(content)
		_ = atomicfile.Write(path, fmt.Appendf(content, "\n%x", digest), 0o600) // A failure costs only time.
	}
	return saved, nil
}

func loadBuild(path string) (saved savedBuild, intact bool) {
	raw, _ := os.ReadFile(path) // A missing file fails the checksum.
	content, checksum, _ := bytes.Cut(raw, []byte("\n"))
	intact = fmt.Sprintf("%x", sha256.Sum256(content)) == string(checksum) && json.Unmarshal(content, &saved) == nil
	return saved, intact && saved.Report != nil
}

// buildKey stands for the programs, and for every file in the project but the sources and the builds' output.
// A script may read any of them, and a profile may ask whether one exists.
func (e *engine) buildKey(paths []string, scripts stamps) string {
	digest := sha256.New()
	fmt.Fprintln(digest, savedindex.Build(), e.kit.JDK, e.kit.Server, e.options.Programs.Overrides(), e.options.Folders(), scripts)
	for _, path := range paths {
		if e.isBuildInput(path) {
			fmt.Fprintln(digest, path, watch.StampOf(path))
		}
	}
	for _, folder := range e.options.Folders() {
		_ = filepath.WalkDir(folder, func(path string, entry fs.DirEntry, err error) error {
			switch {
			case err != nil:
				fmt.Fprintln(digest, path, err)
			case entry.IsDir() && (!e.options.Tracker.Follows(path) || e.isByProduct(filepath.Join(path, "a"))):
				return filepath.SkipDir
			case entry.IsDir():
				fmt.Fprintln(digest, path)
			case !isSource(path) && !kotlin.IsSource(path):
				fmt.Fprintln(digest, path, watch.StampOf(path))
			}
			return nil
		})
	}
	return fmt.Sprintf("%x", digest.Sum(nil))
}

// basisOf notes the report's inputs, the libraries that it names, and the variables that its files may read.
func (e *engine) basisOf(report *build.Report, paths []string, scripts stamps, env []string) lang.Basis {
	files := maps.Clone(scripts)
	for _, path := range report.Inputs {
		files.note(path)
	}
	variables := slices.Clone(toolVariables)
	buildFiles := slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return !e.isBuildInput(path) })
	for _, path := range slices.AppendSeq(buildFiles, maps.Keys(files)) {
		if document, err := text.ReadFile(path, ""); err == nil && !build.IsArchive(path) {
			for _, match := range variableName.FindAllStringSubmatch(document.Text, -1) {
				variables = append(variables, strings.ToUpper(match[1]+match[2]+match[3]))
			}
		}
	}
	files.note(filepath.Join(e.importer.UserJDK(), "release"))
	for _, unit := range report.Units {
		for _, jar := range slices.Concat(unit.Classpath, unit.Running.Classpath, unit.Processing.Path) {
			if _, noted := files[jar]; !noted && build.IsArchive(jar) && report.Producer(jar) == nil {
				files.note(jar)
			}
		}
	}
	slices.Sort(variables)
	return lang.NewBasis(files, slices.Compact(variables), env)
}
