package discovery

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

func TestPublishReadWithdraw(t *testing.T) {
	f := File(filepath.Join(t.TempDir(), "state", "endpoint.json"))
	want := Endpoint{URL: "http://127.0.0.1:8642/mcp", Token: "secret", PID: os.Getpid(), Version: "1.2.3"}
	if err := f.Publish(want); err != nil {
		t.Fatal(err)
	}
	if got, err := f.Read(); got != want || err != nil {
		t.Errorf("got %+v, %v", got, err)
	}
	for range 2 {
		if err := f.Withdraw(); err != nil {
			t.Fatal(err)
		}
	}
	if _, err := f.Read(); !errors.Is(err, ErrNoServer) {
		t.Errorf("got %v", err)
	}
}

func TestFileOfADeadProcessGivesNoToken(t *testing.T) {
	finished := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^$")
	if err := finished.Run(); err != nil {
		t.Fatal(err)
	}
	f := File(filepath.Join(t.TempDir(), "endpoint.json"))
	if err := f.Publish(Endpoint{Token: "secret", PID: finished.Process.Pid}); err != nil {
		t.Fatal(err)
	}
	if got, err := f.Read(); got.Token != "" || !errors.Is(err, ErrNoServer) {
		t.Errorf("got %+v, %v", got, err)
	}
}
