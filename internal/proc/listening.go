package proc

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// Listening names the process that listens on a TCP port, or returns "". It knows only Linux, and only our user's processes.
func Listening(port int) string {
	sockets := map[string]bool{}
	for _, table := range []string{"/proc/net/tcp", "/proc/net/tcp6"} {
		content, _ := os.ReadFile(table) // Other systems have none.
		for line := range strings.Lines(string(content)) {
			const address, state, inode, listens = 1, 3, 9, "0A"
			fields := strings.Fields(line)
			if len(fields) > inode && fields[state] == listens && strings.HasSuffix(fields[address], fmt.Sprintf(":%04X", port)) {
				sockets["socket:["+fields[inode]+"]"] = true
			}
		}
	}
	if len(sockets) == 0 {
		return ""
	}
	descriptors, _ := filepath.Glob("/proc/[0-9]*/fd/*") // The pattern is valid.
	for _, descriptor := range descriptors {
		if target, _ := os.Readlink(descriptor); sockets[target] {
			process := filepath.Dir(filepath.Dir(descriptor))
			name, _ := os.ReadFile(filepath.Join(process, "comm")) // It may have just ended.
			return fmt.Sprintf("%s (process %s)", strings.TrimSpace(string(name)), filepath.Base(process))
		}
	}
	return ""
}
