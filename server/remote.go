package server

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"sync/atomic"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"sextant/internal/fault"
	"sextant/internal/progress"
	"sextant/internal/text"
	"sextant/tools"
)

// CallRemote makes one call to a running server. The roots are absolute folders.
// Progress goes to the context's listener. A tool that fails, or that the server
// does not have, gives a Result with IsError; an error means that no answer came.
func CallRemote(ctx context.Context, url, token, tool string, arguments json.RawMessage, roots []string) (tools.Result, error) {
	client := mcp.NewClient(&mcp.Implementation{Name: "sextant call"}, &mcp.ClientOptions{
		ProgressNotificationHandler: func(_ context.Context, request *mcp.ProgressNotificationClientRequest) {
			progress.Report(ctx, "%s", request.Params.Message)
		},
	})
	for _, root := range roots {
		client.AddRoots(&mcp.Root{URI: text.URI(root)})
	}
	transport, credentials := transportTo(url, token)
	session, err := client.Connect(ctx, transport, nil)
	if err != nil {
		return tools.Result{}, credentials.explain(ctx, url, err)
	}
	defer func() { _ = session.Close() }()

	call := &mcp.CallToolParams{Name: tool}
	if len(arguments) > 0 {
		call.Arguments = arguments
	}
	call.SetProgressToken("call")
	answer, err := session.CallTool(ctx, call)
	if err != nil {
		if refusal, ok := errors.AsType[*jsonrpc.Error](err); ok && refusal.Code == jsonrpc.CodeInvalidParams {
			if names := toolNames(ctx, session); !slices.Contains(names, tool) {
				return tools.Failure(fault.New(fault.NotFound, "no tool named %q is switched on", tool).
					WithHint("Call one of the candidates, or switch the tool on in the settings.").WithCandidates(names)), nil
			}
		}
		return tools.Result{}, credentials.explain(ctx, url, err)
	}
	result := tools.Result{IsError: answer.IsError}
	for _, content := range answer.Content {
		if block, ok := content.(*mcp.TextContent); ok {
			result.Text += block.Text
		}
	}
	return result, nil
}

func transportTo(url, token string) (mcp.Transport, *bearer) {
	// The transport is our own so that no proxy sees the token.
	credentials := &bearer{token: token, next: &http.Transport{DisableKeepAlives: true}}
	web := &http.Client{
		Transport:     credentials,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	return &mcp.StreamableClientTransport{Endpoint: url, HTTPClient: web, MaxRetries: -1}, credentials
}

func toolNames(ctx context.Context, session *mcp.ClientSession) []string {
	var names []string
	for tool, err := range session.Tools(ctx, nil) {
		if err == nil {
			names = append(names, tool.Name)
		}
	}
	return names
}

// bearer adds the token to requests, and notes whether it was refused.
type bearer struct {
	token   string
	next    http.RoundTripper
	refused atomic.Bool
}

func (b *bearer) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	r.Header.Set("Authorization", "Bearer "+b.token)
	response, err := b.next.RoundTrip(r)
	if err == nil && response.StatusCode == http.StatusUnauthorized {
		b.refused.Store(true)
	}
	return response, err
}

func (b *bearer) explain(ctx context.Context, url string, err error) error {
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case b.refused.Load():
		return fmt.Errorf("the server at %s refused the token; if it has just been regenerated, call again", url)
	default:
		return fmt.Errorf("the server at %s did not answer (`sextant status` shows whether it is running): %w", url, err)
	}
}
