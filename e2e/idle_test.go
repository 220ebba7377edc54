//go:build linux

package e2e

import (
	"fmt"
	"os"
	"regexp"
	"strconv"
	"testing"
	"time"
)

// BenchmarkIdle reports what Sextant itself holds and uses while no agent calls:
// just after it starts, with a project open and a client connected, and as a tray app.
func BenchmarkIdle(b *testing.B) {
	for name, binary := range map[string]build{"nogui": nogui, "full": full} {
		b.Run(name+"/started", func(b *testing.B) {
			server, _ := newMachine(b, binary).serve()
			measureIdle(b, server.pid)
		})
		b.Run(name+"/after-calls", func(b *testing.B) {
			m := newMachine(b, binary)
			server, endpoint := m.serve("--project", m.goProject("shop"))
			agent := connect(b, endpoint.URL, endpoint.Token)
			for range 100 {
				mentions(b, agent.call("find_references", `{"symbol":"Total"}`), "main.go")
				mentions(b, agent.call("get_problems", `{}`), `"errorCount": 0`)
			}
			measureIdle(b, server.pid)
		})
	}
	for _, state := range []string{"never-opened", "open", "closed"} {
		b.Run("tray/window-"+state, func(b *testing.B) {
			m, bus, _ := newDesktop(b)
			m.configure(settings{"enabled": true, "noticeAccepted": true})
			tray := m.startTray(bus, "--background")
			m.endpoint()
			if state != "never-opened" {
				m.ok()
				m.sees("Sextant", "Listening on")
			}
			if state == "closed" {
				m.press("Sextant", "ctrl+w")
				eventually(b, "the window to close", func() bool { return m.window("Sextant") == "" })
			}
			measureIdle(b, tray.pid)
		})
	}
}

func measureIdle(b *testing.B, pid int) {
	const (
		settling, window = 8 * time.Second, 30 * time.Second
		// These index statFields. A tick is 10 ms.
		userTicks, systemTicks, residentPages = 11, 12, 21
	)
	field := func(index int) float64 { return must(strconv.ParseFloat(statFields(pid)[index], 64)) }
	time.Sleep(settling)
	before := field(userTicks) + field(systemTicks)
	for b.Loop() {
		time.Sleep(window)
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric((field(userTicks)+field(systemTicks)-before)*10/b.Elapsed().Minutes(), "cpu-ms/min")
	b.ReportMetric(field(residentPages)*float64(os.Getpagesize())/1e6, "resident-MB")
	b.ReportMetric(statusMB(pid, "RssAnon"), "of-which-not-files-MB")
}

// statusMB reads a size from /proc/PID/status.
func statusMB(pid int, name string) float64 {
	size := regexp.MustCompile(name + `:\s+(\d+)`).FindSubmatch(must(os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))))
	return must(strconv.ParseFloat(string(size[1]), 64)) * 1024 / 1e6
}
