package testrun

import (
	"archive/zip"
	"bytes"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"sextant/internal/text"
)

// classpathArgs passes a class path through a file in dir where it can, since it may not fit on a command line.
func classpathArgs(system string, java int, dir string, entries []string) ([]string, error) {
	classpath := strings.Join(entries, string(os.PathListSeparator))
	isASCII := !strings.ContainsFunc(classpath, func(r rune) bool { return r > unicode.MaxASCII })
	switch {
	case system == "windows" && (!isASCII || java <= 8):
		// There Java reads an argument file in the system's code page, and a command line is short.
		jar := filepath.Join(dir, "classpath.jar")
		return []string{"-cp", jar}, writeManifestJar(jar, entries)
	case java <= 8:
		return []string{"-cp", classpath}, nil
	}
	file := filepath.Join(dir, "classpath")
	escaped := strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(classpath)
	return []string{"@" + file}, os.WriteFile(file, []byte(`-cp "`+escaped+`"`), 0o600)
}

// maxManifestLine leaves room, in a manifest's 72 bytes, for the space that continues a line.
const maxManifestLine = 70

// writeManifestJar writes a jar that only names others. It does so by URLs, which are ASCII.
func writeManifestJar(path string, entries []string) error {
	header := []byte("Class-Path:")
	for _, entry := range entries {
		address := text.URI(entry)
		if info, err := os.Stat(entry); err == nil && info.IsDir() {
			address += "/"
		}
		header = append(header, " "+address...)
	}
	lines := slices.Collect(slices.Chunk(header, maxManifestLine))
	var jar bytes.Buffer
	archive := zip.NewWriter(&jar)
	manifest, err := archive.Create("META-INF/MANIFEST.MF")
	if err != nil {
		return err
	}
	_, err = io.WriteString(manifest, "Manifest-Version: 1.0\n"+string(bytes.Join(lines, []byte("\n ")))+"\n")
	return errors.Join(err, archive.Close(), os.WriteFile(path, jar.Bytes(), 0o600))
}
