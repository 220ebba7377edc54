package generic

import (
	"context"
	"encoding/json"
	"math"
	"sync"
	"time"

	"sextant/internal/lsp"
	"sextant/internal/text"
)

// published holds what a server that cannot be asked has last said of each file.
type published struct {
	mu     sync.Mutex // Guards the fields.
	latest map[string]publication
	count  int
	// next is closed when a publication comes.
	next chan struct{}
}

type publication struct {
	lsp.PublishedDiagnostics
	Version *int
	number  int
}

func (p *published) record(params json.RawMessage) {
	var next publication
	if json.Unmarshal(params, &next) != nil {
		return
	}
	path, _ := text.PathOf(next.URI)
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.latest == nil {
		p.latest = map[string]publication{}
	}
	p.count++
	next.number = p.count
	p.latest[path] = next
	if p.next != nil {
		close(p.next)
		p.next = nil
	}
}

func (p *published) of(path string) (publication, <-chan struct{}) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.next == nil {
		p.next = make(chan struct{})
	}
	return p.latest[path], p.next
}

// publishPatience is how long a server may take to publish. Some never do for a file with no problems.
const publishPatience = 15 * time.Second

// awaitPublished sends a file again, and waits for the diagnostics of that version.
func (e *Engine) awaitPublished(ctx context.Context, path string) (report, error) {
	before, _ := e.published.of(path)
	version, release, err := e.Hold(path, before.number > 0 && before.Version == nil)
	if err != nil {
		return report{}, err
	}
	defer release()
	if before.number == 0 {
		if first, err := e.awaitVersion(ctx, path, version, 0); err != nil || first.doubt != "" {
			return first, err
		}
	} else if before.Version == nil {
		return e.awaitVersion(ctx, path, version, before.number)
	}
	// A server need not publish again for the same text, but must for a file that is opened.
	version, err = e.reopen(path)
	if err != nil {
		return report{}, err
	}
	return e.awaitVersion(ctx, path, version, math.MaxInt)
}

// awaitVersion also accepts, with a doubt, a publication without a version whose number is above after.
func (e *Engine) awaitVersion(ctx context.Context, path string, version, after int) (report, error) {
	limit := time.After(publishPatience)
	for {
		latest, next := e.published.of(path)
		switch {
		case latest.Version != nil && *latest.Version >= version:
			return report{Items: latest.Diagnostics}, nil
		case latest.Version == nil && latest.number > after:
			return report{
				Items: latest.Diagnostics,
				doubt: "does not say which version of a file its problems are for, so they may be old",
			}, nil
		}
		select {
		case <-next:
		case <-limit:
			return report{Items: latest.Diagnostics, doubt: "published no problems for the file's present text in time"}, nil
		case <-e.Done():
			return report{}, e.Err()
		case <-ctx.Done():
			return report{}, ctx.Err()
		}
	}
}

// PublishedAfter returns what the server publishes for a file as it is open, or else why
// that is not known. It first waits for the reply to a request that needs the file parsed.
func (e *Engine) PublishedAfter(ctx context.Context, path, method string) (found []lsp.Diagnostic, doubt string, err error) {
	version, release, err := e.Hold(path, false)
	if err != nil {
		return nil, "", err
	}
	defer release()
	if err := e.CallOnFile(ctx, path, method, lsp.Object{}, nil); err != nil && !lsp.IsResponseError(err) {
		return nil, "", err
	}
	r, err := e.awaitVersion(ctx, path, version, math.MaxInt)
	return r.Items, r.doubt, err
}
