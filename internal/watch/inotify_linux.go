package watch

import (
	"bytes"
	"encoding/binary"
	"errors"
	"os"
	"sync"

	"golang.org/x/sys/unix"

	"sextant/internal/safe"
)

// maxTouched bounds what is remembered between two calls. Past it a scan is
// about as cheap.
const maxTouched = 20000

// A watchID is an inotify watch descriptor. It stands for an inode, whatever its names.
type watchID int32

// A target is what an event is about: an entry of a watched folder or, with no name, the watched inode.
type target struct {
	watch watchID
	name  string
}

// An inotify is one inotify instance.
//
// The kernel queues an event before the system call that causes it returns. So
// reading until the queue is empty gives every change that has been made.
type inotify struct {
	fd   int
	file *os.File // Owns fd.
	// collector keeps the kernel's queue from overflowing between calls.
	collector safe.Background

	mu     sync.Mutex // Guards the fields below, and reads from fd.
	buffer [16 << 10]byte
	events map[target]uint32
	lost   bool
}

func newInotify() (*inotify, error) {
	fd, err := unix.InotifyInit1(unix.IN_CLOEXEC | unix.IN_NONBLOCK)
	if err != nil {
		return nil, os.NewSyscallError("inotify_init1", err)
	}
	in := &inotify{fd: fd, file: os.NewFile(uintptr(fd), "inotify"), events: map[target]uint32{}}
	conn, err := in.file.SyscallConn()
	if err != nil {
		return nil, errors.Join(err, in.file.Close())
	}
	in.collector.Go(func() {
		// Read calls the function whenever there are events, until the file is closed.
		_ = conn.Read(func(uintptr) bool {
			in.mu.Lock()
			defer in.mu.Unlock()
			in.readQueue()
			return false
		})
	})
	return in, nil
}

// add returns the same ID for each name of an inode.
func (in *inotify) add(path string, mask uint32) (watchID, error) {
	id, err := unix.InotifyAddWatch(in.fd, path, mask|unix.IN_MASK_ADD)
	return watchID(id), os.NewSyscallError("inotify_add_watch", err)
}

// remove ends a watch, whose last event is IN_IGNORED.
func (in *inotify) remove(id watchID) {
	_, _ = unix.InotifyRmWatch(in.fd, uint32(id)) // The kernel drops the watch of a deleted inode by itself.
}

// take returns the masks of the events since the last call, and whether that is all of them.
func (in *inotify) take() (events map[target]uint32, complete bool) {
	in.mu.Lock()
	defer in.mu.Unlock()
	in.readQueue()
	events, complete = in.events, !in.lost
	in.events = map[target]uint32{}
	in.lost = false
	return events, complete
}

// readQueue reads what is queued now and no more, so that a busy writer cannot hold it up.
func (in *inotify) readQueue() {
	queued, err := unix.IoctlGetUint32(in.fd, unix.TIOCINQ) // FIONREAD
	for left := int(queued); err == nil && left > 0; {
		var size int
		size, err = unix.Read(in.fd, in.buffer[:])
		if err == nil {
			in.decode(in.buffer[:size])
			left -= size
		}
	}
	if err != nil {
		in.lost = true
	}
}

// decode parses a run of inotify_event structures.
func (in *inotify) decode(data []byte) {
	for len(data) > 0 {
		id := watchID(binary.NativeEndian.Uint32(data))
		mask := binary.NativeEndian.Uint32(data[4:])
		end := unix.SizeofInotifyEvent + binary.NativeEndian.Uint32(data[12:])
		name := bytes.TrimRight(data[unix.SizeofInotifyEvent:end], "\x00")
		data = data[end:]
		if mask&unix.IN_Q_OVERFLOW != 0 || len(in.events) >= maxTouched {
			in.lost = true
		} else {
			in.events[target{id, string(name)}] |= mask
		}
	}
}

func (in *inotify) close() {
	_ = in.file.Close()
	in.collector.Wait()
}
