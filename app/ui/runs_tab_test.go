//go:build !nogui && linux

package ui

import (
	"path/filepath"
	"strings"
	"testing"
)

func TestARunShowsItsOutputHoldsUpQuitAndIsStopped(t *testing.T) {
	u, root := openShop(t)
	write(t, filepath.Join(root, "main_test.go"), `package main

import ("testing"; "time")

func TestWrong(t *testing.T) { t.Error("2 is not 3") }

func TestHangs(t *testing.T) { time.Sleep(time.Hour) }
`)
	answer := make(chan string, 1)
	go func() { answer <- u.call("run_tests", "{}") }()
	u.openTab("Runs")
	u.sees("Running · ", "0 passed and 1 failed so far", "TestHangs")
	u.inTray("Running in " + filepath.Base(root))
	u.press("Output")
	u.until("the failure", func() bool { return strings.Contains(u.longText(), "2 is not 3") })

	u.inTray("Quit").Action()
	u.sees("Quit while something is running?")
	u.press("Cancel")
	u.inTray("Enable server").Action()
	u.sees("Turn off while something is running?")
	u.press("Cancel")
	u.press("Stop")
	u.sees("Stopped · ")
	<-answer
	if u.stopped.Load() || len(u.controller.State().ActiveRuns()) > 0 {
		t.Error("Sextant quit, or the run goes on")
	}
}
