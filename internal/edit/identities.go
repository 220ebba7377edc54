package edit

import (
	"bytes"
	"encoding/json"
	"io/fs"
	"os"
)

// identitiesSuffix is the suffix of the file, next to a pending record, that distinguishes our files from others with the
// same bytes.
const identitiesSuffix = ".proofs.jsonl"

// A fileIdentity identifies the file that was staged for a change. A rename keeps its inode and its time.
// With neither, it says that the change's file was removed.
type fileIdentity struct {
	Index   int    `json:"index"`
	Inode   uint64 `json:"inode,omitempty"`
	ModTime int64  `json:"modTime,omitempty"`
}

func proofOf(index int, info fs.FileInfo) fileIdentity {
	return fileIdentity{Index: index, Inode: inodeOf(info), ModTime: info.ModTime().UnixNano()}
}

// A identityLog appends proofs to their file. The nil log drops them.
type identityLog struct {
	file    *os.File
	unsaved bool
}

func (j *Journal) createProofLog(id string) (*identityLog, error) {
	file, err := os.OpenFile(j.file(id, identitiesSuffix), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	return &identityLog{file: file}, err
}

func (l *identityLog) add(p fileIdentity) error {
	if l == nil {
		return nil
	}
	l.unsaved = true
	return json.NewEncoder(l.file).Encode(p)
}

// flush makes the proofs outlast a power cut. Recovery changes nothing if one is lost.
func (l *identityLog) flush() {
	if l != nil && l.unsaved {
		_ = l.file.Sync()
		l.unsaved = false
	}
}

func (l *identityLog) close() { _ = l.file.Close() }

// loadProofs fails with fs.ErrNotExist for a record of a release that kept none.
func (j *Journal) loadProofs(id string) (map[fileIdentity]bool, error) {
	content, err := os.ReadFile(j.file(id, identitiesSuffix))
	if err != nil {
		return nil, err
	}
	proofs := map[fileIdentity]bool{}
	for line := range bytes.Lines(content) {
		var p fileIdentity
		if json.Unmarshal(line, &p) == nil { // The last may be cut.
			proofs[p] = true
		}
	}
	return proofs, nil
}
