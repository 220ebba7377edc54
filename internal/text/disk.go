package text

import (
	"sync/atomic"

	"sextant/internal/fault"
)

// Overlay maps paths to contents that replace what is on disk. Nil bytes mean that the file does not exist.
type Overlay map[string][]byte

// Disk reads files from the overlay if it has them, and otherwise from disk. The nil Disk has no overlay.
type Disk struct{ overlay atomic.Pointer[Overlay] }

// SetOverlay replaces the overlay.
func (d *Disk) SetOverlay(overlay Overlay) { d.overlay.Store(&overlay) }

// HasOverlay reports whether any file differs from the disk.
func (d *Disk) HasOverlay() bool {
	if d == nil {
		return false
	}
	overlay := d.overlay.Load()
	return overlay != nil && len(*overlay) > 0
}

// Overlaid returns a file's contents in the overlay, and whether it has any.
func (d *Disk) Overlaid(path string) (raw []byte, overlaid bool) {
	if d == nil {
		return nil, false
	}
	if overlay := d.overlay.Load(); overlay != nil {
		raw, overlaid = (*overlay)[path]
	}
	return raw, overlaid
}

// ReadFile is like the function of that name.
func (d *Disk) ReadFile(path, charset string) (*Document, error) {
	switch raw, overlaid := d.Overlaid(path); {
	case !overlaid:
		return ReadFile(path, charset)
	case raw == nil:
		return nil, fault.New(fault.NotFound, "%s would not exist", path).WithHint("Check the path.")
	default:
		return Decode(raw, charset), nil
	}
}
