// Package logs writes the rotated log and the crash file.
package logs

import (
	"bytes"
	"log/slog"
	"os"
	"path/filepath"
	"runtime/debug"
	"sync"
	"time"

	"gopkg.in/natefinch/lumberjack.v2"
)

// The logs. Commands have their own, because only one process may rotate a file.
const (
	Instance = "sextant.log"
	Commands = "commands.log"
)

const (
	crashFile       = "crash.log"
	largestCrashLog = 1 << 20
)

// Log is a logger whose file never holds a secret that it was told of.
type Log struct {
	*slog.Logger
	file *lumberjack.Logger

	// mu guards secrets.
	mu      sync.Mutex
	secrets [][]byte
}

// Open returns the log of that name in dir. The file is made on the first write.
// SEXTANT_LOG sets the level, such as "debug".
func Open(dir, name string) *Log {
	log := &Log{file: &lumberjack.Logger{Filename: filepath.Join(dir, name), MaxSize: 5, MaxBackups: 3}}
	var level slog.Level
	if level.UnmarshalText([]byte(os.Getenv("SEXTANT_LOG"))) != nil {
		level = slog.LevelInfo
	}
	log.Logger = slog.New(slog.NewTextHandler(writerFunc(log.write), &slog.HandlerOptions{Level: level}))
	return log
}

// Hide keeps secret out of the log from now on, whoever tries to write it.
func (l *Log) Hide(secret string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.secrets = append(l.secrets, []byte(secret))
}

// Close closes the file.
func (l *Log) Close() { _ = l.file.Close() }

// write gets one whole record at a time, so a secret is never split.
func (l *Log) write(record []byte) (int, error) {
	length := len(record)
	l.mu.Lock()
	for _, secret := range l.secrets {
		record = bytes.ReplaceAll(record, secret, []byte("[token]"))
	}
	l.mu.Unlock()
	_, err := l.file.Write(record)
	return length, err
}

type writerFunc func([]byte) (int, error)

func (f writerFunc) Write(data []byte) (int, error) { return f(data) }

// RecordCrashes copies the runtime's report of a fatal error to the crash file.
// An app started at login has no terminal on which it could be read.
func RecordCrashes(dir string) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	path := filepath.Join(dir, crashFile)
	flags := os.O_CREATE | os.O_WRONLY | os.O_APPEND
	if info, err := os.Stat(path); err == nil && info.Size() > largestCrashLog {
		if err := os.Rename(path, path+".old"); err != nil {
			return err
		}
	}
	file, err := os.OpenFile(path, flags, 0o600)
	if err != nil {
		return err
	}
	// The runtime keeps a descriptor of its own.
	defer func() { _ = file.Close() }()
	return debug.SetCrashOutput(file, debug.CrashOptions{})
}

// LastCrash says when a crash was last recorded in dir, and in which file.
func LastCrash(dir string) (when time.Time, path string, found bool) {
	path = filepath.Join(dir, crashFile)
	info, err := os.Stat(path)
	if err != nil || info.Size() == 0 {
		return time.Time{}, "", false
	}
	return info.ModTime(), path, true
}
