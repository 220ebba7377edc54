//go:build !linux && !darwin && !windows

package prefs

func machineMemory() uint64 { return assumedMemory }
