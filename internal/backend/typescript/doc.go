package typescript

// # Workarounds for the server
//
//   - Its search omits projects that are not loaded, and require. Package generic resolves the other occurrences.
//   - It has no type hierarchy. Package generic reads class headers.
//   - It fetches type packages unless told not to, so we turn that off.
//   - On a move it updates only imports and tsconfig.json. We add the relative paths of assets, require, new URL,
//     jest.mock and vi.mock.
//
// # Tests and debugging
//
// The debugger uses V8's inspector from inside the test's process, so no inspector port is opened. Files then run
// one at a time, without the runner's default time limit. A breakpoint set during a test takes effect when the test
// next stops or waits for the event loop.
//
// Vitest reports a test's start slightly late, so a test that immediately blocks or kills its process is reported
// under its file's name.
