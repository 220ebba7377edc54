// Package fault defines the errors that reach an agent or a user: a stable
// code, what went wrong, and what to do next.
package fault

import (
	"context"
	"errors"
	"fmt"
)

// Code classifies an error. The values are part of the public interface.
type Code string

// The error codes.
const (
	InvalidArgument Code = "invalid_argument"
	NotFound        Code = "not_found"
	Ambiguous       Code = "ambiguous"
	NotReady        Code = "not_ready"
	EngineMissing   Code = "engine_missing"
	EngineFailed    Code = "engine_failed"
	Untrusted       Code = "untrusted"
	OutsideProject  Code = "outside_project"
	Conflict        Code = "conflict"
	Unsupported     Code = "unsupported"
	Timeout         Code = "timeout"
	Busy            Code = "busy"
	// Internal is a bug in Sextant or in an added tool.
	Internal Code = "internal"
)

// Error is a failure with advice.
type Error struct {
	Code    Code   `json:"code"`
	Message string `json:"message"`
	Hint    string `json:"hint"`
	// Candidates are the choices of an ambiguous request, or the near names of
	// one that found nothing. Each can be passed back as it is.
	Candidates []string `json:"candidates,omitempty"`
	// Problems are the errors that a refused edit would add, and Usages the code that stands in its way.
	Problems []Place `json:"problems,omitempty"`
	Usages   []Place `json:"usages,omitempty"`
	// Files still hold a failed edit that could not be wholly rolled back, and UndoID names its record.
	Files  []string `json:"files,omitempty"`
	UndoID string   `json:"undoId,omitempty"`
}

// Place is a line of the project that an error is about.
type Place struct {
	Path    string `json:"path"`
	Line    int    `json:"line"`
	Column  int    `json:"column"`
	Message string `json:"message,omitempty"`
	Text    string `json:"text"`
}

// New returns an error with a formatted message.
func New(code Code, format string, args ...any) *Error {
	return &Error{Code: code, Message: fmt.Sprintf(format, args...)}
}

// WithHint sets what to do next and returns e.
func (e *Error) WithHint(format string, args ...any) *Error {
	e.Hint = fmt.Sprintf(format, args...)
	return e
}

// WithCandidates sets the choices and returns e.
func (e *Error) WithCandidates(candidates []string) *Error {
	e.Candidates = candidates
	return e
}

// Error gives the message and the hint as one line of text.
func (e *Error) Error() string {
	if e.Hint == "" {
		return e.Message
	}
	return e.Message + ". " + e.Hint
}

// Is reports whether err carries one of the codes.
func Is(err error, codes ...Code) bool {
	var known *Error
	if !errors.As(err, &known) {
		return false
	}
	for _, code := range codes {
		if known.Code == code {
			return true
		}
	}
	return false
}

// From classifies any error.
func From(err error) *Error {
	var known *Error
	switch {
	case errors.As(err, &known):
		return known
	case errors.Is(err, context.DeadlineExceeded):
		return New(Timeout, "the call ran out of time").
			WithHint("Call again, ask for less, or raise callTimeoutSeconds in the settings.")
	case errors.Is(err, context.Canceled):
		return New(Timeout, "the call was cancelled").WithHint("Call again if you still need the answer.")
	default:
		return New(Internal, "%v", err).WithHint("Call again. If it persists, Sextant's log has the details.")
	}
}
