// Package testrun builds a Go project, runs and measures its tests with go test, and debugs them with Delve.
//
// Tests run as go test -json -count=1 -timeout=0, once for each module or workspace. A failure is placed at its
// last logged line, because nothing distinguishes t.Error from t.Log. A clean build passes -a, because go clean
// -cache would clear every project's cache.
//
// Delve listens on a private socket and debugs one package at a time. Only the project is compiled without
// optimizations. Over DAP, Delve refuses to pass a stack variable to a call, and most locals are on the stack. We
// then make the call through Delve's own protocol, without that check.
package testrun
