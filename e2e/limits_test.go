//go:build linux

package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"sextant/internal/workspace"
)

// A limit on the size of files makes writes fail part of the way, as a full disk does, and needs no privilege.
func TestAFullDiskLosesNothing(t *testing.T) {
	m := newMachine(t, nogui)
	project := m.goProject("shop")
	large := m.write("shop/large.go", "package main\n\nvar _ = Total\n"+strings.Repeat("// more\n", 20_000))
	server, _ := m.serve("--project", project)
	state := func() (all string) {
		for _, path := range append(must(filepath.Glob(filepath.Join(project, "*"))), filepath.Join(m.state, "settings.json")) {
			all += path + string(must(os.ReadFile(path)))
		}
		return all
	}
	leaveRoom := func(size uint64) {
		check(unix.Prlimit(server.pid, unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: size, Max: unix.RLIM_INFINITY}, nil))
	}
	m.call("get_problems", "project=shop")
	before := state()
	// At first the journal does not fit, and then it does but the large file does not.
	for _, room := range []uint64{10, 100_000} {
		leaveRoom(room)
		mentions(t, m.fails(1, "call", "rename", "project=shop", "symbol=Total", "newName=Sum"), "too large")
		if room == 10 {
			mentions(t, m.fails(1, "trust", m.mkdir("code")), "too large")
		}
		if state() != before {
			t.Fatalf("with room for %d bytes, a file was changed or left behind", room)
		}
		mentions(t, m.call("find_references", "project=shop", "symbol=Total"), `"total": 2`)
	}
	leaveRoom(unix.RLIM_INFINITY)
	m.call("rename", "project=shop", "symbol=Total", "newName=Sum")
	mentions(t, string(must(os.ReadFile(large))), "var _ = Sum\n")
}

func TestASourceFileIsServedUpToItsLimitAndIsAGapBeyond(t *testing.T) {
	m := newMachine(t, nogui)
	m.serve("--project", m.goProject("shop"))
	const code = "package main\n\nvar _ = Total\n"
	full := code + strings.Repeat("\n", 8<<20-len(code))
	m.write("shop/large.go", full)
	mentions(t, m.call("find_references", "project=shop", "symbol=Total"), `"total": 2`, `"complete": true`)
	m.write("shop/large.go", full+"\n")
	mentions(t, m.call("find_references", "project=shop", "symbol=Total"), `"complete": false`, "large.go", "8 MiB")
	mentions(t, m.fails(1, "call", "get_outline", "project=shop", "path=large.go"), "8 MiB")
}

// BenchmarkFileLimit gives the time and memory for a project with as many sources as it may have, and with one more.
func BenchmarkFileLimit(b *testing.B) {
	m := newMachine(b, nogui)
	own := len(must(os.ReadDir(m.goProject("huge"))))
	// Ruby has no engine, so the cost of these is Sextant's alone.
	for n := range workspace.MaxSourceFiles - own {
		m.write(fmt.Sprintf("huge/p%d/f%d.rb", n/200, n), "")
	}
	for b.Loop() {
		server, _ := m.serve("--project", filepath.Join(m.home, "huge"))
		check(unix.Prlimit(server.pid, unix.RLIMIT_DATA, &unix.Rlimit{Cur: 2 << 30, Max: 2 << 30}, nil))
		timed := func(unit string, call func()) {
			begun := time.Now()
			call()
			b.ReportMetric(time.Since(begun).Seconds(), unit)
		}
		served := func() { mentions(b, m.call("find_references", "project=huge", "symbol=Total"), `"total": 1`) }
		timed("served-s", served)
		extra := m.write("huge/extra.rb", "")
		timed("refused-s", func() {
			mentions(b, m.fails(1, "call", "find_references", "project=huge", "symbol=Total"), "limit of 500000 source files")
		})
		check(os.Remove(extra))
		timed("served-again-s", served)
		b.ReportMetric(statusMB(server.pid, "VmHWM"), "peak-MB")
		server.stop(unix.SIGTERM)
	}
}
