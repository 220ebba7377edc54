package engines

import (
	"context"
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
	// shellMarker sets the answer apart from what those files print.
	shellMarker = "=sextant=environment="
	// shellCommand means the same in sh, fish, csh and nushell.
	shellCommand = "/bin/sh -c 'echo " + shellMarker + "; /usr/bin/env -0; echo " + shellMarker + "'"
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
		ctx, cancel := context.WithTimeout(context.Background(), limit)
		output, err := proc.Output(ctx, proc.Spec{Path: shell, Args: args, Env: setVariables(os.Environ(), "DISABLE_AUTO_UPDATE=true")})
		cancel()
		if parts := strings.Split(string(output), shellMarker+"\n"); len(parts) >= 3 {
			return strings.Split(strings.TrimSuffix(parts[len(parts)-2], "\x00"), "\x00")
		}
		log.Warn("the login shell did not print its environment", "shell", shell, "flags", args[:len(args)-1], "error", err)
	}
	return nil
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
