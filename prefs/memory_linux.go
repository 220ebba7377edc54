package prefs

import "golang.org/x/sys/unix"

func machineMemory() uint64 {
	var info unix.Sysinfo_t
	if unix.Sysinfo(&info) != nil {
		return assumedMemory
	}
	return uint64(info.Totalram) * uint64(info.Unit) //nolint:unconvert // The field has 32 bits on some processors.
}
