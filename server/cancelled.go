package server

import (
	"encoding/json"
	"io"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
)

// A cancellingPipe drops the response to a request that the client has cancelled. The SDK would write one, which the
// protocol forbids on standard output. The SDK writes each message at once.
type cancellingPipe struct {
	io.WriteCloser

	mu sync.Mutex // Guards cancelled.
	// cancelled has an entry for each request that is not yet answered.
	cancelled map[jsonrpc.ID]bool
}

// admit must see each message of the client before the SDK does. It holds back a cancellation that comes too late,
// which the SDK would apply in the background, perhaps to a later request with the same id.
func (p *cancellingPipe) admit(message jsonrpc.Message) bool {
	request, isRequest := message.(*jsonrpc.Request)
	if !isRequest {
		return true
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if request.IsCall() {
		p.cancelled[request.ID] = false
		return true
	}
	var params struct{ RequestID any }
	if request.Method != "notifications/cancelled" || json.Unmarshal(request.Params, &params) != nil {
		return true
	}
	id, _ := jsonrpc.MakeID(params.RequestID) // No request has an invalid one.
	_, inFlight := p.cancelled[id]
	if inFlight {
		p.cancelled[id] = true
	}
	return inFlight
}

func (p *cancellingPipe) Write(frame []byte) (int, error) {
	var message struct {
		ID     any
		Method string
	}
	if json.Unmarshal(frame, &message) == nil && message.Method == "" && p.settle(message.ID) {
		return len(frame), nil
	}
	return p.WriteCloser.Write(frame)
}

func (p *cancellingPipe) settle(rawID any) (wasCancelled bool) {
	id, _ := jsonrpc.MakeID(rawID) // The SDK wrote it.
	p.mu.Lock()
	defer p.mu.Unlock()
	wasCancelled = p.cancelled[id]
	delete(p.cancelled, id)
	return wasCancelled
}
