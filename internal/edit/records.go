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

	"sextant/internal/atomicfile"
	"sextant/internal/fault"
)

// formatVersion is that of the records. docs/editing.md describes the format.
const formatVersion = 1

// A record's file name ends in one of these.
const (
	pending = ".pending.json.gz"
	applied = ".applied.json.gz"
	// stranded marks an edit that could not be wholly taken back. It is never removed.
	stranded = ".stranded.json.gz"
)

// An applied edit is forgotten once it is past any of these, counting from the latest.
const (
	keptEdits = 500
	keptBytes = 256 << 20
	keptDays  = 30
)

const idLength = 12

var wellFormedID = regexp.MustCompile(`^u[a-z2-7]+$`)

type record struct {
	Version int `json:"version"`
	Edit
	id string
}

func (j *Journal) file(id, ending string) string { return filepath.Join(j.dir, id+ending) }

func (j *Journal) save(r *record) error {
	var packed bytes.Buffer
	packer, _ := gzip.NewWriterLevel(&packed, gzip.BestSpeed) // The level is valid.
	if err := cmp.Or(json.NewEncoder(packer).Encode(r), packer.Close()); err != nil {
		return err
	}
	defer func() { flushFolder(os.Open(j.dir)) }()
	return atomicfile.WritePrivate(j.file(r.id, pending), packed.Bytes())
}

func (j *Journal) mark(r *record, ending string) error {
	defer func() { flushFolder(os.Open(j.dir)) }()
	return os.Rename(j.file(r.id, pending), j.file(r.id, ending))
}

func (j *Journal) load(id, ending string) (*record, error) {
	packed, err := os.ReadFile(j.file(id, ending))
	if err != nil {
		return nil, err
	}
	unpacker, err := gzip.NewReader(bytes.NewReader(packed))
	if err != nil {
		return nil, err
	}
	r := &record{id: id}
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

// Find returns an edit that was applied.
func (j *Journal) Find(id string) (Edit, error) {
	r, err := (*record)(nil), fs.ErrNotExist
	if wellFormedID.MatchString(id) {
		r, err = j.load(id, applied)
	}
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return Edit{}, fault.New(fault.NotFound, "no edit has the undoId %q: the last %d are kept, for %d days", id, keptEdits, keptDays).WithHint("Pass the undoId that a writing tool returned.")
	case err != nil:
		return Edit{}, fault.New(fault.Unsupported, "cannot read %s: %v", j.file(id, applied), err).WithHint("Nothing was written. Use version control to take the edit back.")
	}
	return r.Edit, nil
}

// listed returns the records with an ending, the latest first.
func (j *Journal) listed(ending string) []fs.FileInfo {
	entries, _ := os.ReadDir(j.dir) // There may be no folder yet.
	var infos []fs.FileInfo
	for _, entry := range entries {
		if strings.HasSuffix(entry.Name(), ending) {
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
	for i, info := range j.listed(applied) {
		if size += info.Size(); i >= keptEdits || i > 0 && size > keptBytes || info.ModTime().AddDate(0, 0, keptDays).Before(now) {
			_ = os.Remove(filepath.Join(j.dir, info.Name())) // Another process may have been quicker.
		}
	}
}
