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
	"sync/atomic"
	"time"

	"sextant/internal/proc"
	"sextant/internal/safe"
)

const (
	// shellWait is how long callers wait for the user's start-up files. A later answer serves later callers.
	shellWait = 15 * time.Second
	// shellLimit is how long those files may take.
	shellLimit = 25 * time.Second
	// shellMarker sets the answer apart from what those files print.
	shellMarker = "=sextant=environment="
	// shellCommand means the same in sh, fish, csh and nushell. The env of early macOS 12 has no -0.
	shellCommand = "/bin/sh -c 'echo " + shellMarker + "; { /usr/bin/env -0 || /usr/bin/env; } && echo " + shellMarker + "'"
)

// loginEnvironment is the environment of the user's login shell, asked for once.
type loginEnvironment struct {
	once sync.Once
	// waited ends with the answer, or when callers have waited long enough.
	waited  context.Context
	entries atomic.Pointer[[]string]
	// silent is set while the shell has been asked and has not answered.
	silent atomic.Bool
}

func (l *loginEnvironment) get(ctx context.Context, log *slog.Logger) []string {
	// On Windows every process gets the user's variables from the registry.
	if runtime.GOOS == "windows" {
		return nil
	}
	l.once.Do(func() { l.ask(shellWait, log) })
	select {
	case <-l.waited.Done():
	case <-ctx.Done():
	}
	if entries := l.entries.Load(); entries != nil {
		return *entries
	}
	return nil
}

// ask serves every caller, so it does not end with the first.
func (l *loginEnvironment) ask(wait time.Duration, log *slog.Logger) {
	waited, answered := context.WithTimeout(context.Background(), wait)
	l.waited = waited
	l.silent.Store(true)
	shell := loginShell()
	safe.Go(func() {
		defer answered()
		entries := askShell(shell, shellLimit, log)
		l.entries.Store(&entries)
		l.silent.Store(entries == nil)
	})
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
	stdout, err := proc.StartDetached(spec, limit)
	if err != nil {
		return nil, err
	}
	// A shell that is hung up on gets a moment to let go of its locks, before another one starts.
	if err := stdout.SetReadDeadline(time.Now().Add(limit + time.Second)); err != nil {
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
