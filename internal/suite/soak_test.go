//go:build soak && linux

package suite

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"runtime"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"sextant/internal/fault"
)

const (
	soakClients = 16
	soakLimit   = 30 * time.Second
)

// A soaker is a client with a file of its own, so that it knows what each answer must say of that whatever the others do.
type soaker struct {
	*fixture
	subject *testLanguage
	client  *mcp.ClientSession
	random  *rand.Rand
	// sound is the text with which the file compiles, and content what it has now. It is absent while that is "".
	file, sound, content string
	count                func(outcome string)
}

// ask returns false for an error that says honestly why there is no answer.
func (s *soaker) ask(tool string, given arguments) (answer, bool) {
	hung := time.AfterFunc(4*soakLimit, func() { panic(tool + " hangs") })
	defer hung.Stop()
	a := s.callAs(s.client, tool, given)
	switch {
	case a.Error == nil:
		s.count(tool)
	case fault.Is(a.Error, fault.EngineFailed, fault.NotReady, fault.Busy, fault.Conflict, fault.Timeout):
		s.count(string(a.Error.Code))
	default:
		s.t.Errorf("%s in %s failed: %s", tool, s.subject.name, a.text)
	}
	return a, a.Error == nil
}

// agrees reports whether a list has the file as often as it should, or the answer says that it may not.
func (s *soaker) agrees(a answer, list []item, wanted bool) bool {
	excused := slices.ContainsFunc(a.Gaps, func(gap item) bool { return gap.Path == s.file || gap.Path == "." })
	return excused || slices.ContainsFunc(list, func(i item) bool { return i.Path == s.file }) == wanted
}

func (s *soaker) broken() string { return strings.Replace(s.sound, `"extra"`, "1", 1) }

func (s *soaker) save(content string) {
	s.content = content
	if content != "" {
		s.write(s.file, content)
	} else if err := os.Remove(s.path(s.file)); err != nil && !errors.Is(err, fs.ErrNotExist) {
		s.t.Error(err)
	}
}

func (s *soaker) step() {
	switch s.random.IntN(8) {
	case 0, 1:
		s.save([]string{"", s.sound, s.sound, s.broken()}[s.random.IntN(4)])
	case 2, 3:
		a, ok := s.ask("find_references", arguments{"symbol": s.subject.symbol})
		if ok && (!s.agrees(a, a.Matches, s.content != "") || a.Complete && a.Total < s.subject.uses) {
			s.t.Errorf("%s holds %q, and the references are %s", s.file, s.content, a.text)
		}
	case 4, 5:
		if a, ok := s.ask("get_problems", nil); ok && !s.agrees(a, a.Problems, strings.Contains(s.content, "(1)")) {
			s.t.Errorf("%s holds %q, and the problems are %s", s.file, s.content, a.text)
		}
	case 6:
		if s.content == s.sound {
			if _, ok := s.ask("replace_text", arguments{"path": s.file, "oldText": `"extra"`, "newText": `"other"`}); ok {
				s.content = strings.Replace(s.sound, `"extra"`, `"other"`, 1)
			}
		}
	default:
		if s.subject == goSubject {
			a, ok := s.ask("run_tests", arguments{"tests": "TestSoak"})
			if ok && !strings.Contains(a.text, `"passed": 1`) &&
				!strings.Contains(a.text, `"running"`) {
				s.t.Errorf("the run gave %s", a.text)
			}
		}
	}
	if got, _ := os.ReadFile(s.path(s.file)); string(got) != s.content {
		s.t.Errorf("%s is damaged: %q, want %q", s.file, got, s.content)
	}
}

// Here files come and go much faster than in TestSoak, and half of the clients only make the engine take them in.
func TestSoakOfFilesThatComeAndGo(t *testing.T) {
	for _, s := range fullSubjects() {
		t.Run(s.name, func(t *testing.T) {
			f := s.sample(t, "shop")
			f.wantErrors()
			ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
			defer cancel()
			var group sync.WaitGroup
			var outcomes sync.Map
			note := func(outcome string) { outcomes.Store(outcome, true) }
			var files []string
			var soakers []*soaker
			for n := range 6 {
				file, sound := s.newCaller(n)
				files = append(files, file)
				soakers = append(soakers, &soaker{f, s, f.connect(), rand.New(rand.NewPCG(uint64(n), 1)), file, sound, "", note})
			}
			elsewhere := func(problem item) bool { return !slices.Contains(files, problem.Path) }
			for n, client := range soakers {
				group.Go(func() {
					for ctx.Err() == nil && !t.Failed() {
						client.save([]string{"", client.broken()}[client.random.IntN(2)])
						if n%2 == 0 {
							client.ask("get_outline", arguments{"path": s.declaration})
						} else if a, ok := client.ask("get_problems", nil); ok &&
							(!client.agrees(a, a.Problems, client.content != "") || slices.ContainsFunc(a.Problems, elsewhere)) {
							t.Errorf("%s holds %q, and the problems are %s", client.file, client.content, a.text)
						}
					}
				})
			}
			group.Wait()
			if _, answered := outcomes.Load("get_problems"); !answered {
				t.Error("no call of get_problems was answered")
			}
		})
	}
}

// torment kills or freezes an engine every few seconds.
func torment(ctx context.Context, fixtures []*fixture, count func(string)) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(time.Duration(4+rand.IntN(8)) * time.Second):
		}
		engines := fixtures[rand.IntN(len(fixtures))].workspace.Status()[0].Engines
		if len(engines) == 0 || engines[0].PID == 0 {
			continue
		}
		// The handle stays that of the engine, even if its number is given to another process.
		engine, _ := os.FindProcess(engines[0].PID)
		if rand.IntN(2) == 0 {
			_ = engine.Kill()
			count("engines killed")
		} else if engine.Signal(syscall.SIGSTOP) == nil {
			count("engines frozen")
			select {
			case <-ctx.Done():
			case <-time.After(time.Duration(1+rand.IntN(25)) * time.Second):
			}
			_ = engine.Signal(syscall.SIGCONT)
		}
		_ = engine.Release()
	}
}

type holdings struct{ goroutines, descriptors, heapMB int }

// held measures with the engines stopped, when all that is left would be a leak.
func held(fixtures []*fixture) holdings {
	for _, f := range fixtures {
		f.workspace.StopEngines()
	}
	runtime.GC()
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	descriptors, _ := os.ReadDir("/proc/self/fd")
	return holdings{runtime.NumGoroutine(), len(descriptors), int(memory.HeapAlloc >> 20)}
}

func TestSoak(t *testing.T) {
	length, err := time.ParseDuration(cmp.Or(os.Getenv("SEXTANT_SOAK"), "10m"))
	if err != nil {
		t.Fatal(err)
	}
	var mu sync.Mutex
	outcomes := map[string]int{}
	count := func(outcome string) {
		mu.Lock()
		defer mu.Unlock()
		outcomes[outcome]++
	}
	var fixtures []*fixture
	var soakers []*soaker
	for _, s := range fullSubjects() {
		f := s.sample(t, "shop")
		f.limitCalls(soakLimit)
		if s == goSubject {
			f.write("store/soak_test.go", "package store\n\nimport \"testing\"\n\nfunc TestSoak(*testing.T) {}\n")
		}
		for n := range soakClients / len(fullSubjects()) {
			file, sound := s.newCaller(n)
			soakers = append(soakers, &soaker{f, s, f.connect(), rand.New(rand.NewPCG(uint64(len(soakers)), 1)), file, sound, "", count})
		}
		fixtures = append(fixtures, f)
	}
	soak := func(length time.Duration) holdings {
		ctx, cancel := context.WithTimeout(t.Context(), length)
		defer cancel()
		var group sync.WaitGroup
		group.Go(func() { torment(ctx, fixtures, count) })
		for _, s := range soakers {
			group.Go(func() {
				for ctx.Err() == nil && !t.Failed() {
					s.step()
				}
			})
		}
		group.Wait()
		return held(fixtures)
	}
	early, late := soak(length/4), soak(length*3/4)
	// Each client may have a few more idle connections.
	if late.goroutines > early.goroutines+6*soakClients || late.descriptors > early.descriptors+4*soakClients ||
		late.heapMB > early.heapMB+16 {
		t.Error("something leaks")
	}
	for _, needed := range []string{"find_references", "get_problems", "replace_text", "run_tests"} {
		if outcomes[needed] == 0 {
			t.Errorf("no call of %s was answered", needed)
		}
	}
	fmt.Printf("%v\nafter a quarter %+v, at the end %+v\n", outcomes, early, late)
}
