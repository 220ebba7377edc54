package workspace

import (
	"fmt"
	"slices"
	"sync"
	"time"

	"sextant/internal/safe"
)

const (
	// evictionDelay lets one eviction pass follow a burst of calls.
	evictionDelay = time.Second
	// memoryInterval is how often memory is measured while the budget could put a project to sleep.
	memoryInterval = 15 * time.Second
	// inUseFor is how long after a call the budget spares a project, so that two agents do not stop each other's
	// engines on every call.
	inUseFor = 10 * time.Second
)

// Lifecycle says when projects sleep and close. A zero means never, or no limit.
type Lifecycle struct {
	// DormantAfter and CloseAfter both count from a project's last use.
	DormantAfter, CloseAfter time.Duration
	MinimumActive            int
	// MemoryBudget is for the engines of all projects, in bytes.
	MemoryBudget int64
}

// sleepAfter allows for a project that is to close before it is to sleep.
func (l Lifecycle) sleepAfter() time.Duration {
	if l.CloseAfter > 0 {
		return min(l.DormantAfter, l.CloseAfter)
	}
	return l.DormantAfter
}

// An evictionTimer is the lifecycle's one timer. It is set only while something is due.
type evictionTimer struct {
	mu      sync.Mutex // Guards the fields below. No other lock is taken under it.
	timer   *time.Timer
	due     time.Time
	stopped bool
}

// scheduleEviction makes evictIdle run after the delay at the latest.
func (w *Workspace) scheduleEviction(delay time.Duration) {
	timer, due := &w.timer, time.Now().Add(delay)
	timer.mu.Lock()
	defer timer.mu.Unlock()
	if timer.stopped || !timer.due.IsZero() && timer.due.Before(due) {
		return
	}
	timer.due = due
	if timer.timer != nil {
		timer.timer.Reset(delay)
		return
	}
	timer.timer = time.AfterFunc(delay, func() {
		timer.mu.Lock()
		timer.due = time.Time{}
		timer.mu.Unlock()
		safe.Do(w.evictIdle)
	})
}

func (timer *evictionTimer) stop() {
	timer.mu.Lock()
	defer timer.mu.Unlock()
	timer.stopped = true
	if timer.timer != nil {
		timer.timer.Stop()
	}
}

// An idleState is a project as evictIdle found it.
type idleState struct {
	*Project
	used time.Time
	// held projects need no timer: the end of whatever holds them schedules an eviction pass.
	held bool
}

// evictIdle puts to sleep and closes what is due, and sets the timer for what will be. It waits for no engine.
func (w *Workspace) evictIdle() {
	w.evicting.Lock()
	defer w.evicting.Unlock()
	w.mu.Lock()
	rules := w.config.Lifecycle
	w.mu.Unlock()
	var active []idleState
	for _, project := range w.Projects() {
		pinned := project.isPinned()
		project.mu.Lock()
		s := idleState{project, project.used, pinned || project.busy()}
		open := project.tracker != nil
		project.mu.Unlock()
		if project.hasLiveEngine() {
			active = append(active, s)
		} else if open && !project.isActive() && s.idleFor(rules.CloseAfter) {
			s.closeIfIdle(idleDetail(rules.CloseAfter))
		}
	}
	slices.SortFunc(active, func(a, b idleState) int { return a.used.Compare(b.used) })
	spare := len(active) - rules.MinimumActive
	active = slices.DeleteFunc(active, func(s idleState) bool {
		sleepAfter := rules.sleepAfter()
		if spare <= 0 {
			sleepAfter = 0
		}
		saving := s.saveIfDue(sleepAfter)
		slept := !saving && s.idleFor(sleepAfter) && s.sleepIfIdle(ByIdleTime, idleDetail(sleepAfter))
		if slept {
			spare--
		}
		return slept
	})
	if rules.MemoryBudget > 0 && len(active) > 1 && spare > 0 {
		w.keepToBudget(active, spare, rules.MemoryBudget)
	}
}

// idleFor reports whether the project has been idle that long, and otherwise schedules an eviction pass for that time.
func (s idleState) idleFor(limit time.Duration) bool {
	if s.held || limit == 0 {
		return false
	}
	left := limit - time.Since(s.used)
	if left > 0 {
		s.workspace.scheduleEviction(left)
	}
	return left <= 0
}

func idleDetail(limit time.Duration) string {
	return fmt.Sprintf("not used for %g min", limit.Minutes())
}

// keepToBudget puts to sleep at most spare of the active projects, which come least recently used first.
func (w *Workspace) keepToBudget(active []idleState, spare int, budget int64) {
	sizes, total := make([]int64, len(active)), int64(0)
	for i, s := range active {
		sizes[i] = w.measure(s.Project)
		total += sizes[i]
	}
	for i, s := range active[:len(active)-1] {
		detail := fmt.Sprintf(
			"the engines used %d MB of a %d MB budget, and this project used %d MB", total>>20, budget>>20, sizes[i]>>20,
		)
		if total > budget && spare > 0 && s.idleFor(inUseFor) && s.sleepIfIdle(ByMemoryBudget, detail) {
			total, spare = total-sizes[i], spare-1
		} else if !s.held {
			w.scheduleEviction(memoryInterval) // Engines also grow between calls.
		}
	}
}
