//go:build peers

package bench

import (
	"bufio"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"sextant/internal/lsp"
)

var program = os.Getenv("SEXTANT_BENCH_PROGRAM")

// sextantHome has the project, and lets a call take as long as it needs, so that each gives an answer.
func (a *arena) sextantHome() string {
	return filepath.Dir(
		a.write(filepath.Join(a.TempDir(), "settings.json"), fmt.Sprintf(`{"callTimeoutSeconds": 900, "projects": [%q]}`, a.root)),
	)
}

func (a *arena) sextant(format string, env ...string) contender {
	return a.agent(format, a.serve(env, program, "stdio", "--home", a.sextantHome(), "--format", format))
}

func (a *arena) agent(format string, call caller) contender {
	// A link in a comment is no use to the compiler.
	pattern := `\{"path":"([^"]+)","line":(\d+),"column":\d+,"kind":"(?:reference|read|write|readWrite)"`
	if format == "toon" {
		pattern = `(?m)^ +(?:- path: )?([^\s,]+)(?:,|\s+line: )(\d+)(?:,|\s+column: )\d+(?:,|\s+kind: )(?:reference|read|write|readWrite)`
	}
	return contender{
		references: func(s *symbol) (string, []string) {
			answer := call("find_references", lsp.Object{"path": s.file, "symbol": s.name, "line": s.line, "maxResults": 2000})
			return answer, a.places(answer, pattern, 1)
		},
		problems: func(edited string) string {
			return call("get_problems", lsp.Object{"paths": []string{"*" + filepath.Ext(edited)}})
		},
	}
}

// share reports the memory of a server and its engine: for one agent, and when seven more have asked the same.
func (a *arena) share(symbols []*symbol) {
	home := a.sextantHome()
	server := a.command(program, "serve", "--home", home, "--port", "0")
	server.Env = append(
		slices.Clip(server.Env), "DBUS_SESSION_BUS_ADDRESS=unix:path="+filepath.Join(home, "none"),
	) // The token stays out of the keyring.
	output := must(server.StderrPipe())
	must(0, server.Start())
	a.Cleanup(func() { _ = server.Wait() })
	must(bufio.NewReader(output).ReadString('\n')) // It names its address once it listens.
	join := func(agents int) (served, all float64) {
		var group sync.WaitGroup
		for n := range agents {
			c := a.agent("json", a.serve(nil, program, "stdio", "--relay", "--home", home))
			group.Go(func() {
				for i := range symbols {
					s := symbols[(i+4*n)%len(symbols)]
					if answer, places := c.references(s); s.mistake(places) != "" {
						a.Errorf("the answer for %s %s: %.200q", s.name, s.mistake(places), answer)
					}
				}
				c.problems(symbols[0].file)
			})
		}
		group.Wait()
		return megabytes(fmt.Sprint(server.Process.Pid)), megabytes("self")
	}
	one, oneRelayed := join(1)
	eight, eightRelayed := join(7)
	fmt.Printf(
		"MB for one agent and for eight: %.0f, %.0f (%.2f). With their relays: %.0f, %.0f (%.2f).\n",
		one,
		eight,
		eight/one,
		oneRelayed,
		eightRelayed,
		eightRelayed/oneRelayed,
	)
}
