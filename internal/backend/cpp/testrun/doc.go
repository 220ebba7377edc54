// Package testrun builds a configured CMake project, lists its tests, and runs and debugs those and its programs.
//
// # Workarounds for CMake and CTest
//
//   - Even --show-only writes a log where it runs, and evaluates scripts that may run the test programs. A listing
//     runs in a scratch folder, behind list.cmake, which leaves those scripts out.
//   - The JUnit report is written only at the end, and calls a missing program skipped where ctest counts a failure.
//     We read the verbose output, in which each line that a test prints follows its number.
//   - The pattern of -R has a size limit, so tests are selected by number.
//   - ctest cannot start a test under a debugger. We run its command ourselves, and apply its rules to the outcome.
//   - Only the file API says where a target's executable is, and only after CMake has run with a query in place. We
//     add one to the build folder when a program first runs.
//   - Make and Ninja go by modification times. If a source changed and kept an old time, the build is a clean one.
package testrun
