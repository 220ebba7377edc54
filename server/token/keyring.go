package token

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	system "github.com/zalando/go-keyring"

	"sextant/internal/fault"
	"sextant/internal/safe"
)

// service names Sextant's entries in the keyring.
const service = "sextant"

// outageError is a failure of the keyring that may pass.
type outageError struct {
	// condition completes "the keyring …".
	condition    string
	remedy       string
	longestPause time.Duration
}

func (e *outageError) Error() string { return "the keyring " + e.condition }

func (e *outageError) explain() error {
	return fault.New(fault.NotReady, "the keyring for Sextant's token %s", e.condition).
		WithHint("%s To do without it, run `sextant token regenerate --store file` and connect your agents again.", e.remedy)
}

var (
	errNoEntry = system.ErrNotFound
	errAbsent  = &outageError{"is not running", "Start it, or run Sextant in your desktop session.", 3 * time.Second}
	errLocked  = &outageError{"is locked", "Unlock it.", 3 * time.Second}
	errSilent  = &outageError{"is not responding", "Look for a password prompt, or restart the keyring.", 3 * time.Second}
)

// worthWaitingFor distinguishes a keyring that is unavailable from none at all.
func worthWaitingFor(err error) bool {
	return errors.Is(err, errLocked) || errors.Is(err, errSilent)
}

// keyring is one entry in the system's keyring.
type keyring struct {
	account string
	// prompted is set once the user has been asked to unlock, however often we try again.
	prompted atomic.Bool
}

func (k *keyring) get(ctx context.Context) (string, error) {
	return k.call(ctx, func() (string, error) { return system.Get(service, k.account) })
}

func (k *keyring) set(ctx context.Context, token string) error {
	_, err := k.call(ctx, func() (string, error) { return "", system.Set(service, k.account, token) })
	return err
}

// call bounds an operation of the library, which has no deadlines of its own.
func (k *keyring) call(ctx context.Context, operation func() (string, error)) (string, error) {
	if err := probe(ctx); err != nil {
		if errors.Is(err, errLocked) {
			// Reading is what brings up the desktop's password prompt. It must
			// not be a write, which could land after its caller gave up.
			if !k.prompted.Swap(true) {
				safe.Go(func() { _, _ = system.Get(service, k.account) })
			}
		}
		return "", err
	}
	var value string
	done := safe.Start(func() (err error) {
		value, err = operation()
		return err
	})
	select {
	case <-ctx.Done():
		return "", errSilent
	case err := <-done:
		if err == nil || errors.Is(err, errNoEntry) {
			return value, err
		}
		// On macOS each attempt may show a dialog, so these come seldom.
		return "", &outageError{fmt.Sprintf("refused (%v)", err), "Unlock it and allow access.", time.Minute}
	}
}
