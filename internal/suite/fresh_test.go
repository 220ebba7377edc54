package suite

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// wantUses asks for the references to the sample's function.
func (s *testLanguage) wantUses(f *fixture, count int) answer {
	f.t.Helper()
	a := f.call("find_references", arguments{"symbol": s.symbol})
	if a.Total != count || !a.Complete {
		f.t.Fatalf("want all of %d references; got %s", count, a.text)
	}
	return a
}

// wantErrors checks that there are errors in the files, and in no others.
func (f *fixture) wantErrors(files ...string) {
	f.t.Helper()
	a := f.call("get_problems", nil)
	var got []string
	for _, problem := range a.Problems {
		got = append(got, problem.Path)
	}
	slices.Sort(got)
	if !slices.Equal(slices.Compact(got), files) || !a.UpToDate || !a.Complete {
		f.t.Fatalf("want current errors in %q; got %s", files, a.text)
	}
}

func TestAnErrorInAnUnopenedCallerComesAndGoesWithEachEdit(t *testing.T) {
	inEachLanguage(t, func(t *testing.T, s *testLanguage) {
		f := s.sample(t, "shop")
		for range rounds(15) {
			f.wantErrors()
			f.replace(s.declaration, s.valid, s.broken)
			f.wantErrors(s.caller)
			f.replace(s.declaration, s.broken, s.valid)
		}
	})
}

func TestCallsInNewPackagesCountAtOnce(t *testing.T) {
	inEachLanguage(t, func(t *testing.T, s *testLanguage) {
		f := s.sample(t, "shop")
		s.wantUses(f, s.uses) // The very first call is complete too.
		for n := 1; n <= rounds(4); n++ {
			path, content := s.newCaller(n)
			f.write(path, content)
			s.wantUses(f, s.uses+n)
			f.check(os.RemoveAll(filepath.Dir(f.path(path))))
			s.wantUses(f, s.uses+n-1)
			f.write(path, content)
		}
	})
}

func TestRandomBatchesOfEditsGiveTheRightAnswers(t *testing.T) {
	inEachLanguage(t, func(t *testing.T, s *testLanguage) {
		f := s.sample(t, "shop")
		random := rand.New(rand.NewPCG(1, 2))
		callers, now, other := []string{s.caller}, s.valid, s.broken
		for range rounds(12) {
			for range 1 + random.IntN(5) {
				path, content := s.newCaller(random.IntN(8))
				switch at := slices.Index(callers, path); {
				case random.IntN(4) == 0:
					f.sneak(s.declaration, now, other)
					now, other = other, now
				case at < 0:
					f.write(path, content)
					callers = append(callers, path)
				default:
					f.check(os.Remove(f.path(path)))
					callers = slices.Delete(callers, at, at+1)
				}
			}
			slices.Sort(callers)
			if now == s.broken {
				f.wantErrors(callers...)
			} else {
				s.wantUses(f, s.uses+len(callers)-1)
				f.wantErrors()
			}
		}
	})
}

func TestAnEditThatKeepsSizeAndTimeIsSeen(t *testing.T) {
	inEachLanguage(t, func(t *testing.T, s *testLanguage) {
		if len(s.valid) != len(s.broken) {
			t.Fatal("the edit must keep the file's size")
		}
		f := s.sample(t, "shop")
		// An engine may distrust the time of a file that has just been written.
		f.age(s.declaration)
		for range rounds(3) {
			f.wantErrors()
			f.sneak(s.declaration, s.valid, s.broken)
			f.wantErrors(s.caller)
			f.sneak(s.declaration, s.broken, s.valid)
		}
		// A tool that restores one fixed time comes back to a time that the engine has seen.
		for range rounds(2) {
			f.age(s.declaration)
			f.wantErrors()
			f.replace(s.declaration, s.valid, s.broken)
			f.age(s.declaration)
			f.wantErrors(s.caller)
			f.replace(s.declaration, s.broken, s.valid)
		}
	})
}

func TestAnswersAfterABranchSwitchEqualThoseOfAColdStart(t *testing.T) {
	inEachLanguage(t, func(t *testing.T, s *testLanguage) {
		f := s.sample(t, "shop")
		f.write(s.newCaller(1))
		f.write(s.newCaller(2))
		f.commit()
		f.run("git", "switch", "-qc", "other")
		removed, _ := s.newCaller(1)
		f.run("git", "rm", "-q", removed)
		moved, _ := s.newCaller(2)
		destination, content := s.newCaller(3)
		f.check(os.MkdirAll(filepath.Dir(f.path(destination)), 0o750))
		f.run("git", "mv", moved, destination)
		f.write(destination, content)
		f.write(s.newCaller(4))
		f.write(s.newCaller(5))
		f.replace(s.declaration, s.valid, s.broken)
		f.commit()

		answers := func() string {
			return strings.Join([]string{
				f.call("get_problems", nil).text,
				f.call("find_references", arguments{"symbol": s.symbol}).text,
				f.call("search_symbols", arguments{"query": "*"}).text,
			}, "\n")
		}
		coldOther := answers()
		f.run("git", "switch", "-q", "main")
		warmMain := answers()
		f.run("git", "switch", "-q", "other")
		if warmOther := answers(); warmOther != coldOther || warmOther == warmMain {
			t.Errorf("back on the branch, got\n%s\nafter a cold start, got\n%s", warmOther, coldOther)
		}
		f.run("git", "switch", "-q", "main")
		f.check(f.workspace.Restart(f.root))
		if coldMain := answers(); warmMain != coldMain {
			t.Errorf("after the switch, got\n%s\nafter a cold start, got\n%s", warmMain, coldMain)
		}
	})
}

func TestEditsWhileTheEngineIsStoppedAreSeen(t *testing.T) {
	inEachLanguage(t, func(t *testing.T, s *testLanguage) {
		f := s.sample(t, "shop")
		f.age(s.declaration)
		f.wantErrors()
		f.workspace.StopEngines()
		f.sneak(s.declaration, s.valid, s.broken)
		f.wantErrors(s.caller)
	})
}
