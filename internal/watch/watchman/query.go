package watchman

import (
	"cmp"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode/utf8"
)

const (
	// syncTimeout is how long a query waits for its cookie. Past that, a scan is the faster way.
	syncTimeout = 5 * time.Second
	// replyTimeout ends the wait for a server that hangs.
	replyTimeout = 2 * syncTimeout
	// settlePeriod is the quiet time that a query of FSEvents waits for. It makes a late event less likely.
	settlePeriod = 20 * time.Millisecond
	// noClock is of no server, so a query since then is a fresh instance.
	noClock = "c:0:0"
)

type watch struct {
	// watcher names the system's facility, such as "inotify".
	watcher string
	folder  fs.FileInfo
	cookies string
	ignored []string
}

// A Mark is a point in what a server has seen. The zero value is before everything.
type Mark struct{ clock, warning string }

// Changes are those of a root since a mark.
type Changes struct {
	Paths []string
	// Complete is unset if Paths may lack some.
	Complete bool
	// Ignored are the folders that the root's .watchmanconfig hides.
	Ignored []string
	Mark    Mark
}

type queryReply struct {
	Clock   string   `json:"clock"`
	Files   []string `json:"files"`
	Fresh   bool     `json:"is_fresh_instance"`
	Warning string   `json:"warning"`
}

func (s *Server) watch(root string) (*watch, error) {
	folder, err := identify(root)
	if err != nil {
		return nil, err
	}
	var watched struct{ Watcher string }
	if err := s.call(startTimeout, &watched, "watch", root); err != nil {
		return nil, err
	}
	var settings struct{ Config config }
	if err := s.call(startTimeout, &settings, "get-config", root); err != nil {
		return nil, err
	}
	cookies, err := settings.Config.cookieFolder(root)
	if err != nil {
		return nil, err
	}
	w := &watch{watcher: watched.Watcher, folder: folder, cookies: cookies}
	for _, name := range slices.Concat(settings.Config.Dirs, settings.Config.VCS) {
		w.ignored = append(w.ignored, filepath.Join(root, name))
	}
	// This waits for the crawl, and fails where no cookie can be written.
	return w, s.call(startTimeout, &queryReply{}, "query", root, query(w.watcher, noClock, startTimeout))
}

// identify stats an open folder: on Windows, os.Stat leaves the identity to be looked up by path later.
func identify(dir string) (fs.FileInfo, error) {
	folder, err := os.Open(dir)
	if err != nil {
		return nil, err
	}
	defer folder.Close() //nolint:errcheck // It was only read.
	return folder.Stat()
}

// Changes returns what has changed between a mark and this call. After an error, the server is of no more use.
func (s *Server) Changes(root string, since Mark) (Changes, error) {
	w := s.watches[root]
	// No event tells that a folder above the root was moved or replaced.
	if folder, err := identify(root); err != nil || !os.SameFile(folder, w.folder) {
		return Changes{}, fmt.Errorf("%s is no longer the folder that is watched", root)
	}
	if !isFolder(w.cookies) {
		return Changes{}, fmt.Errorf("%s has gone", w.cookies)
	}
	reply, err := s.ask(root, query(w.watcher, cmp.Or(since.clock, noClock), syncTimeout))
	if err != nil {
		return Changes{}, err
	}
	changes := reply.changes(root, since)
	changes.Ignored = w.ignored
	return changes, nil
}

// ask runs a query. Watchman 4.9 never finishes a reply with a name that is not UTF-8, which only Linux allows. So there
// it is first asked whether any name is beyond ASCII, and if so the reply is that of a fresh instance.
func (s *Server) ask(root string, spec map[string]any) (reply queryReply, err error) {
	if s.watches[root].watcher == "inotify" {
		probe := maps.Clone(spec)
		probe["fields"] = []string{"exists"}
		probe["expression"] = []any{"anyof", pathMatches("**/*[! -~]*"), pathMatches("**/*[! -~]*/**")}
		var found struct {
			queryReply
			Files []bool `json:"files"`
		}
		if err := s.call(replyTimeout, &found, "query", root, probe); err != nil || len(found.Files) > 0 {
			return queryReply{Clock: found.Clock, Warning: found.Warning, Fresh: true}, err
		}
		spec["sync_timeout"] = 0 // The probe has waited for the cookie.
	}
	err = s.call(replyTimeout, &reply, "query", root, spec)
	return reply, err
}

func pathMatches(glob string) []any {
	return []any{"match", glob, "wholename", map[string]bool{"includedotfiles": true}}
}

func query(watcher, clock string, timeout time.Duration) map[string]any {
	spec := map[string]any{
		"since":                   clock,
		"fields":                  []string{"name"},
		"empty_on_fresh_instance": true,
		"sync_timeout":            timeout.Milliseconds(),
	}
	if strings.Contains(watcher, "fsevents") {
		spec["settle_period"] = settlePeriod.Milliseconds()
		spec["settle_timeout"] = timeout.Milliseconds()
	}
	return spec
}

func (r queryReply) changes(root string, since Mark) Changes {
	// A new warning tells of a recrawl after lost events, or of a folder that cannot be watched.
	changes := Changes{Complete: !r.Fresh && r.Warning == since.warning, Mark: Mark{r.Clock, r.Warning}}
	for _, name := range r.Files {
		if strings.ContainsRune(name, utf8.RuneError) {
			changes.Complete = false // JSON cannot hold the real name.
		}
		changes.Paths = append(changes.Paths, filepath.Join(root, name))
	}
	return changes
}
