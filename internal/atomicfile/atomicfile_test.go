//go:build unix

package atomicfile

import (
	"io/fs"
	"os"
	"path/filepath"
	"testing"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func modeOf(t *testing.T, path string) fs.FileMode {
	t.Helper()
	info, err := os.Lstat(path)
	must(t, err)
	return info.Mode()
}

func TestWriteKeepsLinkAndMode(t *testing.T) {
	dir := t.TempDir()
	target, link := filepath.Join(dir, "target"), filepath.Join(dir, "link")
	must(t, os.WriteFile(target, []byte("old"), 0o600))
	must(t, os.Chmod(target, 0o640))
	must(t, os.Symlink(target, link))

	must(t, Write(link, []byte("new"), 0o600))

	if got, _ := os.ReadFile(target); string(got) != "new" {
		t.Errorf("the target holds %q", got)
	}
	if modeOf(t, link)&fs.ModeSymlink == 0 || modeOf(t, target).Perm() != 0o640 {
		t.Errorf("link %v, target %v", modeOf(t, link), modeOf(t, target))
	}
	if entries, _ := os.ReadDir(dir); len(entries) != 2 {
		t.Errorf("a temporary file is left: %v", entries)
	}
}

func TestWritePrivateTightensFolderAndFile(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "secret")
	must(t, os.Chmod(dir, 0o755))
	must(t, os.WriteFile(path, nil, 0o644))

	must(t, WritePrivate(path, []byte("x")))

	if modeOf(t, dir).Perm() != 0o700 || modeOf(t, path).Perm() != 0o600 {
		t.Errorf("folder %v, file %v", modeOf(t, dir), modeOf(t, path))
	}
}

func TestSharedFolderIsRefusedAndLeftOpen(t *testing.T) {
	dir := t.TempDir()
	must(t, os.Chmod(dir, 0o777|fs.ModeSticky))
	if err := WritePrivate(filepath.Join(dir, "secret"), nil); err == nil {
		t.Error("a secret went into a shared folder")
	}
	if modeOf(t, dir).Perm() != 0o777 {
		t.Errorf("the shared folder became %v", modeOf(t, dir))
	}
}
