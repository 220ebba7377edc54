//go:build unix

package watchman

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"sextant/internal/text"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestAServerThatNeverListensIsGivenUp(t *testing.T) {
	usual := listenTimeout
	listenTimeout = 50 * time.Millisecond
	defer func() { listenTimeout = usual }()
	root, temporary := t.TempDir(), t.TempDir()
	t.Setenv("TMPDIR", temporary)
	check(t, os.Mkdir(filepath.Join(root, ".git"), 0o750))
	check(t, os.WriteFile(filepath.Join(root, "watchman"), []byte("#!/bin/sh\nexec sleep 1500\n"), 0o700))
	_, err := Start(t.Context(), []string{"PATH=" + root + ":/usr/bin:/bin"}, []string{root})
	if err == nil || !strings.Contains(err.Error(), "did not listen on its socket within 50ms") {
		t.Errorf("the start gave %v", err)
	}
	if left, _ := os.ReadDir(temporary); len(left) != 0 {
		t.Errorf("it left %v", left)
	}
}

func TestOnlyTheFoldersOfProcessesThatHaveEndedAreSwept(t *testing.T) {
	t.Setenv("TMPDIR", t.TempDir())
	live, liveLock, err := makeServerDir()
	check(t, err)
	dead, deadLock, err := makeServerDir()
	check(t, errors.Join(err, deadLock.Unlock()))
	young, err := os.MkdirTemp("", dirPrefix)
	check(t, err)
	foreign, err := os.MkdirTemp("", "other-")
	check(t, err)
	for _, dir := range []string{live, dead, foreign} {
		check(t, os.Chtimes(dir, time.Time{}, time.Now().Add(-2*minSweptAge)))
	}
	_, lock, err := makeServerDir()
	check(t, errors.Join(err, lock.Unlock(), liveLock.Unlock()))
	for dir, kept := range map[string]bool{live: true, dead: false, young: true, foreign: true} {
		if text.Exists(dir) != kept {
			t.Errorf("%s exists: %t", dir, !kept)
		}
	}
}
