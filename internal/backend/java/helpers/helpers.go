// Package helpers holds the Java programs that Sextant runs beside the language
// server, and builds them on first use. They are shipped as source, so that
// building Sextant needs no JDK and the repository holds no compiled code.
package helpers

import (
	"archive/zip"
	"context"
	"crypto/sha256"
	"embed"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"sextant/internal/proc"
	"sextant/internal/progress"
)

//go:embed plugin maven gradle junit jacoco processors kotlin
var sources embed.FS

// Kit is the JDK and the language server, from which the helpers are built.
type Kit struct {
	// JDK and Server are homes.
	JDK, Server string
	// Env is the environment for every Java process.
	Env []string
	// Dir keeps what was built. Several processes may share it.
	Dir string
}

// Java returns the java command of a JDK.
func Java(home string) string { return filepath.Join(home, "bin", "java") }

// Jars returns the server's jars with these bundle names.
func (k Kit) Jars(names ...string) []string {
	entries, _ := os.ReadDir(filepath.Join(k.Server, "plugins")) // Finding the server checked the folder.
	var jars []string
	for _, entry := range entries {
		if slices.ContainsFunc(names, func(name string) bool { return strings.HasPrefix(entry.Name(), name+"_") }) {
			jars = append(jars, filepath.Join(k.Server, "plugins", entry.Name()))
		}
	}
	return jars
}

// Plugin returns the jar that adds Sextant's command to the server.
func (k Kit) Plugin(ctx context.Context) (string, error) {
	dir, err := k.Cached("plugin", func(dir string) error {
		classes := filepath.Join(dir, "classes")
		// The debugger's classes are in a jar inside its bundle.
		for _, bundle := range k.Jars("org.eclipse.jdt.debug") {
			if err := extract(bundle, ".", filepath.Join(dir, "debug")); err != nil {
				return err
			}
		}
		err := k.compile(ctx, dir, classes, []string{
			filepath.Join(k.Server, "plugins", "*"), filepath.Join(dir, "debug", "*"),
		})
		if err != nil {
			return err
		}
		return proc.Lines(ctx, proc.Spec{
			Path: filepath.Join(k.JDK, "bin", "jar"), Dir: dir, Env: k.Env,
			Args: []string{"--create", "--file", "plugin.jar", "--manifest", "MANIFEST.MF", "plugin.xml", "-C", "classes", "."},
		}, func(string) {})
	})
	return filepath.Join(dir, "plugin.jar"), err
}

// Maven returns the class path of sextant.maven.Main. The Maven in it is the one
// that comes with the server.
func (k Kit) Maven(ctx context.Context) (string, error) {
	classpath := func(dir string) []string {
		return append(k.Jars("com.google.gson", "slf4j.api", "com.google.guava", "com.google.guava.failureaccess",
			"org.apache.commons.cli", "org.apache.commons.commons-codec", "jakarta.inject.jakarta.inject-api", "jakarta.annotation-api"),
			filepath.Join(dir, "classes"), filepath.Join(dir, "jars", "*"))
	}
	dir, err := k.Cached("maven", func(dir string) error {
		for _, runtime := range k.Jars("org.eclipse.m2e.maven.runtime") {
			if err := extract(runtime, "jars", filepath.Join(dir, "jars")); err != nil {
				return err
			}
		}
		return k.compile(ctx, dir, filepath.Join(dir, "classes"), classpath(dir), "--release", "8")
	})
	return strings.Join(classpath(dir), string(os.PathListSeparator)), err
}

// GradleScript returns one of the init scripts, by its file's name.
func (k Kit) GradleScript(name string) (string, error) {
	dir, err := k.Cached("gradle", func(string) error { return nil })
	return filepath.Join(dir, name), err
}

// Cached returns a folder that fill has populated. It starts with the helper's sources, if there is a helper of that
// name, and is rebuilt when they or the server change.
func (k Kit) Cached(name string, fill func(dir string) error) (string, error) {
	entries, _ := sources.ReadDir(name)
	digest := sha256.New()
	for _, jar := range k.Jars("org.eclipse.jdt.ls.core") {
		digest.Write([]byte(filepath.Base(jar)))
	}
	contents := map[string][]byte{}
	for _, entry := range entries {
		contents[entry.Name()], _ = sources.ReadFile(name + "/" + entry.Name())
		digest.Write(contents[entry.Name()])
	}
	final := filepath.Join(k.Dir, fmt.Sprintf("%s-%x", name, digest.Sum(nil)[:6]))
	if _, err := os.Stat(final); err == nil {
		return final, nil
	}
	dir, err := os.MkdirTemp(k.Dir, "partial-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(dir) //nolint:errcheck // It is gone already, unless the build failed.
	for file, content := range contents {
		if err := os.WriteFile(filepath.Join(dir, file), content, 0o600); err != nil {
			return "", err
		}
	}
	if err := fill(dir); err != nil {
		return "", fmt.Errorf("preparing %s: %w", name, err)
	}
	if err := os.Rename(dir, final); err != nil {
		if _, lost := os.Stat(final); lost != nil { // Otherwise another process was quicker.
			return "", err
		}
	}
	return final, nil
}

func (k Kit) compile(ctx context.Context, dir, classes string, classpath []string, options ...string) error {
	progress.Report(ctx, "preparing the Java engine for its first use")
	files, err := fs.Glob(os.DirFS(dir), "*.java")
	if err != nil {
		return err
	}
	args := []string{
		"-J-XX:TieredStopAtLevel=1", "-J-XX:+UseSerialGC", "-proc:none", "-nowarn", "-encoding", "UTF-8",
		"-d", classes, "-cp", strings.Join(classpath, string(os.PathListSeparator)),
	}
	spec := proc.Spec{Path: filepath.Join(k.JDK, "bin", "javac"), Args: slices.Concat(args, options, files), Dir: dir, Env: k.Env}
	return proc.Lines(ctx, spec, func(string) {})
}

// extract copies a folder out of a bundle, which is a jar or has been unpacked.
func extract(bundle, folder, to string) error {
	content := os.DirFS(bundle)
	if archive, err := zip.OpenReader(bundle); err == nil {
		defer archive.Close() //nolint:errcheck // It was only read.
		content = archive
	}
	inside, err := fs.Sub(content, folder)
	if err != nil {
		return err
	}
	return os.CopyFS(to, inside)
}
