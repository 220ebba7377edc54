//go:build linux || darwin

package proc

import (
	"crypto/rand"
	"errors"
	"fmt"
	"os/exec"
	"sync/atomic"
	"syscall"
	"time"
)

// killTimeout bounds the wait for killed processes to go, since one that is
// stuck in the kernel, on a dead network mount say, never does.
const killTimeout = 10 * time.Second

var (
	// tagName is the environment variable that marks our descendants. The name
	// is unique to this process, so that the children of a Sextant started by
	// another Sextant carry the marks of both.
	tagName = "SEXTANT_TREE_" + rand.Text()
	lastTag atomic.Int64
)

// tree is a child with its descendants. They are known by their process group,
// by an inherited tag in the environment, which follows a daemon out of the
// group, and by their parents.
type tree struct {
	group int
	tag   string // a whole environment entry
	size  recentSize
}

// member is one live process, as the system lists it.
type member struct {
	pid, parent, group int
	tagged             bool
	usage              // Only Linux lists it. Its time includes that of the children that the process waited for.
}

func startTree(cmd *exec.Cmd) (*tree, error) {
	t := &tree{tag: fmt.Sprintf("%s=%d.", tagName, lastTag.Add(1))}
	cmd.Env = append(cmd.Env, t.tag)
	// A session is a process group that also has no terminal, so the child
	// can neither take ours over nor be stopped for reading it.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	err := guard.watch(func() (int, error) {
		if err := cmd.Start(); err != nil {
			return 0, err
		}
		t.group = cmd.Process.Pid
		return t.group, nil
	})
	return t, err
}

// kill repeats until nobody is left, because a member may fork while the
// others are being killed.
func (t *tree) kill() {
	deadline := time.Now().Add(killTimeout)
	for pause := time.Millisecond; ; pause = min(2*pause, 50*time.Millisecond) {
		// The list comes first, while the parents that it follows are alive.
		members := t.members()
		_ = syscall.Kill(-t.group, syscall.SIGKILL)
		dying := false
		for _, m := range members {
			if syscall.Kill(m.pid, syscall.SIGKILL) == nil {
				dying = true
			}
		}
		if !dying || time.Now().After(deadline) {
			return
		}
		time.Sleep(pause)
	}
}

func (t *tree) release() { guard.forget(t.group) }

func (t *tree) memory() int64 {
	return t.size.get(memoryLifetime, func() int64 { return totalUsage(t.members()).resident })
}

func (t *tree) cpuTime() time.Duration { return totalUsage(t.members()).cpu }

func (t *tree) members() []member {
	var members []member
	children := map[int][]member{}
	for _, m := range listProcesses(t.tag) {
		if m.group == t.group || m.tagged {
			members = append(members, m)
		} else {
			children[m.parent] = append(children[m.parent], m)
		}
	}
	for i := 0; i < len(members); i++ {
		members = append(members, children[members[i].pid]...)
	}
	return members
}

// Alive reports whether a process with this id is running. One that has exited
// but has not been collected by its parent is not.
func Alive(pid int) bool {
	if pid <= 0 {
		return false
	}
	err := syscall.Kill(pid, 0)
	return (err == nil || errors.Is(err, syscall.EPERM)) && !isZombie(pid)
}
