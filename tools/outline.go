package tools

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"sextant/internal/code"
	"sextant/internal/lang"
	"sextant/internal/text"
	"sextant/internal/workspace"
)

// These keep a map within one page.
const (
	mapSymbolsOfAKind = 15
	maxMapModules     = 40
	maxMapFolders     = 40
	maxMapEntryPoints = 20
	maxMapSignature   = 120
)

type getOutlineArguments struct {
	Path string `json:"path" doc:"A file or folder. Default: the root"`
	inProject
	paging
}

type outline struct {
	Root string `json:"root"`
	Path string `json:"path"`
	folderMap
	Symbols []outlineRow `json:"symbols"`
	page
	completeness
}

// folderMap is what only the outline of a folder has. The counts are there only when their lists are cut.
type folderMap struct {
	Modules         []moduleRow  `json:"modules,omitzero"`
	ModuleCount     int          `json:"moduleCount,omitempty"`
	Folders         []folderRow  `json:"folders,omitzero"`
	EntryPoints     []mentionRow `json:"entryPoints,omitzero"`
	EntryPointCount int          `json:"entryPointCount,omitempty"`
}

// A folderRow counts the sources in a folder, and in those below it that have no row.
type folderRow struct {
	Path  string `json:"path"`
	Count int    `json:"count"`
}

type outlineRow struct {
	Symbol      string    `json:"symbol"`
	Name        string    `json:"name"`
	Kind        lang.Kind `json:"kind"`
	Signature   string    `json:"signature"`
	Line        int       `json:"line"`
	EndLine     int       `json:"endLine"`
	Depth       int       `json:"depth"`
	Annotations []string  `json:"annotations,omitempty"`
	// Path and Uses are for a map.
	Path string `json:"path,omitempty"`
	Uses *int   `json:"uses,omitempty"`
}

func outlineRowOf(root string, s lang.Symbol) outlineRow {
	return outlineRow{
		Symbol: code.NameOf(root, s), Name: s.Name, Kind: s.Kind, Signature: s.Signature,
		Line: s.At.Line, EndLine: s.Extent.End.Line, Depth: s.Depth,
	}
}

var getOutline = New(Spec{
	Name:        "get_outline",
	Title:       "Get outline",
	Toolset:     "code",
	Annotations: reads,
	Description: "Lists a file's declarations or headings, or maps a folder: modules, entry points and most used symbols.",
}, func(ctx context.Context, call *Call, args getOutlineArguments) (outline, error) {
	project, err := call.project(ctx, args.inProject, args.Path)
	if err != nil {
		return outline{}, err
	}
	root := project.Root
	if code.IsFolder(project, cmp.Or(args.Path, root)) {
		return mapOf(ctx, project, args)
	}
	found, err := code.OutlineOf(ctx, project, args.Path)
	if err != nil {
		return outline{}, err
	}
	list := outline{Root: root, Path: text.Relative(root, found.Path), completeness: completenessOf(root, found.Completeness)}
	list.Symbols, list.page, err = paginate(args.paging, found.List, list, identify, func(s lang.Symbol) outlineRow {
		row := outlineRowOf(root, s)
		row.Annotations = found.Annotations[s.At]
		return row
	})
	return list, err
})

func mapOf(ctx context.Context, project *workspace.Project, args getOutlineArguments) (outline, error) {
	root := project.Root
	limit := mapSymbolsOfAKind
	if args.MaxResults != 0 {
		limit = (args.MaxResults + 1) / 2
	}
	found, err := code.MapOf(ctx, project, cmp.Or(args.Path, root), limit)
	if err != nil {
		return outline{}, err
	}
	result := outline{Root: root, Path: text.Relative(root, found.Path), completeness: completenessOf(root, found.Completeness)}
	result.Modules, result.ModuleCount = firstRows(found.Modules, maxMapModules, func(module lang.Module) moduleRow {
		return moduleRow{Name: module.Name, Path: text.Relative(root, module.Path)}
	})
	result.Folders = folderRows(countByFile(root, found.Sources, func(source string) string { return source }))
	result.EntryPoints, result.EntryPointCount = firstRows(found.EntryPoints, maxMapEntryPoints, func(m code.TextMatch) mentionRow {
		return mentionRowOf(root, m)
	})
	result.Symbols, _ = firstRows(found.Ranked, cmp.Or(args.MaxResults, len(found.Ranked)), func(ranked code.RankedSymbol) outlineRow {
		row := outlineRowOf(root, ranked.Symbol)
		row.Signature = text.Cut(row.Signature, maxMapSignature)
		row.Depth = 0
		row.Path = text.Relative(root, ranked.Path)
		row.Uses = &ranked.Uses
		return row
	})
	result.Total = len(result.Symbols)
	result.addHint(fmt.Sprintf("These are the most used of %d types and functions. `uses` is an estimate.", found.Declared))
	return result, nil
}

// folderRows counts files by folder. While there are too many rows, the deepest and smallest folder joins its parent.
func folderRows(files []fileCount) []folderRow {
	counts := map[string]int{}
	for _, file := range files {
		counts[path.Dir(file.Path)]++
	}
	for depth := maxDepth(counts); len(counts) > maxMapFolders && depth >= 0; depth-- {
		folders := slices.SortedFunc(maps.Keys(counts), func(a, b string) int { return cmp.Or(counts[a]-counts[b], strings.Compare(a, b)) })
		for _, folder := range folders {
			if parent := path.Dir(folder); strings.Count(folder, "/") == depth && parent != folder && len(counts) > maxMapFolders {
				counts[parent] += counts[folder]
				delete(counts, folder)
			}
		}
	}
	rows := []folderRow{}
	for _, folder := range slices.Sorted(maps.Keys(counts)) {
		rows = append(rows, folderRow{folder + "/", counts[folder]})
	}
	return rows
}

func maxDepth(folders map[string]int) int {
	deepest := 0
	for folder := range folders {
		deepest = max(deepest, strings.Count(folder, "/"))
	}
	return deepest
}
