//go:build unix

package suite

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"sextant/internal/backend/rust"
	"sextant/internal/proc"
)

// A rustToolchain is the real one of the other tests, in a folder without rust-analyzer and the library's source.
type rustToolchain struct{ real, sysroot, host string }

func (m *stockMachine) addRust(parent string) rustToolchain {
	r := rustToolchain{real: filepath.Dir(filepath.Dir(m.installed(rust.Analyzer())))}
	rustc := filepath.Join(r.real, "bin", "rustc")
	r.host = m.output(rustc, "--print", "host-tuple")
	r.sysroot = filepath.Join(parent, "stable-"+r.host)
	m.write(filepath.Join(r.sysroot, "bin", "rustc"), launcher(rustc, "--sysroot", r.sysroot))
	for _, part := range []string{"bin/cargo", "libexec", "lib/rustlib/" + r.host} {
		m.link(filepath.Join(r.real, part), filepath.Join(r.sysroot, part))
	}
	return r
}

func TestRustFromADistributionIsEnough(t *testing.T) {
	m := newStockMachine(t, rustSubject)
	r := m.addRust(m.home)
	m.link(filepath.Join(r.real, "lib/rustlib/src"), filepath.Join(r.sysroot, "lib/rustlib/src"))
	m.link(filepath.Join(r.sysroot, "bin", "rustc"), filepath.Join(m.bin, "rustc"))
	f := m.wantReferences(rustSubject, "rust-analyzer from http://127.0.0.1")
	if a := f.callAs(f.client, "format", arguments{"path": rustSubject.declaration}); !strings.Contains(a.text, "has no rustfmt") {
		t.Errorf("without rustfmt, format gave %s", a.text)
	}
}

func TestRustupAloneIsEnough(t *testing.T) {
	rustup, err := proc.LookPath("rustup", machineEnv)
	if err != nil {
		t.Skip("there is no rustup")
	}
	m := newStockMachine(t, rustSubject)
	for _, proxy := range []string{"rustup", "rustc", "cargo", "rust-analyzer"} {
		m.link(rustup, filepath.Join(m.bin, proxy))
	}
	rustupHome := filepath.Join(m.home, ".rustup")
	r := m.addRust(filepath.Join(rustupHome, "toolchains"))
	m.write(filepath.Join(rustupHome, "settings.toml"), fmt.Sprintf("version = \"12\"\ndefault_toolchain = %q\n", filepath.Base(r.sysroot)))
	for name, content := range map[string]string{
		"multirust-channel-manifest.toml": m.rustChannel(r),
		"multirust-config.toml":           "config_version = \"1\"\ncomponents = []\n",
		"rust-installer-version":          "3",
		"components":                      "",
	} {
		m.write(filepath.Join(r.sysroot, "lib", "rustlib", name), content)
	}
	m.wantReferences(rustSubject, "rust-analyzer with rustup")
}

// rustChannel returns a manifest whose two components are on a local server.
func (m *stockMachine) rustChannel(r rustToolchain) string {
	source := fstest.MapFS{}
	library := os.DirFS(filepath.Join(r.real, "lib/rustlib/src/rust/library"))
	m.check(fs.WalkDir(library, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || strings.HasPrefix(path, "stdarch/") {
			return err
		}
		content, err := fs.ReadFile(library, path)
		source["top/rust-src/lib/rustlib/src/rust/library/"+path] = &fstest.MapFile{Data: content, Mode: 0o644}
		return err
	}))
	analyzer := fstest.MapFS{
		"top/rust-analyzer/bin/rust-analyzer": {Data: []byte(launcher(filepath.Join(r.real, "bin", "rust-analyzer"))), Mode: 0o755},
	}
	manifest := fmt.Sprintf(`manifest-version = "2"
date = "2026-04-16"
[pkg.rust]
version = "stable"
[pkg.rust.target.%[1]s]
available = true
url = "http://127.0.0.1/unused.tar.gz"
hash = "0"
extensions = [{pkg = "rust-analyzer", target = %[1]q}, {pkg = "rust-src", target = %[1]q}]
`, r.host)
	for name, component := range map[string]struct {
		files    fstest.MapFS
		contents string
	}{"rust-analyzer": {analyzer, "file:bin/rust-analyzer\n"}, "rust-src": {source, "dir:lib/rustlib/src\n"}} {
		component.files["top/rust-installer-version"] = &fstest.MapFile{Data: []byte("3\n"), Mode: 0o644}
		component.files["top/components"] = &fstest.MapFile{Data: []byte(name + "\n"), Mode: 0o644}
		component.files["top/"+name+"/manifest.in"] = &fstest.MapFile{Data: []byte(component.contents), Mode: 0o644}
		dir := filepath.Join(m.home, "packing", name)
		m.check(os.CopyFS(dir, component.files))
		download := m.serve(name+".tar.gz", m.pack(".tar.gz", os.DirFS(dir), ""))
		manifest += fmt.Sprintf("[pkg.%s]\nversion = \"stable\"\n[pkg.%[1]s.target.%s]\navailable = true\nurl = %q\nhash = %q\n",
			name, r.host, download.URL, download.SHA256)
	}
	return manifest
}
