package prefs

import "golang.org/x/sys/unix"

func machineMemory() uint64 {
	size, err := unix.SysctlUint64("hw.memsize")
	if err != nil {
		return assumedMemory
	}
	return size
}
