package server

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"sextant/internal/text"
)

// maxErrorBytes bounds an error of the protocol, which may quote any part of the request.
// The SDK makes some before any middleware runs, so they are cut as they are written.
// The errors of tools are results, which tools.Failure bounds.
const maxErrorBytes = 2 << 10

func errorMessage(id json.RawMessage, failure *jsonrpc.Error) []byte {
	short := jsonrpc.Error{Code: failure.Code, Message: text.Clipped(failure.Message, maxErrorBytes)}
	if len(failure.Data) <= maxErrorBytes {
		short.Data = failure.Data
	}
	// The id and the data came from JSON, and the rest always encodes.
	message, _ := json.Marshal(map[string]any{"jsonrpc": "2.0", "id": id, "error": short})
	return message
}

// shortenError cuts the error in a frame, which is one message as a body, a line or an event.
// It returns any other frame as it is.
func shortenError(frame []byte) (short []byte, isError bool) {
	if len(frame) <= maxErrorBytes || !bytes.Contains(frame, []byte(`"error":{`)) {
		return frame, false
	}
	start := bytes.IndexByte(frame, '{')
	end := max(start, bytes.LastIndexByte(frame, '}')+1)
	var response struct {
		ID    json.RawMessage
		Error *jsonrpc.Error
	}
	if json.Unmarshal(frame[start:end], &response) != nil || response.Error == nil {
		return frame, false
	}
	return slices.Concat(frame[:start], errorMessage(response.ID, response.Error), frame[end:]), true
}

// A shortErrorPipe bounds the errors on standard output. The SDK writes each message at once.
type shortErrorPipe struct{ io.WriteCloser }

func (p shortErrorPipe) Write(frame []byte) (int, error) {
	short, _ := shortenError(frame)
	if _, err := p.WriteCloser.Write(short); err != nil {
		return 0, err
	}
	return len(frame), nil
}

// A shortErrorResponse does the same over HTTP, where the SDK also refuses in plain text.
type shortErrorResponse struct {
	http.ResponseWriter
	refusing bool
}

func (w *shortErrorResponse) WriteHeader(status int) {
	w.refusing = status >= http.StatusBadRequest
	w.ResponseWriter.WriteHeader(status)
}

func (w *shortErrorResponse) Write(frame []byte) (int, error) {
	// A body whose length has been announced is writeError's, and is short already.
	if w.Header().Get("Content-Length") != "" {
		return w.ResponseWriter.Write(frame)
	}
	short, isError := shortenError(frame)
	if w.refusing && !isError {
		short = []byte(text.Clipped(string(frame), maxErrorBytes))
	}
	if _, err := w.ResponseWriter.Write(short); err != nil {
		return 0, err
	}
	return len(frame), nil
}

func (w *shortErrorResponse) Flush() { _ = w.FlushError() }

func (w *shortErrorResponse) FlushError() error {
	return http.NewResponseController(w.ResponseWriter).Flush()
}

func (w *shortErrorResponse) Unwrap() http.ResponseWriter { return w.ResponseWriter }
