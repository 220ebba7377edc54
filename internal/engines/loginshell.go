package engines

import (
	"bufio"
	"context"
	"errors"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"time"

	"sextant/internal/proc"
	"sextant/internal/safe"
)

const (
	// shellLimit is how long the user's start-up files may take.
	shellLimit = 5 * time.Second
	// shellGrace is how long a shell that we no longer wait for may go on.
	shellGrace = 20 * time.Second
	// shellMarker sets the answer apart from what those files print.
	shellMarker = "=sextant=environment="
	// shellCommand means the same in sh, fish, csh and nushell. The env of early macOS 12 has no -0.
	shellCommand = "/bin/sh -c 'echo " + shellMarker + "; { /usr/bin/env -0 || /usr/bin/env; } && echo " + shellMarker + "'"
)

// loginEnvironment is the environment of the user's login shell, asked for once.
type loginEnvironment struct {
	once    sync.Once
	ready   chan struct{}
	entries []string // set before ready is closed
}

func (l *loginEnvironment) get(ctx context.Context, log *slog.Logger) []string {
	// On Windows every process gets the user's variables from the registry.
	if runtime.GOOS == "windows" {
		return nil
	}
	l.once.Do(func() {
		l.ready = make(chan struct{})
		// The answer serves every later caller, so it does not end with this one.
		safe.Go(func() {
			defer close(l.ready)
			l.entries = askShell(loginShell(), shellLimit, log)
		})
	})
	select {
	case <-l.ready:
		return l.entries
	case <-ctx.Done():
		return nil
	}
}

// askShell tries an interactive shell first, because version managers set
// themselves up in its files. Those may also hang or hand over to another
// program, and then a plain login shell still knows the profile.
func askShell(shell string, limit time.Duration, log *slog.Logger) []string {
	attempts := [][]string{{"-l", "-i", "-c", shellCommand}, {"-l", "-c", shellCommand}}
	if strings.HasSuffix(filepath.Base(shell), "csh") {
		// These take -l only as their sole argument.
		attempts = [][]string{{"-c", shellCommand}}
	}
	for _, args := range attempts {
		entries, err := runShell(proc.Spec{Path: shell, Args: args, Env: setVariables(os.Environ(), "DISABLE_AUTO_UPDATE=true")}, limit)
		if err == nil {
			return entries
		}
		log.Warn("the login shell did not print its environment", "shell", shell, "flags", args[:len(args)-1], "error", err)
	}
	return nil
}

// runShell never kills the shell, even when Sextant exits. Start-up files take locks, as `pyenv init` does, and a
// killed shell would leave the user's tools locked.
func runShell(spec proc.Spec, limit time.Duration) ([]string, error) {
	stdout, err := proc.StartDetached(spec, limit+shellGrace)
	if err != nil {
		return nil, err
	}
	if err := stdout.SetReadDeadline(time.Now().Add(limit)); err != nil {
		return nil, errors.Join(err, stdout.Close())
	}
	defer func() { _ = stdout.Close() }()
	return readEnvironment(stdout)
}

// readEnvironment stops at the second marker, since a daemon that the shell started may keep the output open.
func readEnvironment(output io.Reader) ([]string, error) {
	var printed strings.Builder
	for lines := bufio.NewReader(output); ; {
		line, err := lines.ReadString('\n')
		printed.WriteString(line)
		if parts := strings.Split(printed.String(), shellMarker+"\n"); len(parts) >= 3 {
			separator := "\n"
			if strings.Contains(parts[1], "\x00") {
				separator = "\x00"
			}
			return strings.Split(strings.TrimSuffix(parts[1], separator), separator), nil
		}
		if err != nil {
			return nil, err
		}
	}
}

func loginShell() string {
	if shell := os.Getenv("SHELL"); shell != "" {
		return shell
	}
	if runtime.GOOS == "darwin" {
		return "/bin/zsh"
	}
	accounts, _ := os.ReadFile("/etc/passwd")
	for line := range strings.Lines(string(accounts)) {
		fields := strings.Split(strings.TrimSpace(line), ":")
		if len(fields) == 7 && fields[2] == strconv.Itoa(os.Getuid()) && fields[6] != "" {
			return fields[6]
		}
	}
	return "/bin/sh"
}
