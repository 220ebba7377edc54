// Package lldb debugs native programs with lldb-dap, for the back ends of Rust and of C and C++.
//
// # Workarounds for lldb-dap
//
//   - Before version 21 it cannot print its version. We ask the lldb beside it.
//   - It gives the debuggee a terminal, which merges its streams and changes its line ends. We give it named pipes.
//   - It sends one event for each thread that has stopped, but any step resumes them all. We show those stops one
//     after another. The stop commands run after the last event, so their echo marks it.
//   - It stops at each of a line's locations, of which a macro makes several. We show the first in each pass.
//   - It goes on with a breakpoint's old condition. We remove the breakpoint, and set it again.
//   - It takes an expression that begins like one of its commands for that command. We set its mode to "variable".
//   - It reports a death by a signal as an exit with the signal's number. We compare that with the last stop.
//   - It does not say what C++ has thrown. We read the type information that __cxa_throw is given.
//   - In version 22 its new parser of variable paths never returns from some casts. We turn that off.
//   - By default it turns address randomization off, which a container forbids.
package lldb
