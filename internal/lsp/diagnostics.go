package lsp

import (
	"encoding/json"
	"sync"

	"sextant/internal/lang"
	"sextant/internal/text"
)

// Severity is that of a Diagnostic. It is 0 where a server gives none.
type Severity int

// The severities.
const (
	SeverityError Severity = iota + 1
	SeverityWarning
	SeverityInformation
	SeverityHint
)

// ForProblem converts the severity. A missing one counts as an error.
func (s Severity) ForProblem() lang.Severity {
	return lang.Severity(min(max(s, SeverityError), SeverityInformation) - SeverityError)
}

// Diagnostic is a problem that a server found.
type Diagnostic struct {
	Range    Range    `json:"range"`
	Severity Severity `json:"severity,omitempty"`
	// Code is a string or a number.
	Code    any    `json:"code,omitempty"`
	Source  string `json:"source"`
	Message string `json:"message"`
	// Data is the server's own, which it may need back to offer a fix.
	Data json.RawMessage `json:"data,omitempty"`
}

// DiagnosticReport is the result of DocumentDiagnostics.
type DiagnosticReport struct {
	// Kind is "full" or "unchanged".
	Kind  string
	Items []Diagnostic
}

// A Publication is one textDocument/publishDiagnostics notification.
type Publication struct {
	URI         string
	Diagnostics []Diagnostic
	// Version is that of the document, if the server says it.
	Version *int
	// Sequence counts the server's publications from 1.
	Sequence int `json:"-"`
}

// A DiagnosticsStore holds what a server last published for each file. Its zero value
// is empty, and it is safe for concurrent use. Options.Diagnostics has a Client fill it.
type DiagnosticsStore struct {
	mu     sync.Mutex // Guards the fields.
	latest map[string]Publication
	count  int
	// next is closed when a publication comes.
	next chan struct{}
}

func (s *DiagnosticsStore) record(params json.RawMessage) {
	var publication Publication
	if json.Unmarshal(params, &publication) != nil {
		return
	}
	path, _ := text.PathOf(publication.URI)
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.latest == nil {
		s.latest = map[string]Publication{}
	}
	s.count++
	publication.Sequence = s.count
	s.latest[path] = publication
	if s.next != nil {
		close(s.next)
		s.next = nil
	}
}

// Latest returns the last publication for a file, which is zero if there was none,
// and a channel that is closed at the next publication for any file.
func (s *DiagnosticsStore) Latest(path string) (Publication, <-chan struct{}) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.next == nil {
		s.next = make(chan struct{})
	}
	return s.latest[path], s.next
}

// All returns the diagnostics of each file that has any.
func (s *DiagnosticsStore) All() map[string][]Diagnostic {
	s.mu.Lock()
	defer s.mu.Unlock()
	all := map[string][]Diagnostic{}
	for path, publication := range s.latest {
		if len(publication.Diagnostics) > 0 {
			all[path] = publication.Diagnostics
		}
	}
	return all
}
