package logs

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func TestSecretsNeverReachTheFile(t *testing.T) {
	dir := t.TempDir()
	log := Open(dir, Instance)
	log.Hide("0123abcd")
	log.Warn("refused", "header", "Bearer 0123abcd")
	log.Close()
	got, _ := os.ReadFile(filepath.Join(dir, Instance))
	if strings.Contains(string(got), "0123abcd") || !strings.Contains(string(got), "Bearer [token]") {
		t.Errorf("the log holds %q", got)
	}
}

func TestLogRotates(t *testing.T) {
	dir := t.TempDir()
	log := Open(dir, Instance)
	for range 6 {
		log.Info(strings.Repeat("x", 1<<20))
	}
	log.Close()
	if files, _ := os.ReadDir(dir); len(files) != 2 {
		t.Errorf("6 MB of log gave %v", files)
	}
}

func TestCrashIsRecorded(t *testing.T) {
	if dir := os.Getenv("CRASH_INTO"); dir != "" {
		if err := RecordCrashes(dir); err != nil {
			t.Fatal(err)
		}
		panic("on purpose")
	}
	dir := t.TempDir()
	if _, _, found := LastCrash(dir); found {
		t.Fatal("an empty folder has a crash")
	}
	child := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^TestCrashIsRecorded$")
	child.Env = append(os.Environ(), "CRASH_INTO="+dir)
	if err := child.Run(); err == nil {
		t.Fatal("the child did not crash")
	}
	_, path, found := LastCrash(dir)
	if report, _ := os.ReadFile(path); !found || !strings.Contains(string(report), "panic: on purpose") {
		t.Errorf("found %v, report %q", found, report)
	}
}
