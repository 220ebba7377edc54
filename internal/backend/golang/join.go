package golang

import (
	"fmt"
	goversion "go/version"
	"hash/crc32"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/mod/modfile"
)

// join makes one build of those in different folders of which one requires a module of the other.
func (l *layout) join() {
	for _, m := range l.modules {
		for _, required := range m.requires {
			at := slices.IndexFunc(l.modules, func(other *module) bool {
				return other.path == required.Path && l.folders.Of(other.dir) != l.folders.Of(m.dir)
			})
			// The go command refuses a workspace with two modules of one path, so these stay apart, which answers then say.
			if at >= 0 && !m.build.sharesPathWith(l.modules[at].build) {
				l.merge(m.build, l.modules[at].build)
			}
		}
	}
}

func (b *build) sharesPathWith(other *build) bool {
	return slices.ContainsFunc(b.modules, func(m *module) bool { return other.has(m.path) })
}

func (b *build) has(modulePath string) bool {
	return slices.ContainsFunc(b.modules, func(m *module) bool { return m.path == modulePath })
}

func (l *layout) merge(into, from *build) {
	for _, b := range []*build{into, from} {
		if b.parts == nil {
			b.parts = []string{b.file}
		}
	}
	for _, m := range from.modules {
		m.build = into
	}
	into.parts = slices.Concat(into.parts, from.parts)
	into.modules = slices.Concat(into.modules, from.modules)
	into.externalModules = slices.Concat(into.externalModules, from.externalModules)
	into.used = slices.Concat(into.used, from.used)
	l.builds = slices.DeleteFunc(l.builds, func(b *build) bool { return b == from })
}

// writeJoined writes the go.work file of a joined build to dataDir.
func (b *build) writeJoined(dataDir string) error {
	work := &modfile.WorkFile{Syntax: &modfile.FileSyntax{}}
	needed, used := "1.18", slices.Clone(b.used) // Workspaces came with Go 1.18.
	need := func(goVersion string) {
		if goversion.Compare("go"+goVersion, "go"+needed) > 0 {
			needed = goVersion
		}
	}
	for _, m := range b.modules {
		need(m.goVersion)
		used = append(used, m.dir)
	}
	for _, part := range b.parts {
		content, _ := os.ReadFile(part) // The layout has reported a file that cannot be used.
		parsed, err := modfile.ParseWork(part, content, keepVersion)
		if err != nil || filepath.Base(part) == "go.mod" {
			continue
		}
		if parsed.Go != nil {
			need(parsed.Go.Version)
		}
		for _, r := range parsed.Replace {
			if r.New.Version == "" && !filepath.IsAbs(r.New.Path) {
				r.New.Path = filepath.Join(filepath.Dir(part), r.New.Path)
			}
			if !b.has(r.Old.Path) {
				_ = work.AddReplace(r.Old.Path, r.Old.Version, r.New.Path, r.New.Version) // It never fails.
			}
		}
	}
	// The go command reads the go.mod of a required version even of a member, and that version may never have been published.
	for _, m := range b.modules {
		for _, required := range m.requires {
			if at := slices.IndexFunc(b.modules, func(other *module) bool { return other.path == required.Path }); at >= 0 {
				_ = work.AddReplace(required.Path, required.Version, b.modules[at].dir, "")
			}
		}
	}
	slices.Sort(used)
	for _, dir := range slices.Compact(used) {
		work.AddNewUse(dir, "")
	}
	if err := work.AddGoStmt(needed); err != nil {
		return err
	}
	b.workCopy = filepath.Join(dataDir, fmt.Sprintf("%x-joined.work", crc32.ChecksumIEEE([]byte(b.file))))
	return os.WriteFile(b.workCopy, modfile.Format(work.Syntax), 0o600)
}
