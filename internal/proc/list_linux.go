package proc

import (
	"bytes"
	"os"
	"strconv"
	"strings"
	"sync"
	"time"
)

// clockTick is the unit of the times in /proc, whatever the kernel's own rate.
const clockTick = 10 * time.Millisecond

// memoryLifetime is how long a tree's size is reused. Here a measurement starts no program.
const memoryLifetime = 0

// listTaggedScript prints the ids of the processes whose environment has $tag.
const listTaggedScript = `grep -lsF -e "$tag" /proc/[0-9]*/environ | cut -d/ -f3`

// status is what we use of /proc/PID/stat.
type status struct {
	member
	zombie  bool
	started int64 // in clock ticks since boot
}

var ourStart = sync.OnceValue(func() int64 {
	self, _ := readStatus(os.Getpid())
	return self.started
})

// listProcesses lists the live processes that are young enough to descend from
// us, which spares reading the environment of all the rest.
func listProcesses(tag string) []member {
	entries, _ := os.ReadDir("/proc")
	var all []member
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if err != nil {
			continue
		}
		s, ok := readStatus(pid)
		if !ok || s.zombie || s.started < ourStart() {
			continue
		}
		environment, _ := os.ReadFile("/proc/" + entry.Name() + "/environ")
		s.tagged = bytes.Contains(environment, []byte(tag))
		all = append(all, s.member)
	}
	return all
}

func totalUsage(members []member) (total usage) {
	for _, m := range members {
		total.resident += m.resident
		total.cpu += m.cpu
	}
	return total
}

func isZombie(pid int) bool {
	s, ok := readStatus(pid)
	return ok && s.zombie
}

func readStatus(pid int) (status, bool) {
	data, err := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/stat")
	if err != nil {
		return status{}, false
	}
	// The second field is the program's name, which may hold any character.
	fields := strings.Fields(string(data[bytes.LastIndexByte(data, ')')+1:]))
	const first = 3 // the number that proc(5) gives to fields[0]
	if len(fields) <= 24-first {
		return status{}, false
	}
	field := func(number int) int64 {
		value, _ := strconv.ParseInt(fields[number-first], 10, 64)
		return value
	}
	return status{
		member: member{
			pid:    pid,
			parent: int(field(4)),
			group:  int(field(5)),
			usage: usage{
				resident: field(24) * int64(os.Getpagesize()),
				cpu:      time.Duration(field(14)+field(15)+field(16)+field(17)) * clockTick,
			},
		},
		// The main thread shows as dead while others still hold files and locks.
		zombie:  (fields[0] == "Z" || fields[0] == "X") && field(20) <= 1,
		started: field(22),
	}, true
}
