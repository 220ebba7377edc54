package edit

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/rogpeppe/go-internal/robustio"

	"sextant/internal/atomicfile"
	"sextant/internal/fault"
)

// formatVersion is that of the records. docs/editing.md describes the format.
const formatVersion = 1

// A record's file name ends in one of these.
const (
	pending = ".pending.json.gz"
	applied = ".applied.json.gz"
	// stranded marks an edit that was neither finished nor wholly rolled back. It stays until it is dismissed.
	stranded = ".stranded.json.gz"
	// dismissed marks a stranded edit that the user has dealt with.
	dismissed = ".dismissed.json.gz"
)

// An applied or dismissed edit is forgotten once it is past any of these, counting from the latest.
const (
	keptEdits = 500
	keptBytes = 256 << 20
	keptDays  = 30
)

const idLength = 12

var wellFormedID = regexp.MustCompile(`^u[a-z2-7]+$`)

type record struct {
	Version int `json:"version"`
	Note
	Edit
	id string
	// savedAt is set by load.
	savedAt time.Time
}

func (j *Journal) file(id, ending string) string { return filepath.Join(j.dir, id+ending) }

func (j *Journal) save(r *record, ending string) error {
	var packed bytes.Buffer
	packer, _ := gzip.NewWriterLevel(&packed, gzip.BestSpeed) // The level is valid.
	if err := cmp.Or(json.NewEncoder(packer).Encode(r), packer.Close()); err != nil {
		return err
	}
	defer func() { flushFolder(os.Open(j.dir)) }()
	return atomicfile.WritePrivate(j.file(r.id, ending), packed.Bytes())
}

// mark gives a pending record its final ending.
func (j *Journal) mark(r *record, ending string) error {
	if err := robustio.Rename(j.file(r.id, pending), j.file(r.id, ending)); err != nil {
		return err
	}
	flushFolder(os.Open(j.dir))
	_ = os.Remove(j.file(r.id, identitiesSuffix)) // One that is left does no harm.
	return nil
}

// discard removes the pending record of an edit that no file holds. The next recovery would find nothing to do for it.
func (j *Journal) discard(r *record) {
	if atomicfile.Remove(j.file(r.id, pending)) == nil {
		_ = os.Remove(j.file(r.id, identitiesSuffix))
	}
}

func (j *Journal) load(id, ending string) (*record, error) {
	if !wellFormedID.MatchString(id) {
		return nil, fs.ErrNotExist
	}
	info, err := os.Stat(j.file(id, ending))
	if err != nil {
		return nil, err
	}
	packed, err := os.ReadFile(j.file(id, ending))
	if err != nil {
		return nil, err
	}
	unpacker, err := gzip.NewReader(bytes.NewReader(packed))
	if err != nil {
		return nil, err
	}
	r := &record{id: id, savedAt: info.ModTime()}
	if err := cmp.Or(json.NewDecoder(unpacker).Decode(r), drain(unpacker)); err != nil {
		return nil, err
	}
	if r.Version != formatVersion {
		return nil, fmt.Errorf("it has format %d, and this Sextant reads %d", r.Version, formatVersion)
	}
	return r, nil
}

// drain reads to the end, where the checksum is.
func drain(unpacker *gzip.Reader) error {
	_, err := new(bytes.Buffer).ReadFrom(unpacker)
	return err
}

// Find returns an edit that was applied. Of one that was interrupted, it returns the part that the files hold now.
func (j *Journal) Find(id string) (Edit, error) {
	for _, ending := range []string{applied, stranded, dismissed} {
		r, err := j.load(id, ending)
		switch {
		case errors.Is(err, fs.ErrNotExist):
		case err != nil:
			return Edit{}, fault.New(fault.Unsupported, "cannot read %s: %v", j.file(id, ending), err).
				WithHint("Nothing was written. Use version control to revert the edit.")
		case ending == applied:
			return r.Edit, nil
		default:
			return r.remainder(j.file(id, ending))
		}
	}
	return Edit{}, fault.New(fault.NotFound, "no edit has the undoId %q: the last %d are kept, for %d days", id, keptEdits, keptDays).
		WithHint("Pass the undoId that an editing tool returned.")
}

// listed returns the records with one of the endings, the latest first.
func (j *Journal) listed(endings ...string) []fs.FileInfo {
	entries, _ := os.ReadDir(j.dir) // There may be no folder yet.
	var infos []fs.FileInfo
	for _, entry := range entries {
		if slices.ContainsFunc(endings, func(ending string) bool { return strings.HasSuffix(entry.Name(), ending) }) {
			if info, err := entry.Info(); err == nil {
				infos = append(infos, info)
			}
		}
	}
	slices.SortFunc(infos, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	return infos
}

func (j *Journal) unfinished() []*record {
	var records []*record
	for _, info := range j.listed(pending) {
		if r, err := j.load(strings.TrimSuffix(info.Name(), pending), pending); err == nil {
			records = append(records, r)
		} else if !errors.Is(err, fs.ErrNotExist) {
			j.log.Warn("cannot read an interrupted edit", "file", filepath.Join(j.dir, info.Name()), "error", err)
		}
	}
	return records
}

func (j *Journal) prune(now time.Time) {
	size := int64(0)
	for i, info := range j.listed(applied, dismissed) {
		size += info.Size()
		if i >= keptEdits || i > 0 && size > keptBytes || info.ModTime().AddDate(0, 0, keptDays).Before(now) {
			_ = os.Remove(filepath.Join(j.dir, info.Name())) // Another process may have been quicker.
		}
	}
}
