//go:build peers

package bench

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"sextant/internal/backend/golang"
	"sextant/internal/engines"
	"sextant/internal/lsp"
	"sextant/internal/proc"
)

var peers = os.Getenv("SEXTANT_BENCH_PEERS")

// shareGoCaches lets the go command use the machine's modules and no network. It returns the path of gopls.
func (a *arena) shareGoCaches() string {
	gopls := must(a.engines.Find(a.Context(), golang.Gopls())).Path
	a.write(filepath.Join(a.home, "go/telemetry/mode"), "off")
	caches := strings.Split(string(must(exec.Command("go", "env", "GOCACHE", "GOMODCACHE").Output())), "\n")
	a.env = append(engines.PrependPath(a.env, filepath.Dir(gopls)), "GOCACHE="+caches[0], "GOMODCACHE="+caches[1], "GOPROXY=off")
	return gopls
}

func goCourse(a *arena) course {
	symbols := goSymbols(a)
	gopls := a.shareGoCaches()
	// All share gopls's cache on disk, which this fills.
	a.apart("warm-up", func(a *arena) {
		c := a.goplsMCP(gopls)
		for _, s := range draw(symbols) {
			c.references(s)
		}
		c.problems(a.path(leafOf(symbols).file))
		// gopls also indexes the module cache once, unasked and unannounced. That would slow whoever came first.
		index := filepath.Join(a.home, "goimports", "index-name-*")
		for begun := time.Now(); must(filepath.Glob(index)) == nil; time.Sleep(100 * time.Millisecond) {
			if time.Since(begun) > 5*time.Minute {
				a.Fatal("gopls wrote no index of the module cache")
			}
		}
	})
	return course{
		symbols: symbols, baselines: []string{"gopls mcp"},
		broken: func(original, unknown string) string { return original + "\nvar _ = " + unknown + "\n" },
		entrants: []entrant{
			{"Sextant", func(a *arena) contender { return a.sextant("json") }},
			{"Sextant, TOON", func(a *arena) contender { return a.sextant("toon") }},
			{"gopls mcp", func(a *arena) contender { return a.goplsMCP(gopls) }},
			{"cclsp", func(a *arena) contender { return a.cclsp(gopls) }},
			{"Serena", (*arena).serena},
			{"bare gopls", func(a *arena) contender {
				return a.bare(lsp.Options{Name: "gopls", Process: proc.Spec{Path: gopls}}, nil)
			}},
		},
	}
}

func (a *arena) goplsMCP(gopls string) contender {
	call := a.serve(nil, gopls, "mcp")
	return contender{
		references: func(s *symbol) (string, []string) {
			answer := call("go_symbol_references", lsp.Object{
				"file": a.path(s.file), "symbol": strings.TrimPrefix(s.owner+"."+s.name, "."),
			})
			return answer, a.places(answer, `in the file: (.*)\nThe reference is located on line (\d+)`, 0)
		},
		problems: func(edited string) string { return call("go_diagnostics", lsp.Object{"files": []string{edited}}) },
	}
}

func (a *arena) cclsp(gopls string) contender {
	servers := lsp.Object{"servers": []lsp.Object{{"extensions": []string{"go"}, "command": []string{gopls}, "rootDir": a.root}}}
	config := a.write(filepath.Join(a.home, "cclsp.json"), string(must(json.Marshal(servers))))
	call := a.serve([]string{"CCLSP_CONFIG_PATH=" + config}, filepath.Join(peers, "node_modules/.bin/cclsp"))
	return contender{
		references: func(s *symbol) (string, []string) {
			answer := call("find_references", lsp.Object{
				"file_path": a.path(s.file), "symbol_name": s.name, "symbol_kind": s.kind, "include_declaration": false,
			})
			// It answers for each symbol whose name holds the one that is given.
			own := answer
			for part := range strings.SplitSeq(answer, "Results for ") {
				if heading, _, _ := strings.Cut(part, "\n"); strings.Contains(heading, fmt.Sprint(" at ", a.path(s.file), ":", s.line, ":")) {
					own = part
				}
			}
			return answer, a.places(own, `(?m)^(/.*\.go):(\d+):\d+$`, 1)
		},
		problems: func(edited string) string { return call("get_diagnostics", lsp.Object{"file_path": edited}) },
	}
}

// serena keeps its own files outside the project, and has its dashboard and its usage reports off.
func (a *arena) serena() contender {
	own := filepath.Join(a.home, ".serena")
	a.write(
		filepath.Join(own, "serena_config.yml"),
		fmt.Sprintf(
			"agent_interface: tools\nweb_dashboard: false\ngui_log_window: false\nprojects: []\nproject_serena_folder_location: %q\n",
			own+"/project",
		),
	)
	a.write(filepath.Join(own, "project", "project.yml"), "project_name: bench\nlanguages: [go]\nlanguage_servers: [go]\n")
	call := a.serve(
		[]string{"SERENA_USAGE_REPORTING=false"},
		filepath.Join(peers, "serena/bin/serena"),
		"start-mcp-server",
		"--project",
		a.root,
	)
	return contender{references: func(s *symbol) (answer string, paths []string) {
		name := "/" + s.name
		if s.kind == "field" {
			name = s.owner + name
		}
		answer = call("find_referencing_symbols", lsp.Object{"name_path": name, "relative_path": s.file, "max_answer_chars": 1 << 24})
		for _, match := range regexp.MustCompile(`"([^"\s]+\.go)":`).FindAllStringSubmatch(answer, -1) {
			paths = append(paths, match[1])
		}
		return answer, paths
	}}
}
