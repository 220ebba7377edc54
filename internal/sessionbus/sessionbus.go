// Package sessionbus connects to the desktop's D-Bus.
package sessionbus

import (
	"context"

	"github.com/godbus/dbus/v5"
)

// Open returns a private connection, which ends with the context. Unlike dbus.ConnectSessionBus,
// it starts no bus where there is none.
func Open(ctx context.Context) (*dbus.Conn, error) {
	bus, err := dbus.SessionBusPrivateNoAutoStartup(dbus.WithContext(ctx))
	if err != nil {
		return nil, err
	}
	if err = bus.Auth(nil); err == nil {
		err = bus.Hello()
	}
	if err != nil {
		_ = bus.Close()
		return nil, err
	}
	return bus, nil
}
