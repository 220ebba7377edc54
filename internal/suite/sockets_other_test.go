//go:build !linux

package suite

// wantOnlyLoopback needs Linux's tables of sockets.
func (f *fixture) wantOnlyLoopback() { f.t.Log("the listening sockets are checked on Linux only") }
