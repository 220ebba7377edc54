//go:build linux || darwin

package proc

import (
	"testing"
	"testing/synctest"
	"time"
)

func TestUsageIsReadFromMacOSsPs(t *testing.T) {
	got := parseUsage("  2048   0:01.50\n524288 135:02,25\n\n")
	want := usage{resident: 514 << 20, cpu: 135*time.Minute + 3750*time.Millisecond}
	if got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestRedrawsShareAMeasurementOfMemory(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var size recentSize
		var measurements, last int64
		for range 100 {
			last = size.get(3*time.Second, func() int64 {
				measurements++
				return measurements
			})
			time.Sleep(100 * time.Millisecond)
		}
		if measurements != 4 || last != 4 {
			t.Errorf("ten seconds of redraws took %d measurements, and ended with number %d", measurements, last)
		}
	})
}
