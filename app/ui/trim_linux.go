//go:build !nogui

package ui

// #include <malloc.h>
// static void trim(void) {
// #ifdef __GLIBC__
// 	malloc_trim(0);
// #endif
// }
import "C"

// trimNativeHeap returns what the OpenGL driver has freed, which glibc would keep.
func trimNativeHeap() { C.trim() }
