package app

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"sextant/internal/atomicfile"
)

// maxRecentProjects bounds the list, since agents open a worktree for each task.
const maxRecentProjects = 100

// recent is recent.json: what the app shows of earlier runs. Losing it loses no setting.
type recent struct {
	path string

	mu sync.Mutex // Guards the fields below.
	// Projects are the roots that have been open, the latest last.
	Projects []string `json:"projects"`
	// Agents says when each last made a call.
	Agents map[string]time.Time `json:"agents"`
}

func loadRecent(stateDir string) *recent {
	r := &recent{path: filepath.Join(stateDir, "recent.json")}
	if content, err := os.ReadFile(r.path); err == nil {
		_ = json.Unmarshal(content, r) // What cannot be read is forgotten.
	}
	if r.Agents == nil {
		r.Agents = map[string]time.Time{}
	}
	return r
}

// change saves the file if act reports a change.
func (r *recent) change(act func() bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if act() {
		content, _ := json.MarshalIndent(r, "", "  ") // It holds only strings and times.
		_ = atomicfile.WritePrivate(r.path, content)  // It is remembered until we exit in any case.
	}
}

func (r *recent) addProject(root string) {
	r.change(func() bool {
		if slices.Contains(r.Projects, root) {
			return false
		}
		r.Projects = append(r.Projects[max(len(r.Projects)+1-maxRecentProjects, 0):], root)
		return true
	})
}

func (r *recent) forgetProject(root string) {
	r.change(func() bool {
		before := len(r.Projects)
		r.Projects = slices.DeleteFunc(r.Projects, func(other string) bool { return other == root })
		return len(r.Projects) < before
	})
}

// noteAgent writes at most once a minute.
func (r *recent) noteAgent(name string) {
	r.change(func() bool {
		if time.Since(r.Agents[name]) < time.Minute {
			return false
		}
		r.Agents[name] = time.Now()
		return true
	})
}

func (r *recent) snapshot() (projects []string, agents map[string]time.Time) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.Projects), maps.Clone(r.Agents)
}
