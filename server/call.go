package server

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"sextant/internal/fault"
	"sextant/internal/safe"
	"sextant/tools"
)

// maxDeadlineMargin caps the end of a call's time that is kept from its handler,
// so that one which runs out can still say how far it got.
const maxDeadlineMargin = time.Second

// client is what the handlers of one session share. A request without a session
// has one to itself. It travels in the context.
type client struct {
	// lifetime ends when no answer can reach the client any more.
	lifetime context.Context
	// id is empty without a session.
	id string
	// folder stands in for roots that the client does not have. It may be empty.
	folder string
	// format replaces that of the settings, unless it is empty.
	format string
	roots  sessionRoots
}

type clientKey struct{}

func withClient(lifetime context.Context, id, format string) context.Context {
	return context.WithValue(lifetime, clientKey{}, &client{lifetime: lifetime, id: id, format: format})
}

func clientOf(ctx context.Context) *client {
	return ctx.Value(clientKey{}).(*client)
}

func (s *Server) callTool(ctx context.Context, request *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	config := s.settings()
	tool, on := config.tool(request.Params.Name)
	if !on {
		// It was switched off after the SDK had looked it up.
		return nil, &jsonrpc.Error{Code: jsonrpc.CodeInvalidParams, Message: fmt.Sprintf("unknown tool %q", request.Params.Name)}
	}
	ctx, stopProgress := withProgress(ctx, request)
	defer stopProgress()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(clientOf(ctx).lifetime, cancel)()

	started, entry := time.Now(), s.history.begin(request)
	s.options.OnHistory()
	defer s.options.OnHistory()
	roots := &callRoots{request: request, client: clientOf(ctx), call: ctx, abort: cancel}
	askedFormat, wantsOutcome := request.Params.Meta[commandKeyInMeta].(string)
	env := tools.Env{
		Workspace: s.options.Workspace,
		Roots:     roots.get,
		Format:    cmp.Or(askedFormat, clientOf(ctx).format, config.Format),
		Agent:     clientName(request),
		ReadOnly:  config.ReadOnly,
		Client:    clientOf(ctx).id,
		Log:       s.options.Log,
	}
	result := s.run(ctx, tool, config.CallTimeout, func(ctx context.Context) tools.Result {
		return tool.Run(ctx, env, request.Params.Arguments)
	})
	// A call that may have written something is never asked for a second time.
	if roots.missing.Load() && (tool.Annotations.ReadOnly || result.IsError) {
		s.history.forget(entry)
		return askForRoots(), nil
	}
	s.options.OnCall(s.history.end(entry, result))
	s.options.Log.Debug("call", "tool", tool.Name, "failed", result.IsError, "took", time.Since(started))
	answer := resultOf(result)
	if wantsOutcome {
		answer.Meta = mcp.Meta{commandKeyInMeta: result.Outcome}
	}
	return answer, nil
}

func resultOf(result tools.Result) *mcp.CallToolResult {
	return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: result.Text}}, IsError: result.IsError}
}

// run applies the concurrency limit and a deadline to the handler, and answers for it if it misses the deadline.
func (s *Server) run(
	ctx context.Context,
	tool tools.Tool,
	limit time.Duration,
	handler func(context.Context) tools.Result,
) tools.Result {
	whole, cancelWhole := context.WithTimeout(ctx, limit)
	defer cancelWhole()
	work, cancelWork := context.WithTimeout(whole, limit-min(limit/5, maxDeadlineMargin))
	defer cancelWork()

	if err := s.limiter.take(work, limit); err != nil {
		return tools.Failure(err)
	}
	answer := make(chan tools.Result, 1)
	safe.Go(func() {
		var result tools.Result
		err := safe.Call(func() error {
			defer s.limiter.release()
			result = handler(work)
			return nil
		})
		if err != nil {
			result = tools.Failure(err)
		}
		answer <- result
	})
	// From a tool that writes, timeout promises that nothing was or will be
	// written, and only the tool can know that.
	if !tool.Annotations.ReadOnly {
		return <-answer
	}
	select {
	case result := <-answer:
		return result
	case <-whole.Done():
	}
	if ctx.Err() != nil {
		return tools.Failure(ctx.Err())
	}
	s.options.Log.Warn("a tool ignored its deadline", "tool", tool.Name, "limit", limit)
	return tools.Failure(fault.New(fault.Timeout, "%s did not answer within %v", tool.Name, limit).
		WithHint("Call again, ask for less, or raise callTimeoutSeconds in the settings."))
}
