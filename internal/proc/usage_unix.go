//go:build linux || darwin

package proc

import (
	"fmt"
	"strings"
	"time"
)

// usage is what processes take of the machine.
type usage struct {
	resident int64
	cpu      time.Duration
}

// parseUsage adds up what macOS prints for `ps -o rss=,time=`.
func parseUsage(output string) (total usage) {
	for line := range strings.Lines(output) {
		var kibibytes int64
		var clock string
		if _, err := fmt.Sscan(line, &kibibytes, &clock); err != nil {
			continue
		}
		// The form is minutes:seconds.hundredths, with the locale's decimal mark.
		cpu, _ := time.ParseDuration(strings.NewReplacer(":", "m", ",", ".").Replace(clock) + "s")
		total.resident += kibibytes * 1024
		total.cpu += cpu
	}
	return total
}

// A recentSize is the last measurement of a tree's memory.
type recentSize struct {
	bytes   int64
	expires time.Time
}

func (r *recentSize) get(lifetime time.Duration, measure func() int64) int64 {
	if !time.Now().Before(r.expires) {
		r.bytes = measure()
		r.expires = time.Now().Add(lifetime)
	}
	return r.bytes
}
