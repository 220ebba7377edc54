// Package bench measures Sextant and its peers side by side on a Go or Maven repository, and checks their
// answers against the compiler's. On SQLAlchemy it measures against ty's command.
// It is all in tests with the tag peers, which `make bench REPO=DIR` runs.
package bench
