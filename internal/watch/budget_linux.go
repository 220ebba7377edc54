package watch

import (
	"errors"
	"os"
	"strconv"
	"strings"
	"sync"

	"golang.org/x/sys/unix"
)

// maxFileWatches bounds the kernel memory that watches on files pin, about 1 KB each.
const maxFileWatches = 32768

// fileWatches is shared by all trackers, as the kernel's limit is.
var fileWatches = newBudget(fileWatchLimit)

// fileWatchLimit leaves most of the user's watches to folders and to other programs.
func fileWatchLimit() int {
	content, _ := os.ReadFile("/proc/sys/fs/inotify/max_user_watches")
	limit, _ := strconv.Atoi(strings.TrimSpace(string(content))) // An unknown limit allows none.
	return min(limit/8, maxFileWatches)
}

// A budget rations the watches on single files. They are optional, and give way to those on folders.
type budget struct {
	allowance func() int

	mu    sync.Mutex // Guards the fields below.
	limit int
	used  int
	held  map[*inotify]map[watchID]bool
}

func newBudget(allowance func() int) *budget {
	return &budget{allowance: allowance, held: map[*inotify]map[watchID]bool{}}
}

// join must come before an instance's first add. The limit is recomputed when nobody else uses the budget.
func (b *budget) join(in *inotify) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if len(b.held) == 0 {
		b.limit = b.allowance()
	}
	b.held[in] = map[watchID]bool{}
}

// leave must come before the instance is closed.
func (b *budget) leave(in *inotify) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.used -= len(b.held[in])
	delete(b.held, in)
}

// add watches a file if there is room, or if that renews or replaces the path's previous watch.
func (b *budget) add(in *inotify, path string, previous watchID) (id watchID, watched bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.used >= b.limit && !b.held[in][previous] {
		return 0, false
	}
	id, err := in.add(path, fileEvents)
	if errors.Is(err, unix.ENOSPC) {
		b.revokeLocked()
	}
	if err != nil {
		return 0, false
	}
	if !b.held[in][id] {
		b.held[in][id] = true
		b.used++
	}
	return id, true
}

// release notes that a watch has ended, if it is one of the budget's.
func (b *budget) release(in *inotify, id watchID) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.held[in][id] {
		delete(b.held[in], id)
		b.used--
	}
}

// revoke ends the file watches of every tracker, and grants no more. Each tracker learns of it by IN_IGNORED.
func (b *budget) revoke() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.revokeLocked()
}

func (b *budget) revokeLocked() {
	for in, ids := range b.held {
		for id := range ids {
			in.remove(id)
		}
		clear(ids)
	}
	b.limit = 0
	b.used = 0
}
