package text

import (
	"sync/atomic"

	"sextant/internal/fault"
)

// Drafts are the bytes that files are supposed to have, by path. Nil bytes mean no file.
type Drafts map[string][]byte

// Disk reads files as they are, or as drafts have them. The nil Disk has no drafts.
type Disk struct{ drafts atomic.Pointer[Drafts] }

// Suppose replaces the drafts.
func (d *Disk) Suppose(drafts Drafts) { d.drafts.Store(&drafts) }

// Draft returns a file's draft, and whether it has one.
func (d *Disk) Draft(path string) (raw []byte, drafted bool) {
	if d == nil {
		return nil, false
	}
	if drafts := d.drafts.Load(); drafts != nil {
		raw, drafted = (*drafts)[path]
	}
	return raw, drafted
}

// ReadFile is like the function of that name.
func (d *Disk) ReadFile(path, charset string) (*Document, error) {
	switch raw, drafted := d.Draft(path); {
	case !drafted:
		return ReadFile(path, charset)
	case raw == nil:
		return nil, fault.New(fault.NotFound, "%s would not exist", path).WithHint("Check the path.")
	default:
		return Decode(raw, charset), nil
	}
}
