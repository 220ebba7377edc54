package watch

import (
	"fmt"
	"runtime"

	"sextant/internal/proc"
)

// Method is a way to learn which files have changed.
type Method string

// The methods.
const (
	// Auto is the fastest method that is exact on the system.
	Auto Method = ""
	// Scan compares the stamp of every file.
	Scan Method = "scan"
	// Watchman asks Watchman which folders to scan.
	Watchman Method = "watchman"
	// Native takes the paths to compare from inotify.
	Native Method = "native"
)

// Variable is the environment variable that forces a method.
const Variable = "SEXTANT_WATCH"

// ParseMethod reads a value of Variable. It refuses a method that the system cannot have.
func ParseMethod(value string) (Method, error) { return parseMethod(value, runtime.GOOS) }

func parseMethod(value, goos string) (Method, error) {
	switch method := Method(value); {
	case method == Native && goos != "linux":
		return Auto, fmt.Errorf("%s is native, which only Linux has: set it to scan or watchman, or unset it", Variable)
	case method == Auto, method == Scan, method == Watchman, method == Native:
		return method, nil
	default:
		return Auto, fmt.Errorf("%s is %q: set it to scan, watchman or native, or unset it", Variable, value)
	}
}

// preferred returns the method that Auto tries, before it falls back to Scan.
//
// On macOS that is not Watchman. Its makers have seen FSEvents report a query's cookie before an earlier write, so a
// synchronised query can miss a change there, with no sign of it.
func preferred(goos string) Method {
	switch goos {
	case "linux":
		return Native
	case "windows":
		return Watchman
	default:
		return Scan
	}
}

// Expected returns the method that a local repository gets, given the environment in which Watchman is looked for.
func (m Method) Expected(env []string) Method {
	if m != Auto {
		return m
	}
	method := preferred(runtime.GOOS)
	if method == Watchman && len(proc.LookPathAll("watchman", env)) == 0 {
		return Scan
	}
	return method
}

// UnavailableError means that the method which was forced cannot be used.
type UnavailableError struct {
	Method Method
	Err    error
}

func (e *UnavailableError) Error() string {
	return fmt.Sprintf("%s is %s, which cannot be used: %v", Variable, e.Method, e.Err)
}

func (e *UnavailableError) Unwrap() error { return e.Err }
