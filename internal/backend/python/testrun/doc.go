// Package testrun runs a Python project's tests with pytest, measures them with coverage.py, and debugs them with
// debugpy. It also reads pytest's settings, and byte-compiles the sources as the project's build.
//
// pytest's cache and Python's bytecode are kept outside the project, and the project's own files are recompiled for
// each run. pytest-cov and the JUnit and HTML reports are turned off, and so is pytest-xdist for coverage and
// debugging. coverage.py and debugpy come from the engines folder. A repr runs on its own thread, and is abandoned
// after 1 s.
package testrun
