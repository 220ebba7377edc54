// Package langtest helps to test the readers of test runners' output.
package langtest

import (
	"io"

	"sextant/internal/lang"
)

// A Recorder is a lang.Monitor that records results and problems. It has no scratch folder and no debugger.
type Recorder struct {
	lang.Monitor
	Begun    []string
	Results  []lang.TestResult
	Problems []lang.Problem
}

// Stdout discards the console.
func (*Recorder) Stdout() io.Writer { return io.Discard }

// Stderr discards the console.
func (*Recorder) Stderr() io.Writer { return io.Discard }

// Started adds to Begun.
func (r *Recorder) Started(test string) { r.Begun = append(r.Begun, test) }

// Finished adds to Results.
func (r *Recorder) Finished(result lang.TestResult) { r.Results = append(r.Results, result) }

// AddProblems adds to Problems.
func (r *Recorder) AddProblems(problems ...lang.Problem) {
	r.Problems = append(r.Problems, problems...)
}
