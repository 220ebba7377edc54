// Package testrun runs, measures and debugs a project's tests with its own Vitest, Jest or Mocha, or with node:test, and its
// scripts.
//
// The debugger uses V8's inspector from inside the test's process, so no inspector port is opened. Files then run
// one at a time, without the runner's default time limit. A breakpoint set during a test takes effect when the test
// next stops or waits for the event loop.
//
// Vitest and node:test report a test's start slightly late, so a test that immediately blocks or kills its process is reported
// under its file's name.
package testrun
