package suite

import (
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// socketsOfOurs returns the inodes of the sockets of this process and of all that it has started.
func socketsOfOurs() map[string]string {
	sockets := map[string]string{}
	processes, _ := filepath.Glob("/proc/[0-9]*")
	for _, process := range processes {
		// Every descendant inherits the scratch home.
		environment, _ := os.ReadFile(process + "/environ")
		if !strings.Contains(string(environment), "HOME="+os.Getenv("HOME")) &&
			process != fmt.Sprint("/proc/", os.Getpid()) {
			continue
		}
		command, _ := os.ReadFile(process + "/cmdline")
		descriptors, _ := filepath.Glob(process + "/fd/*")
		for _, descriptor := range descriptors {
			if target, _ := os.Readlink(descriptor); strings.HasPrefix(target, "socket:[") {
				sockets[strings.Trim(target[len("socket:"):], "[]")] = strings.ReplaceAll(string(command), "\x00", " ")
			}
		}
	}
	return sockets
}

// isLoopback reads an address as the kernel lists it, in words of the machine's byte order.
func isLoopback(address string) bool {
	host, _, _ := strings.Cut(address, ":")
	return host == "00000000000000000000000001000000" ||
		strings.HasSuffix(host, "7F") && (len(host) == 8 || strings.HasPrefix(host, "0000000000000000FFFF0000"))
}

func (f *fixture) wantOnlyLoopback() {
	f.t.Helper()
	ours, listening := socketsOfOurs(), 0
	for _, table := range []string{"tcp", "tcp6"} {
		content, _ := os.ReadFile("/proc/net/" + table) // A kernel may lack the second.
		for line := range strings.Lines(string(content)) {
			if fields := strings.Fields(line); fields[3] == "0A" && ours[fields[9]] != "" {
				listening++
				if !isLoopback(fields[1]) {
					f.t.Errorf("%s listens on %s", ours[fields[9]], fields[1])
				}
			}
		}
	}
	if listening == 0 {
		f.t.Error("not even the server was seen to listen")
	}
}

func TestOnlyLoopbackAddressesCountAsSuch(t *testing.T) {
	for _, address := range []string{
		"127.0.0.1", "127.1.2.3", "::1", "::ffff:127.0.0.1", "0.0.0.0", "::", "10.0.0.127", "fe80::1", "2001:db8::7f00:1",
	} {
		ip, listed := net.ParseIP(address), ""
		if !strings.Contains(address, ":") {
			ip = ip.To4()
		}
		for word := 0; word < len(ip); word += 4 {
			listed += fmt.Sprintf("%02X%02X%02X%02X", ip[word+3], ip[word+2], ip[word+1], ip[word])
		}
		if isLoopback(listed+":1F90") != ip.IsLoopback() {
			t.Errorf("%s, listed as %s, is misjudged", address, listed)
		}
	}
}
