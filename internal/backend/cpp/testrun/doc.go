// Package testrun builds a configured CMake project, and lists and runs its tests.
//
// # Workarounds for CMake and CTest
//
//   - Even --show-only writes a log where it runs, and evaluates scripts that may run the test programs. A listing
//     runs in a scratch folder, behind list.cmake, which leaves those scripts out.
//   - The JUnit report is written only at the end, and calls a missing program skipped where ctest counts a failure.
//     We read the verbose output, in which each line that a test prints follows its number.
//   - The pattern of -R has a size limit, so tests are selected by number.
//   - Make and Ninja go by modification times. If a source changed and kept an old time, the build is a clean one.
package testrun
