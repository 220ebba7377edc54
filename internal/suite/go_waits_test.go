//go:build unix

package suite

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"golang.org/x/sys/unix"

	"sextant/internal/backend/golang"
	"sextant/internal/engines"
	"sextant/internal/lang"
)

// relayedGopls is a gopls whose input passes through the test, by two named pipes.
const relayedGopls = `#!/bin/sh
here=$(dirname "$0")
[ "$1" = serve ] || exec "$here/real" "$@"
"$here/real" "$@" < "$here/in" &
exec cat > "$here/out"
`

// A holdingWriter runs a hook before it passes on a request for diagnostics.
type holdingWriter struct {
	io.Writer
	hold *hook
}

func (w holdingWriter) Write(data []byte) (int, error) {
	if bytes.Contains(data, []byte("gopls.diagnose_files")) {
		w.hold.run()
	}
	return w.Writer.Write(data)
}

func relayPipes(dir string, hold *hook) error {
	out, err := os.Open(filepath.Join(dir, "out"))
	if err != nil {
		return err
	}
	in, err := os.OpenFile(filepath.Join(dir, "in"), os.O_WRONLY, 0)
	if err != nil {
		return errors.Join(err, out.Close())
	}
	_, _ = io.Copy(holdingWriter{in, hold}, out) // It ends with either process.
	return errors.Join(in.Close(), out.Close())
}

func TestASlowQuickFixInGoHoldsUpNeitherSyncNorACallThatGivesUp(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	started := make(chan lang.Engine, 1)
	language := golang.Language()
	language.Start = func(ctx context.Context, launch lang.StartOptions) (lang.Engine, error) {
		launch.Programs = engines.NewManager(engines.Options{Dir: launch.Programs.Dir()})
		launch.Programs.Configure(engines.Config{Paths: map[string]string{golang.Gopls().Name: filepath.Join(dir, "gopls")}})
		engine, err := golang.Language().Start(ctx, launch)
		started <- engine
		return engine, err
	}
	f := goSubject.sample(t, "shop", language)
	gopls, err := sharedEngines.Find(t.Context(), golang.Gopls())
	f.check(err)
	f.check(os.Symlink(gopls.Path, filepath.Join(dir, "real")))
	f.check(os.WriteFile(filepath.Join(dir, "gopls"), []byte(relayedGopls), 0o700))
	f.check(unix.Mkfifo(filepath.Join(dir, "in"), 0o600))
	f.check(unix.Mkfifo(filepath.Join(dir, "out"), 0o600))
	var hold hook
	relayed := make(chan error, 1)
	go func() { relayed <- relayPipes(dir, &hold) }()
	f.wantErrors()
	engine := <-started

	held, release := make(chan struct{}), make(chan struct{})
	hold.set(func() {
		close(held)
		<-release
	})
	var fixing sync.WaitGroup
	fixing.Go(func() {
		a := f.callAs(f.client, "apply_fix", arguments{"path": goSubject.declaration, "line": 1})
		if a.Error != nil {
			t.Errorf("the quick fix gave %s", a.text)
		}
	})
	<-held
	outline := f.callAs(f.connect(), "get_outline", arguments{"path": goSubject.caller})
	if outline.Total == 0 {
		t.Errorf("meanwhile the outline was %s", outline.text)
	}
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := engine.Problems(cancelled, true); !errors.Is(err, context.Canceled) {
		t.Errorf("a call that gave up got %v", err)
	}
	close(release)
	fixing.Wait()
	f.workspace.StopEngines()
	f.check(<-relayed)
}
