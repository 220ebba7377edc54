// Package testrun builds a Java project, and runs, measures and debugs its tests.
//
// Tests run on the JUnit Platform, from a copy of the classes that the server has compiled. Where that cannot stand
// in for the build, as with TestNG or a code generator, Maven or Gradle runs them. JaCoCo measures coverage. The
// debugger is in the server's plugin, and each JVM connects to us, so that none listens on a port.
//
// The Java and Groovy programs that a run uses are in package helpers, which compiles and caches them.
package testrun
