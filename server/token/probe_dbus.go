//go:build !darwin && !windows

package token

import (
	"context"
	"errors"
	"time"

	"github.com/godbus/dbus/v5"

	"sextant/internal/sessionbus"
)

const (
	secretService = "org.freedesktop.secrets"
	// probeTime is short so that a hung keyring is reported while we wait for it.
	probeTime = 8 * time.Second
)

// probe finds out whether the Secret Service is there and unlocked. The keyring
// library cannot: it would start a session bus on a machine that has none, and
// show a password prompt on every attempt.
func probe(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, probeTime)
	defer cancel()
	locked, err := collectionLocked(ctx)
	switch {
	case err == nil && locked:
		return errLocked
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return errSilent
	}
	return errAbsent
}

func collectionLocked(ctx context.Context) (locked bool, err error) {
	bus, err := sessionbus.Open(ctx)
	if err != nil {
		return false, err
	}
	defer func() { _ = bus.Close() }()
	// These are the collections that the library uses, in its order.
	var failures error
	for _, collection := range []dbus.ObjectPath{
		"/org/freedesktop/secrets/collection/login",
		"/org/freedesktop/secrets/aliases/default",
	} {
		err := bus.Object(secretService, collection).
			CallWithContext(ctx, "org.freedesktop.DBus.Properties.Get", 0, "org.freedesktop.Secret.Collection", "Locked").
			Store(&locked)
		if err == nil {
			return locked, nil
		}
		failures = errors.Join(failures, err)
	}
	return false, failures
}
