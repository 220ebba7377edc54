package clients

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"sextant/internal/atomicfile"
	"sextant/internal/fault"
)

// Registry connects clients, and keeps the record of what it wrote where.
type Registry struct {
	// Dir is Sextant's state folder.
	Dir    string
	Places Places
}

type record struct {
	Client string `json:"client"`
	Name   string `json:"name"`
	// Path is absolute.
	Path string   `json:"path"`
	Made scaffold `json:"made,omitempty"`
	// URL and the digest of the token are set if the file was given those.
	URL         string `json:"url,omitempty"`
	TokenDigest string `json:"tokenDigest,omitempty"`
	// guessed marks one that is not on record, for an entry that the user may have pasted in.
	guessed bool
}

func digestOf(token string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(token))) }

func (r Registry) path() string { return filepath.Join(r.Dir, "connections.json") }

func (r Registry) records() (records []record, err error) {
	data, err := os.ReadFile(r.path())
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	err = cmp.Or(err, json.Unmarshal(data, &records))
	if err != nil {
		return nil, fault.New(fault.InvalidArgument, "%s cannot be read: %v", r.path(), err).
			WithHint("Delete it, and connect your agents again.")
	}
	return records, nil
}

// change lets one process at a time act and record it. What act has done is recorded even if it fails.
func (r Registry) change(ctx context.Context, act func(*[]record) error) error {
	lock := flock.New(filepath.Join(r.Dir, ".connections.lock"))
	if err := atomicfile.PrivateDir(r.Dir); err != nil {
		return err
	}
	if _, err := lock.TryLockContext(ctx, 20*time.Millisecond); err != nil {
		return err
	}
	defer lock.Unlock() //nolint:errcheck // The lock ends with the process in any case.
	before, err := r.records()
	if err != nil {
		return err
	}
	records := slices.Clone(before)
	if err = act(&records); slices.Equal(records, before) {
		return err
	}
	data, _ := json.MarshalIndent(records, "", "  ") // It holds only strings and numbers.
	return errors.Join(err, atomicfile.WritePrivate(r.path(), data))
}

// Connect gives a client its entry, and returns the file that has it.
func (r Registry) Connect(ctx context.Context, client Client, connection Connection) (string, error) {
	done := record{Client: client.Name, Name: connection.Name, Path: client.file(r.Places), URL: connection.URL}
	fields, err := client.entry(connection)
	if err == nil && connection.URL != "" {
		done.TokenDigest = digestOf(connection.Token)
		err = checkPrivate(done.Path, r.Places)
	}
	if err != nil {
		return "", err
	}
	return done.Path, r.change(ctx, func(records *[]record) error {
		file, err := client.read(done.Path)
		if err != nil {
			return err
		}
		earlier := slices.IndexFunc(*records, func(old record) bool { return old.Path == done.Path && old.Name == done.Name })
		written, ours, err := file.entryOf(done.Name, earlier >= 0)
		if err != nil {
			return err
		} else if written != "" && !ours {
			return fault.New(fault.Conflict, "%s has another server named %s", done.Path, done.Name).
				WithHint("Remove that, or choose a name with --name.")
		}
		if client.Name == claude {
			err = r.replaceInClaude(ctx, connection, written != "")
		} else {
			done.Made, err = file.add(connection, fields)
			if file.missing {
				done.Made = wholeFile
			}
		}
		switch {
		case err != nil:
		case earlier < 0:
			*records = append(*records, done)
		default:
			done.Made = max(done.Made, (*records)[earlier].Made)
			(*records)[earlier] = done
		}
		return err
	})
}

func (c configuration) add(connection Connection, fields entry) (scaffold, error) {
	content, made, err := c.put(c.content, connection.Name, fields)
	if err != nil {
		return made, c.refusal(err)
	}
	return made, c.write(content, connection.URL != "")
}

func (r Registry) replaceInClaude(ctx context.Context, connection Connection, present bool) error {
	if present {
		if err := runClaude(ctx, r.Places, claudeRemoval(connection.Name)); err != nil {
			return err
		}
	}
	return runClaude(ctx, r.Places, claudeAddition(connection))
}

// entries returns what may be the client's entries: those on record, and any that was pasted in under a name.
func (r Registry) entries(records []record, client Client, name string) []record {
	found := slices.DeleteFunc(slices.Clone(records), func(old record) bool { return old.Client != client.Name })
	usual := record{Client: client.Name, Name: name, Path: client.file(r.Places), guessed: true}
	if !slices.ContainsFunc(found, func(old record) bool { return old.Path == usual.Path && old.Name == name }) {
		found = append(found, usual)
	}
	return found
}

// Disconnect takes out the client's entry of a name, and with all every other that Connect made. It reports whether there was one.
func (r Registry) Disconnect(ctx context.Context, client Client, name string, all bool) (removed bool, err error) {
	err = r.change(ctx, func(records *[]record) error {
		for _, old := range slices.Backward(r.entries(*records, client, name)) {
			if !all && old.Name != name {
				continue
			}
			had, err := r.withdraw(ctx, client, old)
			removed = removed || had
			if err != nil {
				return err
			}
			*records = slices.DeleteFunc(*records, func(other record) bool { return other == old })
		}
		return nil
	})
	return removed, err
}

func (r Registry) withdraw(ctx context.Context, client Client, old record) (had bool, err error) {
	file, err := client.read(old.Path)
	if err != nil {
		return false, err
	}
	if _, ours, err := file.entryOf(old.Name, !old.guessed); !ours {
		return false, err
	} else if client.Name == claude {
		return true, runClaude(ctx, r.Places, claudeRemoval(old.Name))
	}
	content, err := file.remove(file.content, old.Name, old.Made)
	switch _, notLink := os.Readlink(old.Path); {
	case err != nil:
		return true, file.refusal(err)
	case content == "" && old.Made == wholeFile && notLink != nil:
		if err = os.Remove(old.Path); err == nil {
			_ = os.Remove(filepath.Dir(old.Path)) // An empty folder would pass for the client itself.
		}
		return true, err
	}
	return true, file.write(content, false)
}

// Stale reports whether Update has anything to do. It needs no Places.
func (r Registry) Stale(url, token string) bool {
	records, err := r.records()
	return err != nil || slices.ContainsFunc(records, func(old record) bool { return old.stale(url, token) })
}

func (old record) stale(url, token string) bool {
	return old.URL != "" && (old.URL != cmp.Or(url, old.URL) || old.TokenDigest != digestOf(token))
}

// Update gives a new token, and a new URL unless that is empty, to the files that were given the old.
func (r Registry) Update(ctx context.Context, url, token string) error {
	return r.change(ctx, func(records *[]record) (failures error) {
		for i, old := range *records {
			client, err := Named(old.Client)
			if err != nil || !old.stale(url, token) {
				continue
			}
			connection := Connection{Name: old.Name, URL: cmp.Or(url, old.URL), Token: token}
			if err := r.renew(ctx, client, old.Path, connection); err != nil {
				failures = errors.Join(
					failures, fmt.Errorf("%s still has the old address or token: %s", client.Title, fault.From(err).Message),
				)
			} else {
				(*records)[i].URL, (*records)[i].TokenDigest = connection.URL, digestOf(token)
			}
		}
		return failures
	})
}

// renew keeps what the user has added to the entry, and leaves alone one that they have removed or turned to something else.
func (r Registry) renew(ctx context.Context, client Client, path string, connection Connection) error {
	file, err := client.read(path)
	if err != nil {
		return err
	}
	start, end, err := file.find(file.content, connection.Name)
	written := file.content[start:end]
	if err != nil {
		return file.refusal(err)
	} else if !ourAddress.MatchString(written) || !ourToken.MatchString(written) {
		return nil
	} else if err := checkPrivate(path, r.Places); err != nil {
		return err
	} else if client.Name == claude {
		connection.Format = formatIn(written)
		return r.replaceInClaude(ctx, connection, true)
	}
	written = ourToken.ReplaceAllLiteralString(
		ourAddress.ReplaceAllLiteralString(written, connection.URL), "Bearer "+connection.Token,
	)
	return file.write(file.content[:start]+written+file.content[end:], true)
}

// Status is a client's connection status.
type Status struct {
	Found, Connected, HTTP bool
	Path                   string
	// Err says why its file cannot be used.
	Err error
}

// Status reads a client's file, and runs nothing. The name is the usual one of the server.
func (r Registry) Status(client Client, name string) Status {
	status := Status{Found: client.Found(r.Places), Path: client.file(r.Places)}
	records, _ := r.records() // Connect says what is wrong with them.
	for _, old := range r.entries(records, client, name) {
		if client.hasOneFile && old.Path != status.Path {
			continue
		}
		file, err := client.read(old.Path)
		var written string
		if err == nil {
			written, status.Connected, err = file.entryOf(old.Name, !old.guessed)
		}
		status.Err = err
		if status.Connected {
			status.Path = old.Path
			status.HTTP = !strings.Contains(written, "--relay") && ourAddress.MatchString(written)
			break
		}
	}
	return status
}
