package watch

import (
	"os"
	"testing"

	"golang.org/x/sys/unix"
)

func TestAWriteThroughALaterHardLinkIsAChange(t *testing.T) {
	links := map[string]string{
		"outside": "../link", "untracked": "link.txt", "in a new folder": "new/link.txt", "skipped": "skipped/link.go",
	}
	for name, link := range links {
		t.Run(name, func(t *testing.T) {
			needsScan := name == "outside" || name == "skipped"
			inEachMode(t, func(_ *testing.T, w tree) { w.wantWritesThrough(link, needsScan) })
		})
	}
}

func (w tree) wantWritesThrough(link string, needsScan bool) {
	w.t.Helper()
	w.write("a.go", "1")
	w.want("+a.go")
	w.write(link, "")
	w.check(os.Remove(w.path(link)))
	w.check(os.Link(w.path("a.go"), w.path(link)))
	for _, content := range []string{"2", "3"} {
		w.write(link, content)
		if needsScan {
			w.rules.Watcher.RequestScan()
		}
		w.want("~a.go")
		w.want()
	}
}

func TestAWriteThroughAHardLinkThatHasGoneIsAChange(t *testing.T) {
	inEachMode(t, func(_ *testing.T, w tree) {
		w.write("a.go", "1")
		w.want("+a.go")
		// As editors save. The watch must move to the new inode.
		w.write("a.tmp", "2")
		w.check(os.Rename(w.path("a.tmp"), w.path("a.go")))
		w.want("~a.go")
		w.check(os.Link(w.path("a.go"), w.path("../link")))
		w.write("../link", "3")
		w.check(os.Remove(w.path("../link")))
		w.rules.Watcher.RequestScan()
		w.want("~a.go")
	})
}

func (w tree) mapFile(name string) []byte {
	file, err := os.OpenFile(w.path(name), os.O_RDWR, 0)
	w.check(err)
	mapping, err := unix.Mmap(int(file.Fd()), 0, 1, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED)
	w.check(err)
	w.check(file.Close())
	return mapping
}

func TestAWriteThroughAMappingIsAChangeOnceItIsUnmapped(t *testing.T) {
	inEachMode(t, func(_ *testing.T, w tree) {
		w.write("a.go", "1")
		w.want("+a.go")
		mapping := w.mapFile("a.go")
		mapping[0] = '2'
		w.check(unix.Munmap(mapping))
		w.rules.Watcher.RequestScan()
		w.want("~a.go")
	})
}

// Only the first write to a page moves the file's times.
func TestAWriteThroughAMappingIsAChangeUnderTheSameStamp(t *testing.T) {
	w := newTree(t, t.TempDir(), NewWatcher(Auto, environ))
	defer w.Close()
	w.write("a.go", "1")
	mapping := w.mapFile("a.go")
	mapping[0] = '2'
	w.want("+a.go")
	// The tracker keeps no digest of an old file, and a test cannot set the change time.
	files := w.folders[w.roots[0]].files
	files["a.go"] = file{stamp: files["a.go"].stamp, class: "go"}
	mapping[0] = '3'
	w.check(unix.Munmap(mapping))
	w.want("~a.go")
}
