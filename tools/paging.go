package tools

import (
	"fmt"
	"hash/fnv"
	"sort"

	"sextant/internal/fault"
)

const (
	defaultPageSize = 200
	// pageBytes keeps a page of default size, with what surrounds it, within 24 KB.
	pageBytes = 24_000
	// textPageBytes is that limit for the rows of a page in text.
	textPageBytes = 16_000
	maxPageSize   = 2000
)

// paging holds the arguments of a list.
type paging struct {
	MaxResults int    `json:"maxResults" range:"1,2000" doc:"Default 200"`
	Cursor     string `json:"cursor" doc:"A nextCursor"`
	inText     bool
}

func (p *paging) pageFor(format string) { p.inText = format == Text }

// asksForRows reports whether the caller has chosen a page.
func (p paging) asksForRows() bool { return p.MaxResults != 0 || p.Cursor != "" }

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
	rows := []R{}
	for _, item := range items[from:to] {
		rows = append(rows, row(item))
	}
	switch {
	case p.MaxResults != 0:
	case p.inText:
		rows = rows[:fitAsText(rows)]
	default:
		count, err := fitAsJSON(rows, others)
		if err != nil {
			return nil, page{}, err
		}
		rows = rows[:count]
	}
	result := page{Total: len(items), Truncated: from+len(rows) < len(items)}
	if result.Truncated {
		result.NextCursor = fmt.Sprintf("p%d-%x", from+len(rows), digest.Sum32())
	}
	return rows, result, nil
}

// fitAsJSON returns how many rows fit a page beside the rest of the result. One always does.
func fitAsJSON[R any](rows []R, others any) (int, error) {
	const slack, margin = 400, len("    ,\n") // For the counts, and around each row.
	rendered, err := render(others)
	if err != nil {
		return 0, err
	}
	size := len(rendered) + slack
	for i, row := range rows {
		encoded, err := encode(row)
		if err != nil {
			return 0, err
		}
		size += len(encoded) + margin
		if size > pageBytes && i > 0 {
			return i, nil
		}
	}
	return len(rows), nil
}

// fitAsText is fitAsJSON for text, in which a row's size depends on its neighbours.
func fitAsText[R any](rows []R) int {
	isTooMany := func(count int) bool { return textSize(rows[:count]) > textPageBytes }
	if !isTooMany(len(rows)) {
		return len(rows)
	}
	return max(sort.Search(len(rows), isTooMany)-1, 1)
}

func textSize(value any) int {
	rendered, _ := renderAs(Text, value, nil) // What cannot be rendered fails the call later.
	return len(rendered)
}
