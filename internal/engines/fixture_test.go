//go:build unix

package engines

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"context"
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"go.uber.org/goleak"

	"sextant/internal/fault"
)

// otherProcess names the variable that makes the test binary install a widget:
// its value is a URL and a digest.
const otherProcess = "ENGINES_TEST_INSTALL"

func TestMain(m *testing.M) {
	if url, digest, ok := strings.Cut(os.Getenv(otherProcess), " "); ok {
		_, err := NewManager(Options{}).Install(context.Background(), widget(Archive{AnyPlatform: {url, digest}}))
		fmt.Println(err)
		return
	}
	goleak.VerifyTestMain(m)
}

// widget is an engine small enough to be written by a test.
func widget(recipes ...Recipe) Program {
	return Program{
		Name: "widget", Title: "Widget", Language: "gadget", Version: "2.1.0",
		Tested:  Range{Min: "2", Below: "3"},
		Probe:   Executable{Name: "widget", Version: regexp.MustCompile(`^widget (\S+)`)},
		Command: "widget",
		Homes:   []string{"~/widgets/*"},
		Recipes: recipes,
	}
}

func widgetScript(version string) string { return "#!/bin/sh\necho widget " + version + "\n" }

// scratchUser gives the test a home of its own and the PATH of an app started at
// login, with the home's bin folder in front.
func scratchUser(t *testing.T) (home string, m *Manager) {
	t.Helper()
	home = filepath.Join(t.TempDir(), "café [1]")
	write(t, filepath.Join(home, ".profile"), "")
	t.Setenv("HOME", home)
	t.Setenv("SHELL", "/bin/sh")
	t.Setenv("ENV", "")
	t.Setenv("PATH", home+"/bin:/usr/bin:/bin")
	return home, NewManager(Options{Dir: filepath.Join(home, "engines")})
}

func write(t *testing.T, path, content string) string {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o755); err != nil {
		t.Fatal(err)
	}
	return path
}

func remove(t *testing.T, path string) {
	t.Helper()
	if err := os.RemoveAll(path); err != nil {
		t.Fatal(err)
	}
}

func wantFound(t *testing.T, m *Manager, p Program, want Found) {
	t.Helper()
	if got, err := m.Find(t.Context(), p); got != want || err != nil {
		t.Errorf("found %+v, %v; want %+v", got, err, want)
	}
}

func wantMissing(t *testing.T, err error, words ...string) {
	t.Helper()
	if !fault.Is(err, fault.EngineMissing) {
		t.Fatalf("got %v; want engine_missing", err)
	}
	for _, word := range words {
		if !strings.Contains(err.Error(), word) {
			t.Errorf("%q does not say %q", err, word)
		}
	}
}

// wantNothingLeft allows the lock file, which must stay for others to lock.
func wantNothingLeft(t *testing.T, m *Manager) {
	t.Helper()
	entries, _ := os.ReadDir(m.Dir())
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) != ".lock" {
			t.Errorf("%s was left behind", entry.Name())
		}
	}
}

// receive fails a test that would otherwise hang.
func receive[T any](t *testing.T, from <-chan T) T {
	t.Helper()
	select {
	case value := <-from:
		return value
	case <-time.After(time.Minute):
		t.Fatal("gave up waiting")
		panic("unreachable")
	}
}

// entry is a file of an archive, or a symbolic link if it has a target.
type entry struct{ name, content, target string }

func tarball(t *testing.T, entries ...entry) []byte {
	t.Helper()
	var packed bytes.Buffer
	compressor := gzip.NewWriter(&packed)
	archive := tar.NewWriter(compressor)
	for _, e := range entries {
		header := &tar.Header{Name: e.name, Mode: 0o555, Size: int64(len(e.content))}
		if e.target != "" {
			header.Typeflag, header.Linkname = tar.TypeSymlink, e.target
		}
		if err := archive.WriteHeader(header); err != nil {
			t.Fatal(err)
		}
		_, _ = archive.Write([]byte(e.content))
	}
	if archive.Close() != nil || compressor.Close() != nil {
		t.Fatal("the archive is incomplete")
	}
	return packed.Bytes()
}

func widgetTarball(t *testing.T) []byte {
	t.Helper()
	return tarball(t,
		entry{name: "widget-2.1.0/lib/real", content: widgetScript("2.1.0")},
		entry{name: "widget-2.1.0/bin/widget", target: "../lib/real"})
}

// mirror serves one file. It can be told to stop halfway through.
type mirror struct {
	Download
	requests atomic.Int32
	holding  atomic.Bool
	halfway  chan struct{}
	proceed  chan struct{}
}

func newMirror(t *testing.T, name string, content []byte) *mirror {
	t.Helper()
	m := &mirror{halfway: make(chan struct{}, 8), proceed: make(chan struct{})}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		m.requests.Add(1)
		if r.URL.Path != "/"+name {
			http.NotFound(w, r)
			return
		}
		_, _ = w.Write(content[:len(content)/2])
		if m.holding.Load() {
			_ = http.NewResponseController(w).Flush()
			m.halfway <- struct{}{}
			select {
			case <-m.proceed:
			case <-r.Context().Done():
				return
			}
		}
		_, _ = w.Write(content[len(content)/2:])
	}))
	t.Cleanup(server.Close)
	m.Download = Download{URL: server.URL + "/" + name, SHA256: fmt.Sprintf("%x", sha256.Sum256(content))}
	return m
}

func (m *mirror) recipe() Archive { return Archive{AnyPlatform: m.Download} }
