package proc

import (
	"fmt"
	"os/exec"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// listTaggedScript prints the ids of the processes whose environment has $tag.
// The shell itself is left out: ps shows its arguments, which hold the tag too.
const listTaggedScript = `ps -axww -E -o pid=,pgid=,command= |
	awk -v tag="$tag" -v self=$$ '$2 != self && index($0, tag) { print $1 }'`

// listProcesses asks ps, because resident sizes are not to be had without cgo.
func listProcesses(tag string) []member {
	// -S adds the time of exited children to their parent's.
	output, _ := exec.Command("/bin/ps", "-axww", "-E", "-S", "-o", "pid=,ppid=,pgid=,rss=,time=,state=,command=").Output()
	var all []member
	for line := range strings.Lines(string(output)) {
		var m member
		var cpu, state string
		if _, err := fmt.Sscan(line, &m.pid, &m.parent, &m.group, &m.resident, &cpu, &state); err != nil || state[0] == 'Z' {
			continue
		}
		m.resident *= 1024
		// The form is minutes:seconds.hundredths, with the locale's decimal mark.
		m.cpu, _ = time.ParseDuration(strings.NewReplacer(":", "m", ",", ".").Replace(cpu) + "s")
		m.tagged = strings.Contains(line, tag)
		all = append(all, m)
	}
	return all
}

func isZombie(pid int) bool {
	const zombie = 5 // SZOMB in sys/proc.h
	info, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	return err == nil && info.Proc.P_stat == zombie
}
