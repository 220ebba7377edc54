//go:build unix

package suite

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"sextant/internal/backend/builtin"
	"sextant/internal/backend/golang"
	"sextant/internal/backend/rust"
	"sextant/internal/engines"
	"sextant/internal/lang"
	"sextant/internal/proc"
)

// A stockMachine has git, the commands that a test adds, and no engine. A local server stands in for the makers' sites.
type stockMachine struct {
	t         *testing.T
	home, bin string
	env       []string
}

func newStockMachine(t *testing.T, s *testLanguage, commands ...string) *stockMachine {
	t.Helper()
	s.skipUnlessSelected(t)
	t.Parallel()
	m := &stockMachine{t: t, home: filepath.Join(t.TempDir(), "Jane Doé")}
	m.bin = filepath.Join(m.home, "bin")
	m.check(os.MkdirAll(m.bin, 0o700))
	// The registries' settings stay. What could lead to a package client or an engine does not.
	m.env = slices.DeleteFunc(slices.Clone(machineEnv), func(entry string) bool {
		return slices.ContainsFunc(strings.Fields("MAMBA_ CONDA_ HOMEBREW_ RUSTUP_ CARGO_ NVM_ JAVA_ JDTLS_ GOBIN GOPATH VIRTUAL_ENV XDG_"),
			func(prefix string) bool { return strings.HasPrefix(entry, prefix) })
	})
	m.env = append(m.env, "HOME="+m.home, "PATH="+m.bin)
	for _, command := range append(commands, "git") {
		path, err := proc.LookPath(command, machineEnv)
		m.check(err)
		m.link(path, filepath.Join(m.bin, command))
	}
	return m
}

func (m *stockMachine) check(err error) {
	m.t.Helper()
	if err != nil {
		m.t.Fatal(err)
	}
}

func (m *stockMachine) link(target, path string) {
	m.t.Helper()
	m.check(errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.Symlink(target, path)))
}

func (m *stockMachine) write(path, content string) {
	m.t.Helper()
	m.check(errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(content), 0o700)))
}

// output runs a command of the real machine.
func (m *stockMachine) output(command string, args ...string) string {
	m.t.Helper()
	output, err := proc.Output(m.t.Context(), proc.Spec{Path: command, Args: args, Env: machineEnv})
	m.check(err)
	return strings.TrimSpace(string(output))
}

func (m *stockMachine) installed(p engines.Program) string {
	m.t.Helper()
	found, err := sharedEngines.Find(m.t.Context(), p)
	m.check(err)
	return found.Path
}

func launcher(program string, args ...string) string {
	return "#!/bin/sh\nexec '" + strings.Join(append([]string{program}, args...), "' '") + "' \"$@\"\n"
}

func (m *stockMachine) serve(name string, content []byte) engines.Download {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(content) }))
	m.t.Cleanup(server.Close)
	return engines.Download{URL: server.URL + "/" + name, SHA256: fmt.Sprintf("%x", sha256.Sum256(content))}
}

// pack returns files in the format that a name ends in. A plain .gz holds the file "top/bin/program".
func (m *stockMachine) pack(name string, files fs.FS, program string) []byte {
	var packed bytes.Buffer
	if strings.HasSuffix(name, ".zip") {
		archive := zip.NewWriter(&packed)
		m.check(errors.Join(archive.AddFS(files), archive.Close()))
		return packed.Bytes()
	}
	compressor, err := gzip.NewWriterLevel(&packed, gzip.NoCompression)
	m.check(err)
	if strings.HasSuffix(name, ".tar.gz") {
		archive := tar.NewWriter(compressor)
		m.check(errors.Join(archive.AddFS(files), archive.Close()))
	} else {
		content, unread := fs.ReadFile(files, "top/bin/"+program)
		_, err = compressor.Write(content)
		m.check(errors.Join(unread, err))
	}
	m.check(compressor.Close())
	return packed.Bytes()
}

// substitute serves an archive of the original's format that leads to the real program of the other tests.
func (m *stockMachine) substitute(p engines.Program, original engines.Download) engines.Download {
	if p.Name == rust.Analyzer().Name {
		p = rust.Analyzer()
	}
	path := m.installed(p)
	files := fstest.MapFS{}
	entries, err := os.ReadDir(path)
	if err != nil {
		files["top/bin/"+p.Name] = &fstest.MapFile{Data: []byte(launcher(path)), Mode: 0o755}
	}
	for _, entry := range entries {
		files["top/"+entry.Name()] = &fstest.MapFile{Data: []byte(filepath.Join(path, entry.Name())), Mode: fs.ModeSymlink}
	}
	name := filepath.Base(original.URL)
	return m.serve(name, m.pack(name, files, p.Name))
}

// wantReferences asks for the uses of the sample's symbol, and checks how the engine was installed on the way.
func (m *stockMachine) wantReferences(s *testLanguage, installs ...string) *fixture {
	m.t.Helper()
	announced := make(chan string, 100)
	programs := engines.NewManager(engines.Options{
		Dir: filepath.Join(m.home, "engines"), Env: m.env, Substitute: m.substitute,
		OnInstall: func(message string) { announced <- message },
	})
	programs.Configure(engines.Config{Install: true})
	languages := builtin.Languages()
	language := &languages[slices.IndexFunc(languages, func(l lang.Language) bool { return l.Name == s.name })]
	start := language.Start
	language.Start = func(ctx context.Context, options lang.StartOptions) (lang.Engine, error) {
		options.Programs = programs
		return start(ctx, options)
	}
	f := s.sample(m.t, "shop", languages...)
	if a := f.call("find_references", arguments{"symbol": s.symbol}); a.Total != s.uses || !a.Complete {
		m.t.Errorf("want all %d uses, got %s", s.uses, a.text)
	}
	f.replace(s.declaration, s.valid, s.broken)
	f.wantErrors(s.caller)

	var all string
	for len(announced) > 0 {
		all += <-announced + "\n"
	}
	for _, install := range installs {
		if !strings.Contains(all, install) {
			m.t.Errorf("nothing says %q in:\n%s", install, all)
		}
	}
	return f
}

func TestGoAloneIsEnough(t *testing.T) {
	m := newStockMachine(t, goSubject)
	goCommand := m.installed(golang.Go)
	m.link(goCommand, filepath.Join(m.bin, "go"))
	// The caches spare us most of gopls's build.
	m.env = append(m.env, "GOCACHE="+m.output(goCommand, "env", "GOCACHE"), "GOMODCACHE="+m.output(goCommand, "env", "GOMODCACHE"))
	m.offerGoLibraries()
	m.wantReferences(goSubject, "gopls with go install")
}

// offerGoLibraries puts the sample's modules before the real ones.
func (m *stockMachine) offerGoLibraries() {
	m.env = append(m.env, "GOPROXY="+os.Getenv("GOPROXY")+","+m.output("go", "env", "GOPROXY"))
}

func TestAJDKAloneIsEnough(t *testing.T) {
	m := newStockMachine(t, javaSubject, "java", "javac")
	m.link(filepath.Join(os.Getenv("HOME"), ".m2"), filepath.Join(m.home, ".m2"))
	m.wantReferences(javaSubject, "Eclipse JDT LS from http://127.0.0.1")
}

func TestNodeAloneIsEnough(t *testing.T) {
	newStockMachine(t, typescriptSubject, "node", "npm").wantReferences(typescriptSubject, "TypeScript with npm")
}

func TestACompilerAloneIsEnough(t *testing.T) {
	newStockMachine(t, cppSubject, "gcc").wantReferences(cppSubject)
}

func newPythonMachine(t *testing.T) *stockMachine {
	m := newStockMachine(t, pythonSubject)
	m.link(m.output("python3", "-c", "import sys; print(sys.executable)"), filepath.Join(m.bin, "python3"))
	return m
}

func TestPythonAloneIsEnough(t *testing.T) {
	newPythonMachine(t).wantReferences(pythonSubject, "ty with pip")
}

func TestAPythonWithoutPipIsEnough(t *testing.T) {
	m := newPythonMachine(t)
	m.write(filepath.Join(m.home, "broken", "pip", "__init__.py"), "raise SystemExit('No module named pip')\n")
	m.env = append(m.env, "PYTHONPATH="+filepath.Join(m.home, "broken"))
	m.wantReferences(pythonSubject, "uv from http://127.0.0.1", "ty with uv")
}
