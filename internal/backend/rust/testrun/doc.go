// Package testrun runs a Rust project's tests with cargo test, and reads what they print.
//
// Every selected suite is compiled before any of them runs. There is no coverage or debug mode.
package testrun
