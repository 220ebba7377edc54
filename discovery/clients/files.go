package clients

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"sextant/internal/atomicfile"
	"sextant/internal/fault"
	"sextant/internal/text"
)

// A configuration is a client's file as it was read.
type configuration struct {
	format
	path, content string
	raw           []byte
	missing       bool
}

func (c Client) read(path string) (configuration, error) {
	raw, err := os.ReadFile(path)
	file := configuration{
		format:  c.format,
		path:    path,
		content: text.Decode(raw, "").Text,
		raw:     raw,
		missing: errors.Is(err, fs.ErrNotExist),
	}
	if err != nil && !file.missing {
		return file, file.refusal(err)
	}
	return file, nil
}

func (c configuration) refusal(cause error) error {
	return fault.New(fault.InvalidArgument, "%s was not changed: %v", c.path, cause).
		WithHint("Fix the file, or paste in the output of `sextant connect` with --print.")
}

var (
	ourAddress = regexp.MustCompile(`http://(127\.0\.0\.1|localhost):\d+/(mcp|sse)\b`)
	ourCommand = regexp.MustCompile(`(?is)sextant[\w.-]*["'].*["']stdio["']`)
	ourFormat  = regexp.MustCompile(`/(?:mcp|sse)\?format=(\w+)`)
	ourToken   = regexp.MustCompile(`Bearer [\w-]+`)
)

// entryOf returns the text of the entry of a name, and whether that leads to Sextant. Other servers
// listen on loopback too, so an address counts only under our own name, or if the entry is on record.
func (c configuration) entryOf(name string, recorded bool) (written string, ours bool, err error) {
	start, end, err := c.find(c.content, name)
	if err != nil {
		return "", false, c.refusal(err)
	}
	written = c.content[start:end]
	return written, ourAddress.MatchString(written) && (recorded || name == DefaultName) || ourCommand.MatchString(written) ||
		recorded && strings.Contains(written, "--relay"), nil
}

// write keeps the encoding, and a link. With secret, nobody else can read the file from then on.
func (c configuration) write(content string, secret bool) error {
	raw, err := text.Encode(content, c.raw, "")
	if info, statErr := os.Stat(c.path); err == nil && statErr == nil {
		if info.Mode()&0o200 == 0 {
			err = errors.New("it is read-only")
		} else if secret {
			err = os.Chmod(c.path, 0o600)
		}
	}
	if err == nil {
		err = atomicfile.Write(c.path, raw, 0o600)
	}
	if err != nil {
		return c.refusal(err)
	}
	return nil
}

// checkPrivate refuses a file that would carry the token into a repository, as one that is linked from somebody's dotfiles does.
func checkPrivate(path string, places Places) error {
	home := text.Canonical(places.home())
	for dir := filepath.Dir(text.Canonical(path)); dir != home && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, ".git")); err == nil {
			return fault.New(fault.Unsupported, "%s is in the repository %s, so the token could be committed", path, dir).
				WithHint("Connect without HTTP, which needs no token in the file.")
		}
	}
	return nil
}
