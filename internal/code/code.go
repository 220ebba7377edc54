// Package code answers questions about a project's code, whatever its languages.
// It turns targets into symbols, asks the engines behind the freshness barrier,
// and merges, filters and orders what they say.
package code

import (
	"context"
	"reflect"
	"slices"
	"time"

	"sextant/internal/fault"
	"sextant/internal/lang"
	"sextant/internal/safe"
	"sextant/internal/workspace"
)

// Completeness says what an answer leaves out. Every answer embeds it.
type Completeness struct {
	Gaps []lang.Gap
	// Possible are the occurrences that may be uses. Each also has a gap.
	Possible []PossibleUse
	// Hint is advice that does not make the answer incomplete.
	Hint string
	// filesChanging is set if files kept changing during the call.
	filesChanging bool
}

func (c *Completeness) completeness() *Completeness { return c }

func (c *Completeness) add(gaps ...lang.Gap) { c.Gaps = append(c.Gaps, gaps...) }

type answer[T any] interface {
	*T
	completeness() *Completeness
}

// read runs fill behind the barrier, retrying if files change. The attempts are compared, and one may be dropped,
// so fill must store all of its results in the answer.
func read[T any, A answer[T]](
	ctx context.Context, project *workspace.Project, fill func(context.Context, *workspace.View, A) error,
) (T, error) {
	return readComparing(ctx, project, fill, func(a, b T) bool { return reflect.DeepEqual(a, b) })
}

func readComparing[T any, A answer[T]](
	ctx context.Context, project *workspace.Project,
	fill func(context.Context, *workspace.View, A) error, same func(a, b T) bool,
) (T, error) {
	ask := func(ctx context.Context, view *workspace.View) (result T, err error) {
		err = fill(ctx, view, &result)
		return result, err
	}
	result, changing, err := workspace.ReadOptimistically(ctx, project, ask, same)
	A(&result).completeness().noteChanging(changing)
	return result, err
}

// readForEdit is readComparing for the plan of an edit, which is never made ahead of the scan.
func readForEdit[T any, A answer[T]](
	ctx context.Context, project *workspace.Project, fill func(*workspace.View, A) error, same func(a, b T) bool,
) (T, error) {
	result, changing, err := workspace.Read(ctx, project, func(view *workspace.View) (result T, err error) {
		err = fill(view, &result)
		return result, err
	}, same)
	A(&result).completeness().noteChanging(changing)
	return result, err
}

// noteChanging ends the gaps with those of the files that kept changing during the call.
func (c *Completeness) noteChanging(changing []lang.Gap) {
	c.Gaps = append(foldPlaces(c.Gaps), changing...)
	c.filesChanging = len(changing) > 0
}

// A reply is the result of a query to one language's engine.
type reply[T any] struct {
	language *lang.Language
	snapshot *workspace.Snapshot
	value    T
	err      error
}

// queryAll queries several languages concurrently. With more than one, it reserves a third of the call's time for
// processing the replies that arrived. It fails only if all of them fail; otherwise each error is in its reply.
func queryAll[T any](
	ctx context.Context,
	view *workspace.View,
	languages []*lang.Language,
	ask func(context.Context, *workspace.Snapshot) (T, error),
) ([]reply[T], error) {
	if len(languages) > 1 {
		var cancel context.CancelFunc
		ctx, cancel = reserveThirdOfDeadline(ctx)
		defer cancel()
	}
	replies := make([]reply[T], len(languages))
	var group safe.WaitGroup
	for i, language := range languages {
		group.Go(func() {
			r := &replies[i]
			r.language = language
			r.snapshot, r.err = view.Open(ctx, language)
			if r.err == nil {
				r.value, r.err = ask(ctx, r.snapshot)
			}
		})
	}
	group.Wait()
	if len(replies) > 0 && !slices.ContainsFunc(replies, func(r reply[T]) bool { return r.err == nil }) {
		return nil, replies[0].err
	}
	return replies, nil
}

// reserveThirdOfDeadline returns a context that ends when a third of the call's time is left.
func reserveThirdOfDeadline(ctx context.Context) (context.Context, context.CancelFunc) {
	if deadline, limited := ctx.Deadline(); limited {
		return context.WithTimeout(ctx, time.Until(deadline)*2/3)
	}
	return context.WithCancel(ctx)
}

// gap returns the gap to report for a language whose query failed.
func (r reply[T]) gap(view *workspace.View) lang.Gap {
	return lang.Gap{Path: view.Project.Root, Reason: r.language.Title + " is not covered: " + fault.From(r.err).Error()}
}

// A partialList is an engine's result with its gaps.
type partialList[T any] struct {
	items []T
	gaps  []lang.Gap
}

func withGaps[T any](items []T, gaps []lang.Gap, err error) (partialList[T], error) {
	return partialList[T]{items, gaps}, err
}

func anyPath(string) bool { return true }

// pathPredicate returns a predicate for the paths that the filter selects, or nil if it has no path restriction.
func (selection compiledFilter) pathPredicate() func(path string) bool {
	if selection.include == nil && selection.prefix == "" {
		return nil
	}
	return selection.keepsPath
}
