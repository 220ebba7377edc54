// Package savedindex keeps an engine's declarations on disk, and answers from them while the project is as it was.
//
// The file is a run of gob records, then a table of contents, and then that table's place. A query reads only the
// records that it needs. Each has a checksum, so a file that was damaged or replaced gives no answer.
package savedindex

import (
	"bytes"
	"encoding/binary"
	"encoding/gob"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"sync"

	"sextant/internal/lang"
	"sextant/internal/text"
	"sextant/internal/watch"
)

// ErrNotSaved means that only the engine has the answer.
var ErrNotSaved = errors.New("the saved index does not have the answer")

// Build identifies this build of Sextant, since another may describe the same sources in another way.
var Build = sync.OnceValue(func() string {
	executable, _ := os.Executable() // Without it, the stamp is zero.
	stamp := watch.StampOf(executable)
	if stamp == (watch.Stamp{}) {
		return fmt.Sprint("process ", os.Getpid())
	}
	return fmt.Sprint(stamp)
})

// A span is a part of the file.
type span struct {
	Offset, Length int64
	Checksum       uint32
}

// contents is the table of contents.
type contents struct {
	// Owner is that of the Options, and Build.
	Owner string
	Basis lang.Basis
	// Types is the first record. It holds gob's description of the others.
	Types span
	// Files are the sources and build files, and Names what is declared. Both are sorted.
	Files []file
	Names []name
	// Searchable is what Engine.Names gave, and Gaps what Engine.Declarations did.
	Searchable span
	Gaps       []lang.Gap
	// LibraryRoots are those of lang.Saver.
	LibraryRoots []string
	// WithReferences is set if they were asked for.
	WithReferences bool
}

type file struct {
	Path string
	// Stamp is zero if it was too young to stand for the content.
	Stamp  watch.Stamp
	Digest string
	// OutlineKey is that of lang.Saver.
	OutlineKey string
	// Record is zero if nothing is saved of the file.
	Record span
}

type name struct {
	Name string
	// Record is zero if engines differ in what they find under the name.
	Record span
}

// A record is the outline of a file, the declarations of a name, the references of a symbol, or a list of names.
type record struct {
	Symbols []lang.Symbol
	Gaps    []lang.Gap
	// Extents has what Engine.Describe makes of the extent of each symbol of an outline.
	Extents []text.Range
	// Uses has the record with the references of each symbol of an outline, or zero.
	Uses       []span
	References []lang.Reference
	Charset    string
	Names      []string
}

// A writer builds the file in memory.
type writer struct {
	buffer  bytes.Buffer
	encoder *gob.Encoder
	err     error
}

func newWriter() *writer {
	w := &writer{}
	w.encoder = gob.NewEncoder(&w.buffer)
	return w
}

func (w *writer) add(r record) span { return w.encode(w.encoder, r) }

func (w *writer) encode(encoder *gob.Encoder, value any) span {
	start := w.buffer.Len()
	w.err = errors.Join(w.err, encoder.Encode(value))
	written := w.buffer.Bytes()[start:]
	return span{Offset: int64(start), Length: int64(len(written)), Checksum: crc32.ChecksumIEEE(written)}
}

func (w *writer) finish(table contents) ([]byte, error) {
	place := w.encode(gob.NewEncoder(&w.buffer), table)
	err := binary.Write(&w.buffer, binary.LittleEndian, place)
	return w.buffer.Bytes(), errors.Join(w.err, err)
}

// Index is a saved index whose table of contents has been read. It is safe for concurrent use.
type Index struct {
	path  string
	table contents
}

// Load returns nil unless the file is intact, and was saved by this build for the same owner.
func Load(path, owner string) *Index {
	x := &Index{path: path}
	r, err := x.open()
	if err != nil {
		return nil
	}
	defer r.close()
	var place span
	size := int64(binary.Size(place))
	if binary.Read(io.NewSectionReader(r.file, r.size-size, size), binary.LittleEndian, &place) != nil {
		return nil
	}
	raw, err := r.bytes(place)
	if err != nil || gob.NewDecoder(bytes.NewReader(raw)).Decode(&x.table) != nil || x.table.Owner != owner+Build() {
		return nil
	}
	return x
}

// A reader has the file open for one query, so that another process can replace it in between.
type reader struct {
	file    *os.File
	size    int64
	types   span
	pending bytes.Reader
	decoder *gob.Decoder
}

func (x *Index) open() (*reader, error) {
	info, err := os.Stat(x.path)
	if err != nil || !info.Mode().IsRegular() {
		return nil, ErrNotSaved
	}
	opened, err := os.Open(x.path)
	if err != nil {
		return nil, ErrNotSaved
	}
	return &reader{file: opened, size: info.Size(), types: x.table.Types}, nil
}

func (r *reader) close() { _ = r.file.Close() }

func (r *reader) bytes(s span) ([]byte, error) {
	if s.Length <= 0 || s.Offset < 0 || s.Length > r.size-s.Offset {
		return nil, ErrNotSaved
	}
	raw := make([]byte, s.Length)
	if _, err := r.file.ReadAt(raw, s.Offset); err != nil || crc32.ChecksumIEEE(raw) != s.Checksum {
		return nil, ErrNotSaved
	}
	return raw, nil
}

func (r *reader) record(s span) (found record, err error) {
	if r.decoder == nil {
		r.decoder = gob.NewDecoder(&r.pending)
		if _, err := r.record(r.types); err != nil {
			return found, err
		}
	}
	raw, err := r.bytes(s)
	if err != nil {
		return found, err
	}
	r.pending.Reset(raw)
	if r.decoder.Decode(&found) != nil {
		return record{}, ErrNotSaved
	}
	return found, nil
}

func (x *Index) record(s span) (record, error) {
	r, err := x.open()
	if err != nil {
		return record{}, err
	}
	defer r.close()
	return r.record(s)
}
