package editor

import (
	"cmp"
	"context"
	"encoding/json"
	"io"
	"slices"
	"sync"

	"sextant/internal/fault"
	"sextant/internal/lsp"
	"sextant/internal/safe"
	"sextant/internal/text"
)

// Hub is the set of attached editors. It is safe for concurrent use.
type Hub struct {
	onChange func()
	registry DirtyFileRegistry
	readings lastReadVersions

	mu      sync.Mutex // Guards editors.
	editors []*Editor
}

// NewHub returns a hub that calls onChange when an editor comes or goes, or its tabs change.
func NewHub(registry DirtyFileRegistry, onChange func()) *Hub {
	return &Hub{registry: registry, onChange: onChange}
}

// Attach serves a relay's connection until it ends.
func (h *Hub) Attach(reader io.Reader, writer io.Writer) {
	e, ready := &Editor{}, make(chan struct{})
	e.peer = lsp.NewPeer(reader, writer, func(in lsp.Incoming) {
		defer in.Reply(nil)
		var state State
		if in.Method != MethodState || json.Unmarshal(in.Params, &state) != nil || state.Name == "" {
			return
		}
		e.mu.Lock()
		first := e.state.Name == ""
		changed := !slices.Equal(e.state.Tabs, state.Tabs)
		e.state = state
		e.mu.Unlock()
		if first {
			<-ready
			h.change(func() { h.editors = append(h.editors, e) })
			// The relay shows itself as connected only now, when calls will find it.
			in.From.Notify(MethodLink, nil)
		} else if changed {
			h.onChange()
		}
	})
	close(ready)
	<-e.peer.Done()
	h.change(func() { h.editors = slices.DeleteFunc(h.editors, func(other *Editor) bool { return other == e }) })
}

func (h *Hub) change(do func()) {
	h.mu.Lock()
	do()
	h.mu.Unlock()
	h.onChange()
}

// Attached returns the editors as they last described themselves. It never waits.
func (h *Hub) Attached() (states []State) {
	for _, e := range h.all() {
		states = append(states, e.known())
	}
	return states
}

func (h *Hub) all() []*Editor {
	h.mu.Lock()
	defer h.mu.Unlock()
	return slices.Clone(h.editors)
}

// Snapshot is what the editors have open at one moment.
type Snapshot struct {
	// Editors and Buffers begin with the editor that was focused last.
	Editors []*Editor
	Buffers []Buffer
	// Silent are the editors that did not answer. Their buffers are as they last reported them.
	Silent []*Editor
	// Absent are the editors that run but are not attached here, with only their unsaved files.
	Absent []State
}

// Survey asks every editor what it has open.
func (h *Hub) Survey(ctx context.Context) (snapshot Snapshot) {
	type reply struct {
		*Editor
		State
		answered bool
	}
	editors := h.all()
	replies := make([]reply, len(editors))
	var group safe.WaitGroup
	for i, e := range editors {
		group.Go(func() {
			answered := e.refresh(ctx)
			replies[i] = reply{e, e.known(), answered}
		})
	}
	group.Wait()
	slices.SortStableFunc(replies, func(a, b reply) int { return cmp.Compare(b.FocusedAt, a.FocusedAt) })
	for i, r := range replies {
		snapshot.Editors = append(snapshot.Editors, r.Editor)
		if !r.answered {
			snapshot.Silent = append(snapshot.Silent, r.Editor)
		}
		for _, tab := range r.Tabs {
			buffer := Buffer{Tab: tab, Editor: r.Editor, spelled: tab.Path, hub: h}
			buffer.Path = text.Canonical(tab.Path)
			buffer.Active = tab.Active && i == 0
			snapshot.Buffers = append(snapshot.Buffers, buffer)
		}
	}
	snapshot.Absent = slices.DeleteFunc(h.registry.running(), func(state State) bool {
		return slices.ContainsFunc(replies, func(r reply) bool { return r.PID == state.PID })
	})
	return snapshot
}

// Unsaved maps each file that has unsaved changes to the name of an editor with them.
func (d Snapshot) Unsaved() map[string]string {
	unsaved := map[string]string{}
	for _, state := range d.Absent {
		for _, tab := range state.Tabs {
			unsaved[text.Canonical(tab.Path)] = state.Name
		}
	}
	for _, buffer := range d.Buffers {
		if buffer.Dirty {
			unsaved[buffer.Path] = buffer.Editor.Name()
		}
	}
	return unsaved
}

// Unheard gives the reason for each editor whose open files are not known for certain.
func (d Snapshot) Unheard() (reasons []string) {
	for _, e := range d.Silent {
		reasons = append(reasons, e.Name()+" is not responding")
	}
	for _, state := range d.Absent {
		reasons = append(reasons, state.Name+" is running, but is not attached")
	}
	return reasons
}

// AttachHint says how to get an editor.
const AttachHint = "The user can attach one with `sextant editor install neovim` or `vscode`, " +
	"or by adding `sextant editor` as a language server."

// Front returns the editor that was focused last.
func (d Snapshot) Front() (*Editor, error) {
	if len(d.Editors) == 0 && len(d.Absent) > 0 {
		return nil, fault.New(fault.NotReady, "%s", d.Unheard()[0]).
			WithHint("It attaches within a second of Sextant's server starting. A standalone `sextant stdio` or `call` " +
				"process cannot reach it.")
	} else if len(d.Editors) == 0 {
		return nil, fault.New(fault.NotFound, "no editor is attached").WithHint(AttachHint)
	}
	return d.Editors[0], d.heard(d.Editors[0])
}

func (d Snapshot) heard(e *Editor) error {
	if slices.Contains(d.Silent, e) {
		return e.silence()
	}
	return nil
}

// Active returns the buffer that the user is in.
func (d Snapshot) Active() (Buffer, error) {
	front, err := d.Front()
	if err != nil {
		return Buffer{}, err
	}
	if at := slices.IndexFunc(d.Buffers, func(b Buffer) bool { return b.Active }); at >= 0 {
		return d.Buffers[at], nil
	}
	return Buffer{}, fault.New(fault.NotFound, "%s has no active file", front.Name()).WithHint("Ask the user which file is meant.")
}

// Holding returns the buffer of a file. Of several, it is one with unsaved changes, and then that of the editor focused last.
func (d Snapshot) Holding(path string) (Buffer, error) {
	at := slices.IndexFunc(d.Buffers, func(b Buffer) bool { return b.Path == path && b.Dirty })
	if at < 0 {
		at = slices.IndexFunc(d.Buffers, func(b Buffer) bool { return b.Path == path })
	}
	if at >= 0 {
		return d.Buffers[at], d.heard(d.Buffers[at].Editor)
	}
	if _, err := d.Front(); err != nil {
		return Buffer{}, err
	}
	return Buffer{}, fault.New(fault.NotFound, "%s is not open in an editor", path).WithHint("Call open_file to open it.")
}
