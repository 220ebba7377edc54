package control

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"go.uber.org/goleak"

	"sextant/internal/fault"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func echo(_ context.Context, operation, argument string) (any, error) {
	if operation != "echo" {
		return nil, fault.New(fault.Unsupported, "no %s", operation).WithHint("Echo instead.")
	}
	return argument, nil
}

func TestOneInstanceAnswersAtAnyDepth(t *testing.T) {
	for name, below := range map[string]string{"near": "s", "deep": strings.Repeat("très profond/", 15)} {
		t.Run(name, func(t *testing.T) {
			dir := filepath.Join(t.TempDir(), below)
			if err := Call(t.Context(), dir, "echo", "", nil); !errors.Is(err, ErrNotRunning) {
				t.Fatalf("before the claim: %v", err)
			}
			instance, err := Claim(dir, "serve")
			if err != nil {
				t.Fatal(err)
			}
			instance.Serve(echo)

			var got string
			if err := Call(t.Context(), dir, "echo", "é\n", &got); got != "é\n" || err != nil {
				t.Errorf("got %q, %v", got, err)
			}
			err = Call(t.Context(), dir, "dance", "", nil)
			if !fault.Is(err, fault.Unsupported) ||
				err.Error() != "no dance. Echo instead." {
				t.Errorf("the error came back as %v", err)
			}
			var taken *TakenError
			if _, err := Claim(dir, "tray"); !errors.As(err, &taken) || taken.Owner.PID != os.Getpid() || taken.Owner.Mode != "serve" {
				t.Fatalf("a second claim gave %v", err)
			}
			if info, err := os.Stat(filepath.Dir(taken.Owner.Socket)); err != nil ||
				runtime.GOOS != "windows" && info.Mode().Perm() != 0o700 {
				t.Errorf("the socket's folder is %v, %v", info, err)
			}

			instance.Close()
			if _, err := os.Lstat(taken.Owner.Socket); err == nil {
				t.Error("the socket is left behind")
			}
			next, err := Claim(dir, "tray")
			if err != nil {
				t.Fatal(err)
			}
			next.Close()
		})
	}
}

func TestCloseEndsARequestInFlight(t *testing.T) {
	dir := t.TempDir()
	instance, err := Claim(dir, "serve")
	if err != nil {
		t.Fatal(err)
	}
	entered, returned := make(chan struct{}), make(chan error)
	instance.Serve(func(ctx context.Context, _, _ string) (any, error) {
		close(entered)
		<-ctx.Done()
		return nil, ctx.Err()
	})
	go func() { returned <- Call(t.Context(), dir, "hang", "", nil) }()
	<-entered
	instance.Close()
	if err := <-returned; !fault.Is(err, fault.Timeout) {
		t.Errorf("got %v", err)
	}
}
