package token

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"sextant/internal/fault"
)

// newStore has no keyring to reach. The tests with a real one are in e2e.
func newStore(t *testing.T) *Store {
	dir := t.TempDir()
	t.Setenv("DBUS_SESSION_BUS_ADDRESS", "unix:path="+filepath.Join(dir, "no-bus"))
	return NewStore(filepath.Join(dir, "state"), "test")
}

func TestFirstUseBySeveralAtOnceMakesOneToken(t *testing.T) {
	dir := newStore(t).dir
	tokens := make([]string, 8)
	var group sync.WaitGroup
	for i := range tokens {
		group.Go(func() { tokens[i], _ = NewStore(dir, "test").Load(t.Context(), nil) })
	}
	group.Wait()
	for _, token := range tokens {
		if token != tokens[0] || !wellFormed.MatchString(token) {
			t.Fatalf("got %q", tokens)
		}
	}
}

func TestDamagedTokenIsReportedAndNotReplaced(t *testing.T) {
	store := newStore(t)
	old, err := store.Load(t.Context(), nil)
	if err != nil || store.Place() != InFile {
		t.Fatalf("the token is in %q: %v", store.Place(), err)
	}
	for _, damage := range []func() error{
		func() error { return os.WriteFile(store.FilePath(), []byte("$(reboot)"), 0o600) },
		func() error { return os.Remove(store.FilePath()) },
	} {
		if err := damage(); err != nil {
			t.Fatal(err)
		}
		if token, err := store.Load(t.Context(), nil); err == nil || !strings.Contains(err.Error(), "sextant token regenerate") {
			t.Errorf("got %q, %v", token, err)
		}
	}
	fresh, err := store.Regenerate(t.Context(), Nowhere)
	if loaded, _ := store.Load(t.Context(), nil); err != nil || fresh == old || loaded != fresh {
		t.Errorf("after %q came %q, and %q is loaded: %v", old, fresh, loaded, err)
	}
}

func TestAbsentKeyringThatHoldsTheTokenIsWaitedFor(t *testing.T) {
	store := newStore(t)
	if err := store.record(InKeyring); err != nil {
		t.Fatal(err)
	}
	ctx, giveUp := context.WithCancel(t.Context())
	defer giveUp()
	attempts := 0
	_, err := store.Load(ctx, func(error) {
		attempts++
		if attempts == 2 {
			giveUp()
		}
	})
	if attempts != 2 || !fault.Is(err, fault.NotReady) || !strings.Contains(err.Error(), "is not running") {
		t.Errorf("after %d attempts: %v", attempts, err)
	}
	if _, err := os.Stat(store.FilePath()); err == nil || store.Place() != InKeyring {
		t.Error("a new token was made")
	}
}
