// Package discovery publishes endpoint.json, the file from which a program of
// the same user learns where the server listens and which token it takes.
package discovery

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"sextant/internal/atomicfile"
	"sextant/internal/proc"
)

// Endpoint is the content of the file.
type Endpoint struct {
	URL     string `json:"url"`
	Token   string `json:"token"`
	PID     int    `json:"pid"`
	Version string `json:"version"`
}

// ErrNoServer means that the file is missing, or was left by a process that died.
var ErrNoServer = errors.New("no server is listening")

// File is the path of endpoint.json.
type File string

// Publish writes the file, whole and for its owner's eyes only.
func (f File) Publish(endpoint Endpoint) error {
	data, err := json.Marshal(endpoint)
	if err != nil {
		return err
	}
	return atomicfile.WritePrivate(string(f), append(data, '\n'))
}

// Withdraw removes the file if it is there.
func (f File) Withdraw() error {
	return atomicfile.Remove(string(f))
}

// Read returns the endpoint if its process is alive. After a crash another
// program may hold the port, and must not be sent the token.
func (f File) Read() (Endpoint, error) {
	data, err := os.ReadFile(string(f))
	if errors.Is(err, fs.ErrNotExist) {
		return Endpoint{}, ErrNoServer
	} else if err != nil {
		return Endpoint{}, err
	}
	var endpoint Endpoint
	if err := json.Unmarshal(data, &endpoint); err != nil {
		return Endpoint{}, fmt.Errorf("%s is damaged (%w); restart Sextant to write it again", f, err)
	}
	if endpoint.PID <= 0 || !proc.Alive(endpoint.PID) {
		return Endpoint{}, ErrNoServer
	}
	return endpoint, nil
}
