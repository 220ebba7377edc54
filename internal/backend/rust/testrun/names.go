package testrun

import (
	"path/filepath"
	"strings"
)

// A namer gives the tests of a run their ids.
type namer struct {
	// modules maps the name of each source's module to the source.
	modules map[string]string
	module  func(path string) string
}

func (p Project) namer() namer {
	n := namer{modules: map[string]string{}, module: p.Module}
	for _, path := range p.Sources {
		n.modules[p.Module(path)] = path
	}
	return n
}

// locate returns the id and the file of a test that its binary calls by a name. The modules
// that a root such as tests/api.rs declares lie beside it, and are named after its folder.
func (n namer) locate(rootFile, name string) (id, path string) {
	own := n.module(rootFile)
	folder := n.module(filepath.Join(filepath.Dir(rootFile), "mod.rs"))
	for _, scope := range []string{own, folder, strings.TrimSuffix(own, "::main")} {
		for inner := name; strings.Contains(inner, "::"); {
			inner = inner[:strings.LastIndex(inner, "::")]
			file := n.modules[scope+"::"+inner]
			if file != "" {
				return scope + "::" + name, file
			}
		}
	}
	return own + "::" + name, rootFile
}
