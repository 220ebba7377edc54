package edit

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"sync"
	"testing"

	"sextant/internal/fault"
)

func TestAFileThatIsOpenForWritingIsNotReplaced(t *testing.T) {
	b := newBench(t, threeFiles...)
	file, err := os.OpenFile(b.path("2.txt"), os.O_WRONLY|os.O_APPEND, 0)
	b.check(err)
	_, err = b.apply(renameOld(b))
	wantFault(t, err, fault.Conflict, "another program has 2.txt open for writing")
	_, err = file.WriteString("appended\n")
	b.check(errors.Join(err, file.Close()))
	b.wantTexts(".", oldText, oldText+"appended\n", oldText)
}

func TestNoAppendIsLostWhileEditsRace(t *testing.T) {
	b := newBench(t, threeFiles...)
	ctx, stop := context.WithCancel(t.Context())
	var appender sync.WaitGroup
	appended := 0
	turns := make(chan struct{})
	appender.Go(func() {
		for ctx.Err() == nil {
			select {
			case <-turns:
				for range 3 {
					b.appendTo(fmt.Sprint(appended%3+1, ".txt"), fmt.Sprintln("line", appended))
					appended++
				}
			case <-ctx.Done():
			}
		}
	})
	// Each step sets off appends that race with it.
	b.journal.step = func() error {
		turns <- struct{}{}
		return nil
	}
	for range 20 {
		b.mustApply(b.renaming("Old", "New"))
		b.mustApply(b.renaming("New", "Old"))
	}
	stop()
	appender.Wait()
	all := b.read("1.txt") + b.read("2.txt") + b.read("3.txt")
	for n := range appended {
		if count := strings.Count(all, fmt.Sprintln("line", n)); count != 1 {
			t.Errorf("line %d of %d is there %d times", n, appended, count)
		}
	}
	if strings.Count(all, oldText) != 3 {
		t.Errorf("the edits left %s", all)
	}
}

func TestAKillLeavesNoStagedFilesInTheProject(t *testing.T) {
	b := killedAfter(t, "1.txt")
	var left []string
	for path := range b.tree() {
		if strings.Contains(path, ".sextant-") {
			left = append(left, path)
		}
	}
	// Links cannot be staged without a name, and the edit moves one.
	if len(left) > 2 {
		t.Errorf("the project has %v", left)
	}
}
