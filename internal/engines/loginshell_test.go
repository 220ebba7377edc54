//go:build unix

package engines

import (
	"io"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"sextant/internal/proc"
)

var noLog = slog.New(slog.DiscardHandler)

func TestEachShellGivesItsEnvironment(t *testing.T) {
	for shell, profile := range map[string]struct{ path, content string }{
		"bash": {".bash_profile", "export MARK='a b'\n"},
		"zsh":  {".zshrc", "export MARK='a b'\n"},
		"fish": {".config/fish/config.fish", "if status is-interactive\n  set -gx MARK 'a b'\nend\n"},
		"tcsh": {".tcshrc", "setenv MARK 'a b'\n"},
	} {
		t.Run(shell, func(t *testing.T) {
			path, err := exec.LookPath(shell)
			if err != nil && testing.Short() {
				t.Skip("`make check` installs nothing")
			}
			if err != nil {
				t.Fatalf("%v; `make test` installs it", err)
			}
			home, _ := scratchUser(t)
			t.Setenv("XDG_CONFIG_HOME", "")
			t.Setenv("XDG_DATA_HOME", "")
			// Otherwise fish goes on writing there, in the background.
			write(t, home+"/.local/share/fish/generated_completions/none", "")
			write(t, home+"/.cache/fish/generated_completions/none", "")
			write(t, filepath.Join(home, profile.path), profile.content)
			if got := proc.Getenv(askShell(path, time.Minute, noLog), "MARK"); got != "a b" {
				t.Errorf("MARK = %q", got)
			}
		})
	}
}

func TestShellsThatMisbehave(t *testing.T) {
	home, _ := scratchUser(t)
	write(t, home+"/.profile", "export MARK=profile\ncase $- in *i*) exec true;; esac\n")
	if env := askShell("/bin/sh", time.Minute, noLog); proc.Getenv(env, "MARK") != "profile" {
		t.Error("the profile is lost when an interactive shell hands over to another program")
	}
	if env := askShell(home+"/no-such-shell", time.Minute, noLog); env != nil {
		t.Errorf("no shell gave %d variables", len(env))
	}
}

func TestAnEnvWithoutZeroIsReadByLinesAndAFailedOneIsNoAnswer(t *testing.T) {
	got, err := readEnvironment(strings.NewReader("Welcome" + shellMarker + "\nA=1\nB=2\n" + shellMarker + "\nBye"))
	if err != nil || !slices.Equal(got, []string{"A=1", "B=2"}) {
		t.Errorf("got %q, %v", got, err)
	}
	failing := strings.ReplaceAll(shellCommand, "/usr/bin/env", "false")
	if got, err := runShell(proc.Spec{Path: "/bin/sh", Args: []string{"-c", failing}}, time.Minute); err == nil {
		t.Errorf("got %q", got)
	}
}

func pipeAt(t *testing.T, path string) string {
	t.Helper()
	if err := syscall.Mkfifo(path, 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// rehash is what `pyenv init` does: it holds a lock that only its exit trap removes. It tells when it has it, waits for
// a word, and tells when it has let go.
const rehash = `trap 'rm "$HOME/lock"; echo >"$HOME/released"' EXIT
: >"$HOME/lock"
echo >"$HOME/locked"
read -r _ <"$HOME/proceed"
`

func awaitPipe(t *testing.T, path string) {
	t.Helper()
	done := make(chan error, 1)
	go func() {
		_, err := os.ReadFile(path)
		done <- err
	}()
	if err := receive(t, done); err != nil {
		t.Fatal(err)
	}
}

func TestAProfileFinishesWithItsLockWhenSextantIsKilled(t *testing.T) {
	home, m := scratchUser(t)
	write(t, home+"/rehash", rehash)
	write(t, home+"/.profile", "bash \"$HOME/rehash\"\n")
	locked, proceed, released := pipeAt(t, home+"/locked"), pipeAt(t, home+"/proceed"), pipeAt(t, home+"/released")
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	other := exec.CommandContext(t.Context(), self)
	other.Env = append(os.Environ(), otherProcess+"=unused unused", "SEXTANT_ENGINES="+m.Dir())
	if err := other.Start(); err != nil {
		t.Fatal(err)
	}
	awaitPipe(t, locked)
	_ = other.Process.Kill()
	_ = other.Wait()

	go func() { _ = os.WriteFile(proceed, []byte("\n"), 0o600) }()
	awaitPipe(t, released)
	if glob(home, "lock") != nil {
		t.Error("the lock was left behind")
	}
}

func TestAProfileThatHangsIsEndedGently(t *testing.T) {
	home, _ := scratchUser(t)
	write(t, home+"/rehash", rehash)
	locked, released := pipeAt(t, home+"/locked"), pipeAt(t, home+"/released")
	pipeAt(t, home+"/proceed")
	output, err := proc.StartDetached(proc.Spec{Path: "bash", Args: []string{home + "/rehash"}}, 3*time.Second)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = output.Close() }()
	awaitPipe(t, locked)
	awaitPipe(t, released)
	if _, err := io.ReadAll(output); err != nil || glob(home, "lock") != nil {
		t.Errorf("the lock was left behind, or: %v", err)
	}
}

func TestASlowProfileIsNotWaitedForAndServesLaterCalls(t *testing.T) {
	home, m := scratchUser(t)
	proceed := pipeAt(t, home+"/proceed")
	path := write(t, home+"/late/widget", widgetScript("2.0"))
	write(t, home+"/.profile", `read -r _ <"$HOME/proceed"; PATH="$HOME/late:$PATH"`)
	m.login.once.Do(func() { m.login.ask(0, noLog) })
	_, err := m.Find(t.Context(), widget())
	wantMissing(t, err, "login shell has not given its PATH")
	write(t, proceed, "\n")
	for m.login.silent.Load() && t.Context().Err() == nil {
		runtime.Gosched()
	}
	wantFound(t, m, widget(), Found{Path: path, Version: "2.0", Source: FromPath})
}
