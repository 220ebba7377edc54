package prefs

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"sextant/internal/config"
)

// Servers returns the entries of languageServers, with a leading ~ of each program expanded.
func (s *Settings) Servers() ([]config.ServerConfig, error) {
	var servers []config.ServerConfig
	for i, entry := range s.LanguageServers {
		server, err := readServer(entry)
		if err == nil {
			err = checkServer(server, servers)
		}
		if err != nil {
			return nil, fmt.Errorf("has an error in entry %d: %w", i+1, err)
		}
		if len(server.Command) > 0 {
			server.Command[0] = Expand(server.Command[0])
		}
		servers = append(servers, server)
	}
	return servers, nil
}

func (s *Settings) checkServers() error {
	_, err := s.Servers()
	return err
}

var serverShapes = map[string]string{
	"name":                  "a string",
	"languageId":            "a string",
	"lineComment":           "a string",
	"settings":              "an object",
	"initializationOptions": "an object",
	"extensions":            `a list, such as [".rb"]`,
	"markers":               `a list, such as ["Gemfile"]`,
	"command":               `a list of the program and its arguments, such as ["solargraph", "stdio"]`,
}

func readServer(entry json.RawMessage) (server config.ServerConfig, _ error) {
	decoder := json.NewDecoder(bytes.NewReader(entry))
	decoder.DisallowUnknownFields()
	err := decoder.Decode(&server)
	mistyped, isType := errors.AsType[*json.UnmarshalTypeError](err)
	switch {
	case isType && serverShapes[mistyped.Field] != "":
		return server, fmt.Errorf("%q must be %s", mistyped.Field, serverShapes[mistyped.Field])
	case isType:
		return server, errors.New(`it must be an object, such as {"name": "scala"}`)
	case err != nil:
		return server, fmt.Errorf(
			"%s is not a valid key; the keys are name, extensions, command, markers, settings, initializationOptions, "+
				"languageId and lineComment",
			strings.TrimPrefix(err.Error(), "json: unknown field "),
		)
	}
	return server, nil
}

var (
	// languageName is also part of a folder's name.
	languageName = regexp.MustCompile(`^[a-z][a-z0-9_-]*$`)
	extension    = regexp.MustCompile(`^\.[^./\\*?\s]+$`)
)

func checkServer(server config.ServerConfig, earlier []config.ServerConfig) error {
	if !languageName.MatchString(server.Name) {
		return fmt.Errorf(`"name" must be a word in lower case, such as "ruby", not %q`, server.Name)
	}
	for _, given := range server.Extensions {
		if !extension.MatchString(given) {
			return fmt.Errorf(`an extension must be a file name's last dot and suffix, such as ".rb", not %q`, given)
		}
	}
	for _, marker := range server.Markers {
		if marker == "" || strings.ContainsAny(marker, `/\*?`) {
			return fmt.Errorf(`a marker must be a complete file name, such as "Gemfile", not %q`, marker)
		}
	}
	for _, other := range earlier {
		if other.Name == server.Name {
			return fmt.Errorf("%q is given twice; keep one", server.Name)
		}
		if at := slices.IndexFunc(server.Extensions, func(e string) bool { return slices.Contains(other.Extensions, e) }); at >= 0 {
			return fmt.Errorf("%s files already belong to %q", server.Extensions[at], other.Name)
		}
	}
	if server.Command == nil {
		return nil
	}
	if len(server.Command) == 0 || server.Command[0] == "" {
		return errors.New(`"command" names no program`)
	}
	// A relative path would let a project supply the program.
	if program := server.Command[0]; filepath.Base(program) != program {
		if err := checkPath(program); err != nil {
			return fmt.Errorf(`"command" %w`, err)
		}
	} else if strings.Contains(program, " ") {
		return fmt.Errorf(`"command" contains %q; give the program and each argument as separate strings`, program)
	}
	return nil
}
