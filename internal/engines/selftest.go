package engines

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"sextant/internal/atomicfile"
	"sextant/internal/fault"
	"sextant/internal/progress"
)

const (
	// selfTestRevision changes when a self-test asks for more, so that old verdicts no longer count.
	selfTestRevision = 1
	selfTestLimit    = 2 * time.Minute
	// failureLifetime is how long a failed self-test is remembered. Its cause may have been a busy or offline machine.
	failureLifetime = 10 * time.Minute
	passed          = "passed"
)

// SelfTest checks that a copy of a program gives right answers. The manager finds that copy in place of any other.
type SelfTest func(ctx context.Context, m *Manager) error

// selfTest returns nil if the copy passes. The verdict is kept, for every Sextant that shares the folder.
func (m *Manager) selfTest(ctx context.Context, p Program, found Found) error {
	file, err := m.verdictFile(p, found)
	if err != nil {
		return err
	}
	if known, failure := m.readVerdict(file); known {
		return failure
	}
	progress.Report(ctx, "Testing %s %s", p.Title, found.Version)
	lock := flock.New(file + ".lock")
	defer func() { _ = lock.Close() }()
	// A folder that is read-only, as in an image, has no lock to wait for.
	_ = os.MkdirAll(filepath.Dir(file), 0o755)
	_, _ = lock.TryLockContext(ctx, lockRetry)
	if known, failure := m.readVerdict(file); known {
		return failure
	}

	failure := m.runSelfTest(ctx, p, found)
	// Neither of these says anything about the copy.
	if ctx.Err() != nil || fault.Is(failure, fault.EngineMissing) {
		return errors.Join(ctx.Err(), failure)
	}
	reached := verdict{passed, time.Now()}
	if failure != nil {
		reached.words = fault.From(failure).Message + "; it is tested again after 10 minutes"
	}
	m.options.Log.Info("self-test", "program", p.Name, "path", found.Path, "version", found.Version, "verdict", reached.words)
	if atomicfile.Write(file, []byte(reached.words), 0o644) != nil {
		m.unsavedVerdicts.Store(file, reached)
	}
	_, failure = reached.standing()
	return failure
}

func (m *Manager) runSelfTest(ctx context.Context, p Program, found Found) error {
	options := Options{Dir: m.Dir(), Log: m.options.Log, Env: m.Environ(ctx)}
	if p.Toolchain != "" {
		options.Env = PrependPath(options.Env, filepath.Join(p.Toolchain, "bin"))
	}
	tester := NewManager(options)
	tester.inSelfTest = true
	tester.Configure(Config{Paths: m.settings().Paths})
	if tester.config.Paths == nil {
		tester.config.Paths = map[string]string{}
	}
	tester.config.Paths[p.Name] = found.Path

	limited, cancel := context.WithTimeout(ctx, selfTestLimit)
	defer cancel()
	err := p.SelfTest(limited, tester)
	if err != nil && limited.Err() != nil {
		return fmt.Errorf("it did not finish within %v", selfTestLimit)
	}
	return err
}

// verdictFile is named after all that the verdict depends on. A version manager's shim changes only its version.
func (m *Manager) verdictFile(p Program, found Found) (string, error) {
	info, err := os.Stat(found.Path)
	if err != nil {
		return "", err
	}
	digest := sha256.Sum256(fmt.Appendln(nil,
		selfTestRevision, resolved(found.Path), info.Size(), info.ModTime().UnixNano(), found.Version, p.key(), p.Toolchain))
	return filepath.Join(m.Dir(), "self-tests", fmt.Sprintf("%s-%x", p.Name, digest[:12])), nil
}

type verdict struct {
	words string
	at    time.Time
}

func (v verdict) standing() (known bool, failure error) {
	if v.words == passed {
		return true, nil
	}
	return time.Since(v.at) < failureLifetime, errors.New(v.words)
}

func (m *Manager) readVerdict(file string) (known bool, failure error) {
	if unsaved, found := m.unsavedVerdicts.Load(file); found {
		return unsaved.(verdict).standing()
	}
	content, unread := os.ReadFile(file)
	info, missing := os.Stat(file)
	if unread != nil || missing != nil {
		return false, nil
	}
	return verdict{string(content), info.ModTime()}.standing()
}
