package watch

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"syscall"
	"time"

	"sextant/internal/safe"

	"github.com/fsnotify/fsnotify"
	"golang.org/x/sys/unix"
)

// maxTouched bounds what is remembered between two calls. Past it a scan is
// about as cheap.
const maxTouched = 20000

// A notifier collects inotify events. Its one goroutine ends at close.
//
// Events of one inotify instance arrive in order. So once the event for a cookie
// file of our own has come, every earlier change has come too.
type notifier struct {
	watcher *fsnotify.Watcher
	// watch is the watcher's Add, which a test makes fail.
	watch func(dir string) error
	// roots has what each was at the last drain, or nil.
	roots     map[string]fs.FileInfo
	cookieDir string
	cookies   int
	echo      chan string
	stopped   chan struct{}

	mu      sync.Mutex // Guards the fields below.
	watched map[string]bool
	touched map[string]bool
	lost    bool
}

// remoteFileSystems can change without this kernel hearing of it.
var remoteFileSystems = map[uint32]string{
	unix.NFS_SUPER_MAGIC: "NFS", unix.SMB_SUPER_MAGIC: "SMB", unix.SMB2_SUPER_MAGIC: "SMB", unix.CIFS_SUPER_MAGIC: "SMB",
	unix.V9FS_MAGIC: "9P", unix.FUSE_SUPER_MAGIC: "FUSE", unix.CEPH_SUPER_MAGIC: "Ceph", unix.AFS_SUPER_MAGIC: "AFS",
	0x786f4256: "VirtualBox", 0x7c7c6673: "Parallels", 0x0bd00bd0: "Lustre", 0x47504653: "GPFS", 0x6a656a63: "Docker Desktop",
}

func newNotifier(roots []string, scratchDir string) (*notifier, error) {
	if err := os.MkdirAll(scratchDir, 0o700); err != nil {
		return nil, err
	}
	cookieDir, err := os.MkdirTemp(scratchDir, "cookies-")
	if err != nil {
		return nil, err
	}
	watcher, err := fsnotify.NewWatcher()
	if err != nil {
		return nil, errors.Join(err, os.Remove(cookieDir))
	}
	n := &notifier{
		watcher: watcher, watch: watcher.Add, roots: map[string]fs.FileInfo{}, cookieDir: cookieDir,
		echo: make(chan string, 16), stopped: make(chan struct{}),
		watched: map[string]bool{}, touched: map[string]bool{},
	}
	for _, root := range roots {
		n.roots[root] = nil
	}
	safe.Go(n.collect)
	if err := watcher.Add(cookieDir); err != nil {
		n.close()
		return nil, err
	}
	return n, nil
}

func (n *notifier) collect() {
	defer close(n.stopped)
	for {
		select {
		case event, open := <-n.watcher.Events:
			if !open {
				return
			}
			if filepath.Dir(event.Name) != n.cookieDir {
				n.note(event)
			} else if event.Has(fsnotify.Create) {
				n.wake(event.Name)
			}
		case _, open := <-n.watcher.Errors:
			if !open {
				return
			}
			n.mu.Lock()
			n.lost = true
			n.mu.Unlock()
			n.wake("") // The cookie may be among what was lost.
		}
	}
}

func (n *notifier) wake(cookie string) {
	select {
	case n.echo <- cookie:
	default:
	}
}

func (n *notifier) note(event fsnotify.Event) {
	n.mu.Lock()
	defer n.mu.Unlock()
	// The folders below a moved one keep their watches, under names that are now
	// wrong, so such a move counts as a loss.
	if len(n.touched) >= maxTouched || event.Has(fsnotify.Rename) && n.watched[event.Name] {
		n.lost = true
		return
	}
	n.touched[event.Name] = n.touched[event.Name] || event.Has(fsnotify.Write)
}

// drain returns the paths touched since the last drain, each with whether it was
// written, and whether that is all of them.
func (n *notifier) drain() (touched map[string]bool, complete bool) {
	complete = n.fence()
	// No event tells that a folder above the root was moved or replaced.
	for root, before := range n.roots {
		info, err := os.Stat(root)
		if err != nil || before == nil || !os.SameFile(info, before) {
			complete = false
		}
		n.roots[root] = info
	}
	n.mu.Lock()
	touched, complete = n.touched, complete && !n.lost
	n.touched, n.lost = map[string]bool{}, false
	n.mu.Unlock()
	if !complete {
		// The scan that follows makes every watch anew.
		for _, dir := range n.watcher.WatchList() {
			if dir != n.cookieDir {
				n.remove(dir)
			}
		}
	}
	return touched, complete
}

func (n *notifier) fence() bool {
	n.cookies++
	cookie := filepath.Join(n.cookieDir, fmt.Sprint(n.cookies))
	if os.WriteFile(cookie, nil, 0o600) != nil {
		// The folder is in a cache, which the user may empty at any time.
		if os.MkdirAll(n.cookieDir, 0o700) == nil {
			_ = n.watcher.Remove(n.cookieDir) // The kernel may have dropped it already.
			if n.watch(n.cookieDir) != nil {
				_ = os.Remove(n.cookieDir) // Unwatched, it would make each fence wait.
			}
		}
		return false
	}
	defer func() { _ = os.Remove(cookie) }()
	// The limit only ends the wait for an event that is lost; a scan follows then.
	limit := time.NewTimer(2 * time.Second)
	defer limit.Stop()
	for {
		select {
		case echoed := <-n.echo:
			if echoed == cookie || echoed == "" {
				return echoed == cookie
			}
		case <-limit.C:
			return false
		}
	}
}

// add watches a folder. An error means that notifications cannot be relied on.
func (n *notifier) add(dir string) error {
	var system unix.Statfs_t
	if unix.Statfs(dir, &system) == nil {
		if name, remote := remoteFileSystems[uint32(system.Type)]; remote {
			return fmt.Errorf("%s is on a %s file system", dir, name)
		}
	}
	n.mu.Lock()
	n.watched[dir] = true
	n.mu.Unlock()
	err := n.watch(dir)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrPermission) || errors.Is(err, syscall.ENOTDIR) {
		return nil // The parent's watch tells when that changes.
	}
	return err
}

func (n *notifier) remove(dir string) {
	n.mu.Lock()
	delete(n.watched, dir)
	n.mu.Unlock()
	_ = n.watcher.Remove(dir) // The kernel drops the watch of a deleted folder by itself.
}

func (n *notifier) close() {
	_ = n.watcher.Close()
	<-n.stopped
	_ = os.RemoveAll(n.cookieDir)
}
