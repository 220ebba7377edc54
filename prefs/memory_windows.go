package prefs

import (
	"unsafe"

	"golang.org/x/sys/windows"
)

func machineMemory() uint64 {
	var kilobytes uint64
	installed := windows.NewLazySystemDLL("kernel32.dll").NewProc("GetPhysicallyInstalledSystemMemory")
	if ok, _, _ := installed.Call(uintptr(unsafe.Pointer(&kilobytes))); ok == 0 {
		return assumedMemory
	}
	return kilobytes << 10
}
