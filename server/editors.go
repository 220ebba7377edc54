package server

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"
)

// An editor's relay asks at editorPath to switch its connection to editorProtocol.
const (
	editorPath     = "/editor"
	editorProtocol = "sextant-editor"
)

// attachEditor returns when the editor leaves, or its token ends.
func (s *Server) attachEditor(w http.ResponseWriter, r *http.Request) {
	if r.Header.Get("Upgrade") != editorProtocol {
		reject(w, http.StatusBadRequest, "This address is for `sextant editor`.")
		return
	}
	connection, buffered, err := http.NewResponseController(w).Hijack()
	if err != nil {
		reject(w, http.StatusBadRequest, err.Error())
		return
	}
	defer connection.Close() //nolint:errcheck // The editor has left.
	fmt.Fprintf(connection, "HTTP/1.1 101 Switching Protocols\r\nConnection: Upgrade\r\nUpgrade: %s\r\n\r\n", editorProtocol)
	s.options.Workspace.Editors().Attach(buffered, connection)
}

// DialAsEditor returns a connection for an editor's relay to the server whose MCP address is url.
func DialAsEditor(ctx context.Context, url, token string) (io.ReadWriteCloser, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, strings.TrimSuffix(url, endpointPath)+editorPath, nil)
	if err != nil {
		return nil, err
	}
	request.Header.Set("Connection", "Upgrade")
	request.Header.Set("Upgrade", editorProtocol)
	// The transport is our own so that no proxy sees the token.
	response, err := (&bearer{token: token, next: &http.Transport{ResponseHeaderTimeout: headerLimit}}).RoundTrip(request)
	if err != nil {
		return nil, err
	}
	connection, switched := response.Body.(io.ReadWriteCloser)
	if !switched {
		_ = response.Body.Close()
		return nil, fmt.Errorf("the server answered %s", response.Status)
	}
	return connection, nil
}
