//go:build !nogui && !darwin

package ui

// leaveDock has nothing to do: only open windows show in a task bar, and a second launch is a second process.
func leaveDock(func()) {}
