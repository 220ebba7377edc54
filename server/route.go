package server

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"mime"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

const (
	// statelessRevision is the first revision of MCP that has no sessions.
	// Revisions are dates, so they compare as strings.
	statelessRevision = "2026-07-28"
	// assumedRevision is that of a client that names none.
	assumedRevision = "2025-03-26"

	revisionHeader = "Mcp-Protocol-Version"
	sessionHeader  = "Mcp-Session-Id"

	maxBody     = 8 << 20
	discardTime = 5 * time.Second
)

// envelope is the part of a message that decides where it goes. It is empty for
// a batch.
type envelope struct {
	ID     json.RawMessage
	Method string
	Params struct {
		Capabilities struct{ Roots *struct{} }
	}
}

// route sends a request to its session, or else to the SDK's stateless handler,
// which alone speaks the newer revisions.
func (scope *tokenScope) route(w http.ResponseWriter, r *http.Request) {
	w = &shortErrorResponse{ResponseWriter: w}
	revision := r.Header.Get(revisionHeader)
	id := r.Header.Get(sessionHeader)
	switch {
	case revision != "" && !slices.Contains(mcp.SupportedProtocolVersions(), revision) && revision < statelessRevision:
		refuseRevision(w, r, revision)
	case r.Method == http.MethodPost:
		scope.routeMessage(w, r, revision, id)
	case r.Method != http.MethodGet && r.Method != http.MethodDelete:
		w.Header().Set("Allow", "GET, POST, DELETE")
		refuse(w, http.StatusMethodNotAllowed, "%s is not allowed", r.Method)
	case id == "":
		w.Header().Set("Allow", "POST")
		refuse(w, http.StatusMethodNotAllowed, "%s needs the %s that initialize returned", r.Method, sessionHeader)
	case r.Method == http.MethodDelete:
		scope.sessions.end(w, id)
	default:
		scope.sessions.resume(w, r, id)
	}
}

// formatOf returns the format that a request's URL asks for, or "".
func formatOf(r *http.Request) string { return r.URL.Query().Get("format") }

// routeLegacy serves the older transport, in which a session lasts as long as the GET that opens it.
func (scope *tokenScope) routeLegacy(w http.ResponseWriter, r *http.Request) {
	if r.Method == http.MethodPost {
		if _, ok := peek(w, r); !ok {
			return
		}
	}
	scope.legacy.ServeHTTP(&shortErrorResponse{ResponseWriter: w}, r.WithContext(withClient(r.Context(), rand.Text(), formatOf(r))))
}

func (scope *tokenScope) routeMessage(w http.ResponseWriter, r *http.Request, revision, id string) {
	message, ok := peek(w, r)
	switch {
	case !ok:
	case message.Method != "" && !slices.Contains(servedMethods, message.Method):
		refuseMethod(w, message, revision)
	case message.Method == "initialize":
		// The handshake settles the revision, whatever the header says.
		scope.sessions.begin(w, r, message.Params.Capabilities.Roots != nil)
	case id != "" && revision < statelessRevision:
		scope.sessions.resume(w, r, id)
	default:
		scope.stateless.ServeHTTP(w, r.WithContext(withClient(r.Context(), "", formatOf(r))))
	}
}

// peek reads the body and leaves it to be read again, or answers with what is
// wrong with it.
func peek(w http.ResponseWriter, r *http.Request) (message envelope, ok bool) {
	if kind, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type")); kind != "application/json" {
		refuse(w, http.StatusUnsupportedMediaType, "the Content-Type must be application/json")
		return message, false
	}
	var body []byte
	var err error
	if r.ContentLength <= maxBody {
		body, err = io.ReadAll(io.LimitReader(r.Body, maxBody+1))
	}
	if len(body) > maxBody || r.ContentLength > maxBody {
		refuseBody(w, r)
		return message, false
	}
	if err != nil {
		refuse(w, http.StatusBadRequest, "the request body could not be read: %v", err)
		return message, false
	}
	// JSON of the wrong shape is for the SDK to judge.
	if syntax, broken := errors.AsType[*json.SyntaxError](json.Unmarshal(body, &message)); broken {
		writeError(w, http.StatusBadRequest, nil, &jsonrpc.Error{
			Code:    jsonrpc.CodeParseError,
			Message: fmt.Sprintf("the request body is not JSON: %v, at byte %d", syntax, syntax.Offset),
		})
		return message, false
	}
	r.Body = io.NopCloser(bytes.NewReader(body))
	return message, true
}

// refuseBody answers at once, and then discards for a while what still arrives.
// Closing on a client that is sending would reset the connection, and it would
// never read why.
func refuseBody(w http.ResponseWriter, r *http.Request) {
	control := http.NewResponseController(w)
	_ = control.EnableFullDuplex()
	w.Header().Set("Connection", "close")
	refuse(w, http.StatusRequestEntityTooLarge, "the request body is over the limit of %d MiB", maxBody>>20)
	if control.Flush() == nil && control.SetReadDeadline(time.Now().Add(discardTime)) == nil {
		_, _ = io.Copy(io.Discard, r.Body)
	}
}

// refuseRevision gives the error from which a client picks another revision. The SDK gives it only for later dates.
func refuseRevision(w http.ResponseWriter, r *http.Request, revision string) {
	var message envelope
	if r.Method == http.MethodPost {
		var ok bool
		if message, ok = peek(w, r); !ok {
			return
		}
	}
	supported := mcp.SupportedProtocolVersions()
	data, _ := json.Marshal(mcp.UnsupportedProtocolVersionData{Supported: supported, Requested: revision}) // It holds only strings.
	writeError(w, http.StatusBadRequest, message.ID, &jsonrpc.Error{
		Code:    mcp.CodeUnsupportedProtocolVersion,
		Message: fmt.Sprintf("protocol version %q is not one of %s", revision, strings.Join(supported, ", ")),
		Data:    data,
	})
}

// refuseMethod answers in place of the SDK, which gives a method that it has
// never heard of a bare 400 that clients take for a broken connection.
func refuseMethod(w http.ResponseWriter, message envelope, revision string) {
	switch {
	case message.ID == nil:
		w.WriteHeader(http.StatusAccepted)
	case revision >= statelessRevision:
		writeError(w, http.StatusNotFound, message.ID, methodNotFound(message.Method))
	default:
		writeError(w, http.StatusOK, message.ID, methodNotFound(message.Method))
	}
}

func refuse(w http.ResponseWriter, status int, format string, args ...any) {
	writeError(w, status, nil, &jsonrpc.Error{Code: jsonrpc.CodeInvalidRequest, Message: fmt.Sprintf(format, args...)})
}

func writeError(w http.ResponseWriter, status int, id json.RawMessage, failure *jsonrpc.Error) {
	body := errorMessage(id, failure)
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Content-Length", strconv.Itoa(len(body)))
	w.WriteHeader(status)
	_, _ = w.Write(body)
}
