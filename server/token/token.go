// Package token keeps the bearer token: in the system's keyring, or in an
// owner-only file where there is none.
//
// Every configured agent holds a copy, so a new token is made only on first
// use or on request. A record of where the token went tells "there is none
// yet" apart from "the keyring that holds it is not available just now".
package token

import (
	"context"
	"crypto/rand"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"sextant/internal/atomicfile"
	"sextant/internal/fault"
)

// Place is where the token is kept.
type Place string

// The places. Nowhere means that no token has been made.
const (
	Nowhere   Place = ""
	InKeyring Place = "keyring"
	InFile    Place = "file"
)

// Store reads and replaces the token of one Sextant home.
type Store struct {
	dir     string
	keyring *keyring
}

// NewStore returns the store whose files are in dir, and whose keyring entry
// has the given account name.
func NewStore(dir, account string) *Store {
	return &Store{dir: dir, keyring: &keyring{account: account}}
}

// FilePath is where the token is when it is [InFile].
func (s *Store) FilePath() string { return filepath.Join(s.dir, "token") }

func (s *Store) recordPath() string { return filepath.Join(s.dir, "token-location") }

// Place says where the token is, without touching the keyring.
func (s *Store) Place() Place {
	record, err := os.ReadFile(s.recordPath())
	if errors.Is(err, fs.ErrNotExist) {
		if _, err := os.Stat(s.FilePath()); err != nil {
			return Nowhere
		}
		return InFile
	}
	// A damaged record still proves that a token was made.
	if Place(strings.TrimSpace(string(record))) == InFile {
		return InFile
	}
	return InKeyring
}

// Load returns the token, making it on first use. While the keyring is locked
// or not up, Load passes the reason to waiting, which may be nil, and tries
// again until ctx ends. It then returns that reason.
func (s *Store) Load(ctx context.Context, waiting func(reason error)) (string, error) {
	return s.persist(ctx, waiting, func() (string, error) {
		switch s.Place() {
		case InFile:
			return s.readFile()
		case InKeyring:
			return s.readKeyring(ctx)
		default:
			return s.create(ctx)
		}
	})
}

// PromptAgain lets the next attempt bring up the desktop's password prompt once more.
func (s *Store) PromptAgain() { s.keyring.prompted.Store(false) }

// Regenerate replaces the token, and waits for the keyring as Load does. The
// new one goes to the given place, or with [Nowhere] to where the old one was.
func (s *Store) Regenerate(ctx context.Context, place Place) (string, error) {
	return s.persist(ctx, nil, func() (string, error) {
		if place == Nowhere {
			place = s.Place()
		}
		if place == Nowhere {
			return s.saveAnywhere(ctx, generate())
		}
		return s.save(ctx, place, generate())
	})
}

// persist runs attempt until it succeeds, fails for good, or ctx ends.
func (s *Store) persist(ctx context.Context, waiting func(error), attempt func() (string, error)) (string, error) {
	var reason error
	for pause := 250 * time.Millisecond; ; pause *= 2 {
		token, err := s.locked(ctx, attempt)
		var outage *outageError
		if !errors.As(err, &outage) {
			return token, err
		}
		// An attempt that was cut short knows less than the one before it.
		if reason == nil || ctx.Err() == nil {
			reason = outage.explain()
		}
		if waiting != nil {
			waiting(reason)
		}
		pause = min(pause, outage.longestPause)
		select {
		case <-ctx.Done():
			return "", reason
		case <-time.After(pause):
		}
	}
}

// locked keeps two processes from each making a first token.
func (s *Store) locked(ctx context.Context, attempt func() (string, error)) (string, error) {
	if err := atomicfile.PrivateDir(s.dir); err != nil {
		return "", fmt.Errorf("the token has no safe folder: %w", err)
	}
	lock := flock.New(filepath.Join(s.dir, ".token.lock"))
	if _, err := lock.TryLockContext(ctx, 20*time.Millisecond); err != nil {
		if ctx.Err() != nil {
			return "", errSilent
		}
		return "", fmt.Errorf("locking the token: %w", err)
	}
	defer func() { _ = lock.Unlock() }()
	return attempt()
}

// create first looks in the keyring, which outlives a deleted state folder.
func (s *Store) create(ctx context.Context) (string, error) {
	token, err := s.keyring.get(ctx)
	switch {
	case err == nil && wellFormed.MatchString(token):
		return token, s.record(InKeyring)
	case err == nil || errors.Is(err, errNoEntry):
		return s.saveAnywhere(ctx, generate())
	case worthWaitingFor(err):
		return "", err
	}
	return s.save(ctx, InFile, generate())
}

func (s *Store) saveAnywhere(ctx context.Context, token string) (string, error) {
	if err := s.keyring.set(ctx, token); err == nil {
		return token, s.record(InKeyring)
	} else if worthWaitingFor(err) {
		return "", err
	}
	return s.save(ctx, InFile, token)
}

func (s *Store) save(ctx context.Context, place Place, token string) (string, error) {
	if place == InFile {
		if err := atomicfile.WritePrivate(s.FilePath(), []byte(token+"\n")); err != nil {
			return "", fmt.Errorf("saving the token: %w", err)
		}
		return token, s.record(InFile)
	}
	if err := s.keyring.set(ctx, token); err != nil {
		return "", err
	}
	if err := s.record(InKeyring); err != nil {
		return "", err
	}
	return token, atomicfile.Remove(s.FilePath())
}

func (s *Store) record(place Place) error {
	if err := atomicfile.WritePrivate(s.recordPath(), []byte(place+"\n")); err != nil {
		return fmt.Errorf("recording where the token is: %w", err)
	}
	return nil
}

func (s *Store) readFile() (string, error) {
	data, err := os.ReadFile(s.FilePath())
	if err != nil {
		return "", lost("the token file cannot be read: %v", err)
	}
	token := strings.TrimSpace(string(data))
	if !wellFormed.MatchString(token) {
		return "", lost("%s does not contain a token", s.FilePath())
	}
	return token, nil
}

func (s *Store) readKeyring(ctx context.Context) (string, error) {
	token, err := s.keyring.get(ctx)
	if errors.Is(err, errNoEntry) || err == nil && !wellFormed.MatchString(token) {
		return "", lost("the token is no longer in the keyring")
	}
	return token, err
}

func lost(format string, args ...any) error {
	return fault.New(fault.NotFound, format, args...).
		WithHint("Restore it, or run `sextant token regenerate` and connect your agents again.")
}

// wellFormed also guarantees that a token is plain text in a header or a command.
var wellFormed = regexp.MustCompile(`^[0-9a-f]{64}$`)

func generate() string {
	var bits [32]byte
	_, _ = rand.Read(bits[:]) // It never fails: it ends the program instead.
	return hex.EncodeToString(bits[:])
}
