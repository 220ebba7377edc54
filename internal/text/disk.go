package text

import (
	"sync/atomic"

	"sextant/internal/fault"
)

// Overlay are the bytes that files are supposed to have, by path. Nil bytes mean no file.
type Overlay map[string][]byte

// Disk reads files as they are, or as drafts have them. The nil Disk has no drafts.
type Disk struct{ overlay atomic.Pointer[Overlay] }

// SetOverlay replaces the drafts.
func (d *Disk) SetOverlay(drafts Overlay) { d.overlay.Store(&drafts) }

// Overlaid returns a file's draft, and whether it has one.
func (d *Disk) Overlaid(path string) (raw []byte, drafted bool) {
	if d == nil {
		return nil, false
	}
	if drafts := d.overlay.Load(); drafts != nil {
		raw, drafted = (*drafts)[path]
	}
	return raw, drafted
}

// ReadFile is like the function of that name.
func (d *Disk) ReadFile(path, charset string) (*Document, error) {
	switch raw, drafted := d.Overlaid(path); {
	case !drafted:
		return ReadFile(path, charset)
	case raw == nil:
		return nil, fault.New(fault.NotFound, "%s would not exist", path).WithHint("Check the path.")
	default:
		return Decode(raw, charset), nil
	}
}
