package tools

import (
	"fmt"
	"hash/fnv"

	"sextant/internal/fault"
)

const (
	defaultPageSize = 200
	// pageBytes keeps a page of default size, with what surrounds it, within 24 KB.
	pageBytes = 24_000
)

// paging holds the arguments of a list.
type paging struct {
	MaxResults int    `json:"maxResults" range:"1,2000" doc:"Default 200, capped at 24 KB"`
	Cursor     string `json:"cursor" doc:"nextCursor of the previous page"`
}

// page says which part of a list a result holds.
type page struct {
	Total      int    `json:"total"`
	Truncated  bool   `json:"truncated"`
	NextCursor string `json:"nextCursor,omitempty"`
}

// A cursor is an offset and a fingerprint of the list, so that a page of a list
// that has changed is refused instead of skipping items.
func (p paging) position() (offset int, fingerprint uint32, err error) {
	if p.Cursor == "" {
		return 0, 0, nil
	}
	if _, err := fmt.Sscanf(p.Cursor, "p%d-%x", &offset, &fingerprint); err != nil || offset < 0 {
		return 0, 0, fault.New(fault.InvalidArgument, "%q is not a cursor", p.Cursor).
			WithHint("Pass the nextCursor of the previous page, or leave it out.")
	}
	return offset, fingerprint, nil
}

func (p paging) check() error {
	_, _, err := p.position()
	return err
}

// window returns the largest range that the page can cover.
func (p paging) window(total int) (from, to int) {
	from, _, _ = p.position() // The arguments have been checked.
	size := p.MaxResults
	if size == 0 {
		size = defaultPageSize
	}
	from = min(from, total)
	return from, min(from+size, total)
}

// paginate returns the rows of one page. The identity of an item must not depend
// on the page, and others is the rest of the result, which counts towards its size.
func paginate[T, R any](p paging, items []T, others any, identity func(T) any, row func(T) R) ([]R, page, error) {
	from, to := p.window(len(items))
	digest := fnv.New32a()
	for _, item := range items {
		fmt.Fprintln(digest, identity(item))
	}
	_, fingerprint, _ := p.position()
	if p.Cursor != "" && fingerprint != digest.Sum32() {
		return nil, page{}, fault.New(fault.Conflict, "the results changed since that cursor was returned, or the other "+
			"arguments differ").
			WithHint("Start again without `cursor`.")
	}
	rendered, err := render(others)
	if err != nil {
		return nil, page{}, err
	}
	const slack, margin = 400, len("    ,\n") // For the counts, and around each row.
	rows := []R{}
	size := len(rendered) + slack
	for _, item := range items[from:to] {
		next := row(item)
		encoded, err := encode(next)
		if err != nil {
			return nil, page{}, err
		}
		size += len(encoded) + margin
		if p.MaxResults == 0 && size > pageBytes && len(rows) > 0 {
			break
		}
		rows = append(rows, next)
	}
	result := page{Total: len(items), Truncated: from+len(rows) < len(items)}
	if result.Truncated {
		result.NextCursor = fmt.Sprintf("p%d-%x", from+len(rows), digest.Sum32())
	}
	return rows, result, nil
}
