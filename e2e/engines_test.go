//go:build linux

package e2e

import (
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"sextant/internal/backend/golang"
	"sextant/internal/proc"
)

func TestEnginesStayOnLoopbackAndDieWithSextant(t *testing.T) {
	m := newMachine(t, nogui)
	project := m.goProject("shop")
	m.write("shop/src/shop/Cart.java", "package shop;\n\nclass Cart { int size = \"one\"; }\n")
	server, _ := m.serve("--project", project)
	eventually(t, "the Java problem", func() bool { return strings.Contains(m.call("get_problems"), `"upToDate": true`) })
	mentions(t, m.call("get_problems"), "Cart.java")

	family := descendants(server.pid)
	engines := m.status().Projects[0].Engines
	if len(engines) != 2 || !slices.Contains(family, engines[0].PID) || !slices.Contains(family, engines[1].PID) {
		t.Fatalf("the engines %+v are not two of the descendants %v", engines, family)
	}
	addresses := listeningAddresses(append(family, server.pid))
	if len(addresses) == 0 {
		t.Error("not even Sextant's own port was found")
	}
	for _, address := range addresses {
		if !address.IsLoopback() {
			t.Errorf("something listens on %v", address)
		}
	}

	server.stop(syscall.SIGKILL)
	// These five seconds are the promise. The engines are gone in milliseconds.
	for deadline := time.Now().Add(5 * time.Second); slices.ContainsFunc(family, proc.Alive); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("of %v, this is left: %d", family, family[slices.IndexFunc(family, proc.Alive)])
		}
	}
}

// statFields are those of /proc/PID/stat that follow the program's name, from the state on.
func statFields(pid int) []string {
	stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	return strings.Fields(string(stat[strings.LastIndexByte(string(stat), ')')+1:]))
}

func descendants(root int) []int {
	children := map[int][]int{}
	for _, entry := range must(os.ReadDir("/proc")) {
		pid, err := strconv.Atoi(entry.Name())
		if fields := statFields(pid); err == nil && len(fields) > 1 {
			parent := must(strconv.Atoi(fields[1]))
			children[parent] = append(children[parent], pid)
		}
	}
	family := children[root]
	for i := 0; i < len(family); i++ {
		family = append(family, children[family[i]]...)
	}
	return family
}

// listeningAddresses finds where the processes take TCP connections or UDP packets.
func listeningAddresses(pids []int) (addresses []net.IP) {
	open := map[string]bool{}
	for _, pid := range pids {
		for _, descriptor := range must(filepath.Glob(fmt.Sprintf("/proc/%d/fd/*", pid))) {
			target, _ := os.Readlink(descriptor)
			open[target] = true
		}
	}
	const listening, unconnected = "0A", "07"
	for table, state := range map[string]string{"tcp": listening, "tcp6": listening, "udp": unconnected, "udp6": unconnected} {
		content, _ := os.ReadFile("/proc/net/" + table) // A kernel with no IPv6 lacks two.
		for line := range strings.Lines(string(content)) {
			if fields := strings.Fields(line); fields[3] == state && open["socket:["+fields[9]+"]"] {
				digits, _, _ := strings.Cut(fields[1], ":")
				address := net.IP(must(hex.DecodeString(digits)))
				for word := range slices.Chunk(address, 4) {
					binary.BigEndian.PutUint32(word, binary.NativeEndian.Uint32(word))
				}
				addresses = append(addresses, address)
			}
		}
	}
	return addresses
}

func TestEnginesSetUpOnlyInTheLoginShellAreFound(t *testing.T) {
	m := newMachine(t, nogui)
	toolchain := strings.TrimSpace(string(must(exec.Command("go", "env", "GOROOT").Output())))
	bin := m.mkdir("somewhere/unusual")
	check(os.Symlink(filepath.Join(toolchain, "bin", "go"), filepath.Join(bin, "go")))
	check(os.Symlink(m.enginePath("gopls"), filepath.Join(bin, "gopls")))
	m.env["SEXTANT_ENGINES"], m.env["PATH"] = m.mkdir("no engines"), "/usr/bin:/bin"
	mentions(t, m.ok("engines", "list", "gopls"), "missing")

	m.write(".profile", "echo Welcome\nPATH=\"$HOME/somewhere/unusual:$PATH\"\nexport PATH\n")
	m.serve("--project", m.goProject("shop"))
	mentions(t, m.call("find_references", "symbol=Total"), `"path":"main.go"`, `"complete": true`)
	mentions(t, m.ok("engines", "list", "gopls"), "(PATH)")
}

func TestChangedEnginePathRestartsTheEngine(t *testing.T) {
	m := newMachine(t, nogui)
	m.serve("--project", m.goProject("shop"))
	old := m.awaitEngine()
	wrapper := m.write("own/gopls", fmt.Sprintf("#!/bin/sh\necho \"$$\" >>\"$0.runs\"\nexec '%s' \"$@\"\n", m.enginePath("gopls")))
	check(os.Chmod(wrapper, 0o700))
	m.configure(settings{"enginePaths": settings{"gopls": wrapper}})
	current := m.awaitEngine()
	runs := strings.Fields(string(must(os.ReadFile(wrapper + ".runs"))))
	if proc.Alive(old) ||
		!slices.Contains(runs, strconv.Itoa(current)) {
		t.Errorf("the engine was process %d and is %d; the new copy ran as %v", old, current, runs)
	}
}

func TestInstalledEngineStartsTheProjectThatLackedIt(t *testing.T) {
	m := newMachine(t, nogui)
	installed := filepath.Join(m.env["SEXTANT_ENGINES"], "gopls-"+golang.Gopls().Version)
	m.env["SEXTANT_ENGINES"], m.env["PATH"] = m.mkdir("engines"), "/usr/bin:/bin"
	server, _ := m.serve("--project", m.goProject("shop"))
	server.awaitOutput("gopls was not found")
	// A finished install is put in place, as building gopls again would take a minute.
	m.exec("cp", "-a", installed, m.env["SEXTANT_ENGINES"])
	m.ok("engines", "install", "gopls")
	m.awaitEngine()
	m.ok("doctor")
}

func (m *machine) enginePath(name string) string {
	m.t.Helper()
	for _, engine := range m.status().Engines {
		if engine.Name == name && engine.Problem == nil {
			return engine.Path
		}
	}
	m.t.Fatalf("%s is missing; `make test` installs it", name)
	return ""
}

// awaitEngine waits until the first project's first engine is ready, and gives its process id.
func (m *machine) awaitEngine() (pid int) {
	m.t.Helper()
	eventually(m.t, "the engine", func() bool {
		if engines := m.status().Projects[0].Engines; len(engines) > 0 && engines[0].State == "ready" {
			pid = engines[0].PID
		}
		return pid != 0
	})
	return pid
}

func TestLargeTreeStaysFreshWithFewDescriptors(t *testing.T) {
	m := newMachine(t, nogui)
	project := m.goProject("shop")
	const packages = 600
	caller := func(n int) {
		m.write(fmt.Sprintf("shop/area%d/p%d/use.go", n%20, n), "package p\n\nimport \"shop/price\"\n\nvar _ = price.Of(1)\n")
	}
	declare := func(parameter string) {
		m.write("shop/price/price.go", "package price\n\nfunc Of(item "+parameter+") int { return 0 }\n")
	}
	declare("int")
	for n := range packages {
		caller(n)
	}
	m.start("", "/bin/sh", "-c", `ulimit -n 256 && exec "$0" serve --project "$1"`, m.binary, project).awaitOutput("Listening on")
	references := func() string { return m.call("find_references", "symbol=price.Of", "maxResults=1") }
	mentions(t, references(), fmt.Sprintf(`"total": %d,`, packages), `"complete": true`)

	caller(packages)
	mentions(t, references(), fmt.Sprintf(`"total": %d,`, packages+1), `"complete": true`)
	declare("string")
	mentions(t, m.call("get_problems", "maxResults=1"), fmt.Sprintf(`"errorCount": %d,`, packages+1))
	declare("int")
	mentions(t, m.call("get_problems", "maxResults=1"), `"errorCount": 0,`, `"upToDate": true`)
}
