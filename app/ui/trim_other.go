//go:build !nogui && !linux

package ui

func trimNativeHeap() {}
