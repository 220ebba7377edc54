package app

import (
	"net"
	"strconv"

	"sextant/internal/fault"
	"sextant/internal/proc"
	"sextant/prefs"
)

// checkPort fails if the server could not listen on a port now.
func checkPort(port int) error {
	listener, err := net.Listen("tcp4", net.JoinHostPort("127.0.0.1", strconv.Itoa(port)))
	if err == nil {
		return listener.Close()
	}
	if held := heldPort(port); held != nil {
		return held.WithHint("Stop that program, or choose another port.")
	}
	return fault.New(fault.Busy, "port %d is already in use, or reserved", port).WithHint("Choose another port.")
}

// heldPort names the program that listens on a port. It is nil if none is known to.
func heldPort(port int) *fault.Error {
	holder := proc.Listening(port)
	if holder == "" {
		return nil
	}
	return fault.New(fault.Busy, "port %d is already in use by %s", port, holder)
}

// FreePort returns a port that nothing uses, from the one after a given one. It is 0 if there is none nearby.
func FreePort(after int) int {
	for port := max(after+1, prefs.MinPort); port <= min(after+100, prefs.MaxPort); port++ {
		if checkPort(port) == nil {
			return port
		}
	}
	return 0
}

// CheckPort fails if [Controller.SetPort] would refuse the port.
func (c *Controller) CheckPort(port int) error {
	if server := c.State().Server; server.Phase == Listening && server.Port == port {
		return nil
	}
	return checkPort(port)
}

// SetPort moves the server to another port. A busy one is refused, and the server stays where it is.
func (c *Controller) SetPort(port int) error {
	if err := c.CheckPort(port); err != nil && port >= prefs.MinPort && port <= prefs.MaxPort {
		return err
	}
	return c.update(func(s *prefs.Settings) { s.Port = port })
}
