//go:build unix

package engines

import (
	"archive/zip"
	"bytes"
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"sync"
	"testing"

	"sextant/internal/progress"
)

type outcome struct {
	found Found
	err   error
}

// startInstall returns once the install has reported the words.
func startInstall(ctx context.Context, t *testing.T, m *Manager, p Program, words string) <-chan outcome {
	t.Helper()
	heard, done := make(chan struct{}), make(chan outcome, 1)
	hear := sync.OnceFunc(func() { close(heard) })
	ctx = progress.With(ctx, func(message string) {
		if strings.Contains(message, words) {
			hear()
		}
	})
	go func() {
		found, err := m.Install(ctx, p)
		done <- outcome{found, err}
	}()
	receive(t, heard)
	return done
}

func zipped(t *testing.T, entries ...entry) []byte {
	t.Helper()
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	for _, e := range entries {
		header := &zip.FileHeader{Name: e.name}
		header.SetMode(0o755)
		file, err := archive.CreateHeader(header)
		if err != nil {
			t.Fatal(err)
		}
		_, _ = file.Write([]byte(e.content))
	}
	if err := archive.Close(); err != nil {
		t.Fatal(err)
	}
	return packed.Bytes()
}

func TestEnsureInstallsOnceAndOnlyWhenAllowed(t *testing.T) {
	home, _ := scratchUser(t)
	var announced []string
	m := NewManager(Options{Dir: home + "/engines", OnInstall: func(message string) { announced = append(announced, message) }})
	source := newMirror(t, "w.zip", zipped(t, entry{name: "top/bin/widget", content: widgetScript("2.1.0")}))
	p := widget(Archive{"plan9/mips": {}}, Archive{runtime.GOOS + "/" + runtime.GOARCH: source.Download})
	_, err := m.Ensure(t.Context(), p)
	wantMissing(t, err)

	m.Configure(Config{Install: true})
	for range 2 {
		if found, err := m.Ensure(t.Context(), p); err != nil || found.Source != FromInstall {
			t.Fatalf("got %+v, %v", found, err)
		}
	}
	if source.requests.Load() != 1 || len(announced) != 2 || !strings.HasPrefix(announced[1], "Installed Widget 2.1.0") {
		t.Errorf("%d downloads, announced as %q", source.requests.Load(), announced)
	}
}

func TestADamagedCopyIsInstalledAgain(t *testing.T) {
	_, m := scratchUser(t)
	p := widget(newMirror(t, "w.tar.gz", widgetTarball(t)).recipe())
	first, err := m.Install(t.Context(), p)
	if err != nil {
		t.Fatal(err)
	}
	remove(t, resolved(first.Path))
	if again, err := m.Install(t.Context(), p); again != first || err != nil {
		t.Errorf("got %+v, %v", again, err)
	}
}

func TestAFailedInstallSaysWhyAndLeavesNothing(t *testing.T) {
	good, outside := widgetTarball(t), t.TempDir()
	for name, c := range map[string]struct {
		content []byte
		spoil   func(*Download)
		cause   string
	}{
		"a wrong digest":  {good, func(d *Download) { d.SHA256 = strings.Repeat("0", 64) }, "should be 0000"},
		"a missing file":  {good, func(d *Download) { d.URL += "x" }, "404"},
		"no archive":      {[]byte("<html>Sign in first</html>"), nil, "unpacking"},
		"another version": {tarball(t, entry{name: "widget", content: widgetScript("9")}), nil, "version 9"},
		"a path outward":  {tarball(t, entry{name: "../../../stray", content: "x"}), nil, "escapes"},
		"a link outward":  {tarball(t, entry{name: "out", target: outside}, entry{name: "out/stray", content: "x"}), nil, "unpacking"},
	} {
		t.Run(name, func(t *testing.T) {
			home, m := scratchUser(t)
			source := newMirror(t, "w.tar.gz", c.content)
			if c.spoil != nil {
				c.spoil(&source.Download)
			}
			p := widget(source.recipe())
			_, err := m.Install(t.Context(), p)
			wantMissing(t, err, "Widget 2.1.0 could not be installed", c.cause)
			wantMissing(t, m.Status(t.Context(), p).Err, c.cause)
			wantNothingLeft(t, m)
			for _, dir := range []string{home, outside} {
				if _, err := os.Lstat(dir + "/stray"); err == nil {
					t.Errorf("a file was written in %s", dir)
				}
			}
		})
	}
}

func TestACancelledInstallLeavesNothing(t *testing.T) {
	_, m := scratchUser(t)
	source := newMirror(t, "w.tar.gz", widgetTarball(t))
	source.holding.Store(true)
	p := widget(source.recipe())
	ctx, cancel := context.WithCancel(t.Context())
	done := startInstall(ctx, t, m, p, "from http")
	receive(t, source.halfway)
	if status := m.Status(t.Context(), p); !status.Installing || !strings.Contains(status.Progress, "Installing Widget") {
		t.Errorf("meanwhile, status = %+v", status)
	}
	cancel()
	if got := receive(t, done); !errors.Is(got.err, context.Canceled) {
		t.Errorf("got %+v", got)
	}
	wantNothingLeft(t, m)
	wantMissing(t, m.Status(t.Context(), p).Err, "was not found")
}

func TestCallersShareAnInstall(t *testing.T) {
	_, m := scratchUser(t)
	source := newMirror(t, "w.tar.gz", widgetTarball(t))
	source.holding.Store(true)
	p := widget(source.recipe())
	ctx, leave := context.WithCancel(t.Context())
	first := startInstall(ctx, t, m, p, "from http")
	second := startInstall(t.Context(), t, m, p, "from http")
	// A second manager meets the first only at the lock, as another process would.
	third := startInstall(t.Context(), t, NewManager(Options{Dir: m.Dir()}), p, "Waiting for another Sextant")

	leave()
	if got := receive(t, first); !errors.Is(got.err, context.Canceled) {
		t.Errorf("the caller who left got %+v", got)
	}
	close(source.proceed)
	a, b := receive(t, second), receive(t, third)
	if a.err != nil || a != b || source.requests.Load() != 1 {
		t.Errorf("got %+v and %+v, with %d downloads", a, b, source.requests.Load())
	}
}

func TestAnInstallKilledMidwayIsRedone(t *testing.T) {
	_, m := scratchUser(t)
	source := newMirror(t, "w.tar.gz", widgetTarball(t))
	source.holding.Store(true)
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	other := exec.CommandContext(t.Context(), self)
	other.Env = append(os.Environ(), otherProcess+"="+source.URL+" "+source.SHA256, "SEXTANT_ENGINES="+m.Dir())
	if err := other.Start(); err != nil {
		t.Fatal(err)
	}
	receive(t, source.halfway)
	source.holding.Store(false)
	p := widget(source.recipe())
	// This is as far as it could have got without finishing.
	debris := write(t, filepath.Join(m.folder(p), "bin", "widget"), widgetScript("2.1.0"))
	_, err = m.Find(t.Context(), p)
	wantMissing(t, err, "was not found")

	done := startInstall(t.Context(), t, m, p, "Waiting for another Sextant")
	_ = other.Process.Kill()
	_ = other.Wait()
	if got := receive(t, done); got.err != nil || got.found.Version != "2.1.0" {
		t.Errorf("got %+v", got)
	}
	if _, err := os.Stat(debris); err == nil {
		t.Error("the killed install's files are still there")
	}
}

func TestARefusingClientIsNotBypassed(t *testing.T) {
	home, m := scratchUser(t)
	write(t, home+"/bin/micromamba", "#!/bin/sh\necho \"blocked by policy: $*\" >&2; exit 1\n")
	source := newMirror(t, "w.tar.gz", widgetTarball(t))
	_, err := m.Install(t.Context(), widget(Conda{Package: "widget"}, source.recipe()))
	wantMissing(t, err, "blocked by policy", "--override-channels --channel conda-forge widget==2.1.0")
	wantNothingLeft(t, m)
	if source.requests.Load() != 0 {
		t.Error("the archive was fetched instead")
	}
}

func TestWithNoUsableRecipeEachIsExplained(t *testing.T) {
	home, m := scratchUser(t)
	write(t, home+"/bin/brew", "#!/bin/sh\necho '{\"formulae\":[{\"versions\":{\"stable\":\"3.1\"}}]}'\n")
	_, err := m.Install(t.Context(), widget(Homebrew{Formula: "widget"}, Archive{"plan9/mips": {}}))
	wantMissing(t, err, "untested version 3.1", "no official download exists for "+runtime.GOOS)
}

func TestGoInstallIgnoresTheUsersBuildSettings(t *testing.T) {
	goCommand, err := exec.LookPath("go")
	if err != nil {
		t.Fatal(err)
	}
	buildCache, err := exec.Command(goCommand, "env", "GOCACHE").Output()
	if err != nil {
		t.Fatal(err)
	}
	_, m := scratchUser(t)
	proxy, modules := t.TempDir(), t.TempDir()
	const module = "example.test/widget/v2"
	write(t, proxy+"/"+module+"/@v/list", "v2.1.0\n")
	write(t, proxy+"/"+module+"/@v/v2.1.0.info", `{"Version":"v2.1.0"}`)
	write(t, proxy+"/"+module+"/@v/v2.1.0.mod", "module "+module+"\n")
	write(t, proxy+"/"+module+"/@v/v2.1.0.zip", string(zipped(
		t,
		entry{name: module + "@v2.1.0/go.mod", content: "module " + module + "\n"},
		entry{
			name:    module + "@v2.1.0/main.go",
			content: "package main\nimport \"os\"\nfunc main() { os.Stdout.WriteString(\"widget 2.1.0\") }\n",
		},
	)))
	for name, value := range map[string]string{
		"GOPROXY": "file://" + proxy, "GOSUMDB": "off", "GOMODCACHE": modules, "GOCACHE": strings.TrimSpace(string(buildCache)),
		"GOFLAGS": "-mod=vendor", "GOOS": "windows", "GOBIN": "/nowhere",
	} {
		t.Setenv(name, value)
	}
	// The module cache is read-only, which would fail the test's own clean-up.
	t.Cleanup(func() { _ = exec.Command("chmod", "-R", "u+w", modules).Run() })

	probe := Executable{Name: "go", Args: []string{"version"}, Version: regexp.MustCompile(`go(\d\S*)`)}
	toolchain := Program{Name: "go", Title: "Go", PreferExisting: true, Probe: probe}
	m.Configure(Config{Paths: map[string]string{"go": goCommand}})
	p := widget(GoInstall{Toolchain: toolchain, Package: module})
	found, err := m.Install(t.Context(), p)
	if want := (Found{Path: m.folder(p) + "/bin/widget", Version: "2.1.0", Source: FromInstall}); found != want || err != nil {
		t.Errorf("got %+v, %v; want %+v", found, err, want)
	}
}
