//go:build linux || darwin

package proc

import (
	"errors"
	"os"
	"slices"
	"strconv"
	"syscall"
	"time"

	"sextant/internal/safe"
)

// supervisorScript runs a command, and looks five times a second whether it has ended. After $1 looks it hangs up on
// its process group, which lets a shell run its exit traps, and five seconds later it kills the group.
const supervisorScript = `
looks=$1
shift
trap : HUP
"$@" &
child=$!
exec >/dev/null
PATH=/usr/bin:/bin:/run/current-system/sw/bin
while kill -0 "$child"; do
	looks=$((looks - 1))
	[ "$looks" -ne 0 ] || kill -s HUP 0
	[ "$looks" -gt -25 ] || kill -s KILL 0
	sleep 0.2
done
`

// StartDetached runs a program that must not be cut short, and returns its stdout. It is in no tree, so Sextant's exit
// does not end it. It is ended gently if it outlasts the limit.
func StartDetached(spec Spec, limit time.Duration) (*os.File, error) {
	looks := strconv.Itoa(int(5*limit/time.Second) + 1)
	spec.Args = slices.Concat([]string{"-c", supervisorScript, "supervisor", looks, spec.Path}, spec.Args)
	spec.Path = "/bin/sh"
	cmd, err := command(spec)
	if err != nil {
		return nil, err
	}
	ours, theirs, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer func() { _ = theirs.Close() }()
	cmd.Stdout = theirs
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err := cmd.Start(); err != nil {
		return nil, errors.Join(err, ours.Close())
	}
	safe.Go(func() { _ = cmd.Wait() })
	return ours, nil
}
