// Package e2e tests the real binary as a user runs it: with real engines, a real
// keyring and a real window, each in a scratch home folder. The tests are for
// Linux, and `make test` installs what they need.
package e2e
