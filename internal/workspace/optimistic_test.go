package workspace

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"
)

// withSlowScans runs a test on an active project whose queries get a head start.
func withSlowScans(t *testing.T, test func(*testing.T, *rig)) {
	withRig(t, func(t *testing.T, r *rig) {
		r.options.HeadStart = time.Second
		if err := os.Mkdir(filepath.Join(r.root, "quiet"), 0o750); err != nil {
			t.Fatal(err)
		}
		r.wantAnswer()
		test(t, r)
	})
}

// countPlaces asks for the number of files and blind spots. It returns the answer, and that of each attempt.
func (r *rig) countPlaces(during func(context.Context)) (answer int, attempts []int) {
	ask := func(ctx context.Context, view *View) (int, error) {
		language := view.Languages()[0]
		_, err := view.Open(ctx, language)
		places := len(view.Files()) + len(view.SkippedPaths(language))
		attempts = append(attempts, places)
		during(ctx)
		return places, err
	}
	answer, gaps, err := ReadOptimistically(r.t.Context(), r.Projects()[0], ask, func(a, b int) bool { return a == b })
	if err != nil || len(gaps) > 0 {
		r.t.Errorf("got %v and the gaps %v", err, gaps)
	}
	return answer, attempts
}

func TestAnAnswerMadeAheadOfTheScanStandsOnlyIfNothingHasChanged(t *testing.T) {
	for name, c := range map[string]struct {
		// The file is new, and a link if it has a target.
		file, target string
		want         []int
	}{
		"nothing":                {want: []int{1}},
		"a source":               {file: "quiet/b.fake", want: []int{1, 2}},
		"another kind":           {file: "quiet/b.rb", want: []int{1, 2}},
		"a blind spot":           {file: "quiet/out", target: "../..", want: []int{1, 2}},
		"beside the last change": {file: "b.fake", want: []int{2}},
	} {
		t.Run(name, func(t *testing.T) {
			withSlowScans(t, func(t *testing.T, r *rig) {
				path := filepath.Join(r.root, c.file)
				if c.target != "" {
					if err := os.Symlink(c.target, path); err != nil {
						t.Fatal(err)
					}
				} else if c.file != "" {
					write(t, path, "")
				}
				answer, attempts := r.countPlaces(func(context.Context) {})
				if answer != c.want[len(c.want)-1] || !slices.Equal(attempts, c.want) {
					t.Errorf("got %d after the attempts %v; want the attempts %v", answer, attempts, c.want)
				}
			})
		})
	}
}

func TestAChangeDuringAnAttemptAheadOfTheScanDropsIt(t *testing.T) {
	withSlowScans(t, func(t *testing.T, r *rig) {
		written := false
		answer, attempts := r.countPlaces(func(context.Context) {
			if !written {
				written = true
				r.edit()
				// Another call's scan finds the change, so this one's finds none.
				r.wantAnswer()
			}
		})
		if answer != 2 || len(attempts) != 2 {
			t.Errorf("got %d after the attempts %v", answer, attempts)
		}
	})
}

func TestASlowQueryIsCutShortOnlyIfAFileHasChanged(t *testing.T) {
	withSlowScans(t, func(t *testing.T, r *rig) {
		wantAttempts := func(want []int, duration time.Duration) {
			t.Helper()
			began := time.Now()
			_, attempts := r.countPlaces(func(ctx context.Context) {
				select {
				case <-ctx.Done():
				case <-time.After(10 * time.Second):
				}
			})
			if took := time.Since(began); !slices.Equal(attempts, want) || took != duration {
				t.Errorf("the attempts %v took %v on the test's clock; want %v in %v", attempts, took, want, duration)
			}
		}
		wantAttempts([]int{1}, 10*time.Second)
		write(t, filepath.Join(r.root, "quiet", "b.fake"), "")
		wantAttempts([]int{1, 2}, 11*time.Second)
	})
}
