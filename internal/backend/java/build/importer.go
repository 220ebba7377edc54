package build

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"sextant/internal/backend/java/helpers"
	"sextant/internal/engines"
	"sextant/internal/proc"
	"sextant/internal/progress"
	"sextant/internal/text"
)

const (
	// maxBuilds bounds the runs of build tools in a repository of many samples.
	maxBuilds  = 40
	maxRunTime = 20 * time.Minute
)

// Importer reads the builds of one project.
type Importer struct {
	Root string
	// Joined are the project's other folders.
	Joined []string
	// DataDir takes the files that the build tools would leave in the project.
	DataDir string
	Kit     helpers.Kit
	Engines *engines.Manager
	Gradle  engines.Program

	// shim is where the java on PATH leads, once it has been asked.
	shim shimTarget
}

func (i *Importer) folders() text.Folders { return append(text.Folders{i.Root}, i.Joined...) }

// Import reads every build that has sources among files, which are sorted. What a
// build tool cannot do is in the report; the only error is the context's.
func (i *Importer) Import(ctx context.Context, files []string) (*Report, error) {
	report := &Report{}
	all := definitions(i.folders(), files)
	runs := 0
	for _, file := range all {
		if !report.lacks(file, files) {
			continue
		}
		tool := toolOf(file)
		if tool != "eclipse" {
			runs++
		}
		progress.Report(ctx, "reading %s", text.Relative(i.Root, file))
		switch {
		case tool == "eclipse":
			report.add(file, i.eclipse(file, all))
		case runs > maxBuilds:
			report.add(
				file,
				failed(file, fmt.Errorf("the project has more than %d separate builds; open this one as a project of its own", maxBuilds)),
			)
		case tool == "maven":
			report.add(file, i.maven(ctx, file, all))
		default:
			report.add(file, i.gradle(ctx, file))
		}
		if err := ctx.Err(); err != nil {
			return nil, err
		}
	}
	report.unbundle()
	return report, nil
}

// Lacks reports whether a build was skipped that now has sources.
func (r *Report) Lacks(folders text.Folders, files []string) bool {
	return slices.ContainsFunc(definitions(folders, files), func(file string) bool { return r.lacks(file, files) })
}

func (r *Report) lacks(file string, files []string) bool {
	dir := filepath.Dir(file)
	if slices.ContainsFunc(r.Covered, func(covered string) bool { return filepath.Dir(covered) == dir }) {
		return false
	}
	// It is most likely a module of the build that failed, and would fail in the same way.
	if slices.ContainsFunc(r.Unread, func(unread string) bool {
		return toolOf(unread) == toolOf(file) && text.Within(filepath.Dir(unread), dir)
	}) {
		return false
	}
	first, _ := slices.BinarySearch(files, dir+string(filepath.Separator))
	for _, path := range files[first:] {
		if !text.Within(dir, path) {
			break
		}
		if filepath.Ext(path) == ".java" || filepath.Ext(path) == ".kt" {
			return true
		}
	}
	return false
}

// Home is the user's home folder. Java would take it from the account instead.
func (i *Importer) Home() string {
	if home := proc.Getenv(i.Kit.Env, "HOME"); filepath.IsAbs(home) {
		return home
	}
	home, _ := os.UserHomeDir()
	return home
}

// run runs a build tool on a JDK, and returns all that it printed.
func (i *Importer) run(ctx context.Context, jdk, dir string, args []string, env ...string) (string, error) {
	limited, cancel := context.WithTimeout(ctx, maxRunTime)
	defer cancel()
	spec := proc.Spec{
		Path: helpers.Java(jdk), Dir: dir, Env: slices.Concat(i.Kit.Env, env, []string{"JAVA_HOME=" + jdk}),
		Args: append([]string{"-XX:TieredStopAtLevel=1", "-Duser.home=" + i.Home()}, args...),
	}
	var output strings.Builder
	err := proc.Lines(limited, spec, func(line string) {
		if step, found := strings.CutPrefix(line, "[sextant] "); found {
			progress.Report(ctx, "%s", step)
		} else if output.Len() < text.MaxFileSize {
			output.WriteString(line + "\n")
		}
	})
	if errors.Is(err, context.DeadlineExceeded) {
		err = fmt.Errorf("the build tool was stopped after %s", maxRunTime)
	}
	return output.String(), err
}
