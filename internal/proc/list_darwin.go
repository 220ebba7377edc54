package proc

import (
	"bytes"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"sync"
	"time"

	"golang.org/x/sys/unix"
)

const (
	// memoryLifetime is how long a tree's size is reused. Each measurement runs ps, and the window asks at every redraw.
	memoryLifetime = 3 * time.Second
	// zombie is SZOMB in sys/proc.h.
	zombie = 5
)

// listTaggedScript prints the ids of the processes whose environment has $tag.
// The shell itself is left out: ps shows its arguments, which hold the tag too.
const listTaggedScript = `ps -axww -E -o pid=,pgid=,command= |
	awk -v tag="$tag" -v self=$$ '$2 != self && index($0, tag) { print $1 }'`

// ourStart is in seconds since the epoch.
var ourStart = sync.OnceValue(func() int64 {
	self, err := unix.SysctlKinfoProc("kern.proc.pid", os.Getpid())
	if err != nil {
		return 0
	}
	return self.Proc.P_starttime.Sec
})

// listProcesses lists the live processes that are young enough to descend from us, without their usage.
func listProcesses(tag string) []member {
	processes, _ := unix.SysctlKinfoProcSlice("kern.proc.all")
	var all []member
	for _, process := range processes {
		if process.Proc.P_stat == zombie || process.Proc.P_starttime.Sec < ourStart() {
			continue
		}
		m := member{pid: int(process.Proc.P_pid), parent: int(process.Eproc.Ppid), group: int(process.Eproc.Pgid)}
		argumentsAndEnvironment, _ := unix.SysctlRaw("kern.procargs2", m.pid)
		m.tagged = bytes.Contains(argumentsAndEnvironment, []byte(tag))
		all = append(all, m)
	}
	return all
}

// totalUsage asks ps, because the kernel's list has neither sizes nor times. It cannot count exited children.
func totalUsage(members []member) usage {
	if len(members) == 0 {
		return usage{}
	}
	var ids []string
	for _, m := range members {
		ids = append(ids, strconv.Itoa(m.pid))
	}
	output, _ := exec.Command("/bin/ps", "-o", "rss=,time=", "-p", strings.Join(ids, ",")).Output()
	return parseUsage(string(output))
}

func isZombie(pid int) bool {
	info, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	return err == nil && info.Proc.P_stat == zombie
}
