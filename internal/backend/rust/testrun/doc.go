// Package testrun runs a Rust project's tests and programs with cargo, measures their coverage and debugs them.
//
// Every selected suite is compiled before any of them runs.
//
// # Workarounds for cargo
//
//   - Only cargo knows the environment that it gives a binary. We make lldb-dap its runner, which inherits that and
//     ignores the arguments.
//   - RUSTFLAGS would replace the project's own flags, and rebuild every dependency. We set the flags of each package's
//     profile, which is unstable in cargo 1.95.
//   - Build scripts and macros are instrumented along with their package, and would write their counts where they run.
//     Every command gets a folder for those.
package testrun
