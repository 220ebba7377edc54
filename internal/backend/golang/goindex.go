package golang

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"sextant/internal/lang"
	"sextant/internal/proc"
	"sextant/internal/watch"
)

// goIndex knows when the go command's package index is out of date. That index keeps the imports and build
// constraints of a folder until a file's name, size or modification time changes. Overlays do not reach it.
// It is turned off only while it is wrong, since that makes each listing about twice as slow.
type goIndex struct {
	// record holds hidden for later engines, since the index outlasts this one.
	record string
	// hidden has the modification time of each file whose change the index has missed.
	hidden map[string]int64
}

func readGoIndex(dataDir string) *goIndex {
	g := &goIndex{record: filepath.Join(dataDir, "goindex.json")}
	content, err := os.ReadFile(g.record)
	if err != nil || json.Unmarshal(content, &g.hidden) != nil || g.hidden == nil {
		g.hidden = map[string]int64{}
	}
	maps.DeleteFunc(g.hidden, func(path string, modTime int64) bool { return watch.StampOf(path).ModTime != modTime })
	return g
}

// environ returns env, with the index turned off if need be.
func (g *goIndex) environ(env []string) []string {
	if len(g.hidden) == 0 {
		return env
	}
	setting := "goindex=0"
	if others := proc.Getenv(env, "GODEBUG"); others != "" {
		setting = others + "," + setting
	}
	return append(slices.Clone(env), "GODEBUG="+setting)
}

// note records the changes that the index misses. It returns lang.ErrRestart if the index is still on.
func (g *goIndex) note(changes []watch.Change, old, next *index) error {
	wasOn := len(g.hidden) == 0
	missed := false
	for _, change := range changes {
		before := old.files[change.Path]
		after := next.files[change.Path]
		if before == nil || after == nil || listedAlike(before, after) {
			continue
		}
		if before.size == after.size && before.modTime == after.modTime && isCacheable(after.modTime) {
			g.hidden[change.Path] = after.modTime
			missed = true
		}
	}
	if !missed {
		return nil
	}
	content, err := json.Marshal(g.hidden)
	if err != nil {
		return err
	}
	if err := os.WriteFile(g.record, content, 0o600); err != nil {
		return err
	}
	if wasOn {
		return lang.ErrRestart
	}
	return nil
}
