//go:build peers

package bench

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"sextant/internal/lsp"
)

// A series is the times of one side of a ratio, in milliseconds. The two sides take turns, so that a load on the
// machine falls on both.
type series struct{ elapsed, processor []float64 }

func (s *series) measure(work func()) {
	used, begun := processorTime("self"), time.Now()
	work()
	s.elapsed = append(s.elapsed, since(begun))
	s.processor = append(s.processor, processorTime("self")-used)
}

// processorTime adds up the milliseconds that the descendants of a process have used. It is 0 where there is no /proc.
func processorTime(pid string) (total float64) {
	status, _ := os.ReadFile("/proc/" + pid + "/stat")
	if fields := strings.Fields(string(status[strings.LastIndex(string(status), ")")+1:])); len(fields) > 14 && pid != "self" {
		for _, ticks := range fields[11:15] {
			total += 10 * float64(must(strconv.Atoi(ticks)))
		}
	}
	for _, child := range childrenOf(pid) {
		total += processorTime(child)
	}
	return total
}

func mean(values []float64) (mean float64) {
	for _, value := range values {
		mean += value / float64(len(values))
	}
	return mean
}

// printRatio gives the medians of the elapsed times, and the means of the processor's, whose clock is coarse.
func printRatio(name string, ours, baseline *series) {
	load, _ := os.ReadFile("/proc/loadavg")
	a, b := median(ours.elapsed), median(baseline.elapsed)
	fmt.Printf("%s: %.1f ms against %.1f (%.3f); processor %.0f against %.0f; %d runs at a load of %.4s\n",
		name, a, b, a/b, mean(ours.processor), mean(baseline.processor), len(ours.elapsed), load)
}

// repositoryWith skips the test unless the repository has the build file.
func repositoryWith(t *testing.T, buildFiles ...string) string {
	repository := os.Getenv("SEXTANT_BENCH_REPO")
	if !slices.ContainsFunc(buildFiles, func(name string) bool { return exists(filepath.Join(repository, name)) }) {
		t.Skipf("the repository has none of %q", buildFiles)
	}
	return repository
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// TestInTurnWithGoplsMCP has the questions of TestAgainstThePeers, with both servers running.
func TestInTurnWithGoplsMCP(t *testing.T) {
	a := newArena(t, repositoryWith(t, "go.mod"))
	c := goCourse(a)
	sides := []contender{a.sextant("json"), c.entrant("gopls mcp").start(a)}
	var references, problems [2]series
	for n, s := range draw(c.symbols) {
		for i, side := range sides {
			var places []string
			ask := func() { _, places = side.references(s) }
			if n == 0 {
				ask()
			} else {
				references[i].measure(ask)
			}
			if mistake := s.mistake(places); mistake != "" && i == 0 {
				t.Errorf("the answer for %s %s", s.name, mistake)
			}
		}
	}
	t.Logf("milliseconds: %.0f against %.0f", references[0].elapsed, references[1].elapsed)
	printRatio("References", &references[0], &references[1])
	path := a.path(leafOf(c.symbols).file)
	original := string(must(os.ReadFile(path)))
	for _, side := range sides {
		side.problems(path)
	}
	for range 3 * edits {
		for i, side := range sides {
			unknown := fmt.Sprint("lost", time.Now().UnixNano())
			a.write(path, c.broken(original, unknown))
			var answer string
			problems[i].measure(func() { answer = side.problems(path) })
			if !strings.Contains(answer, unknown) && i == 0 {
				t.Errorf("the problems are stale: %.200s", answer)
			}
		}
	}
	printRatio("Problems after an edit", &problems[0], &problems[1])
}

// TestACommonNameAgainstABaseline has each build of Sextant search for SYMBOL, in an engine that has answered no search.
func TestACommonNameAgainstABaseline(t *testing.T) {
	baseline, name := os.Getenv("SEXTANT_BENCH_BASELINE"), os.Getenv("SEXTANT_BENCH_SYMBOL")
	if baseline == "" || name == "" {
		t.Skip("it needs BASELINE and SYMBOL")
	}
	a := newArena(t, repositoryWith(t, "pom.xml"))
	a.keepMavenDownloads()
	var times [2]series
	var answers [2]string
	for range rounds() {
		for i, build := range []string{program, baseline} {
			a.apart(filepath.Base(build), func(a *arena) {
				call := a.serve(nil, build, "stdio", "--home", a.sextantHome())
				owner, _, _ := strings.Cut(name, "#")
				call("find_definition", lsp.Object{"symbol": owner})
				times[i].measure(func() { answers[i] = call("find_references", lsp.Object{"symbol": name, "maxResults": 2000}) })
			})
		}
		if answers[0] != answers[1] || !strings.Contains(answers[0], `"matches"`) {
			t.Errorf("the answers are %.300s\nand %.300s", answers[0], answers[1])
		}
	}
	printRatio("References to "+name, &times[0], &times[1])
}

// rounds is how often each side of a slow comparison runs.
func rounds() int {
	if count, err := strconv.Atoi(os.Getenv("SEXTANT_BENCH_ROUNDS")); err == nil && count > 0 {
		return count
	}
	return 3
}
