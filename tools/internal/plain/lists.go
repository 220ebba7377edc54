package plain

import (
	"cmp"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"sextant/tools/internal/ordered"
)

// list writes a list that is not empty.
func (w *writer) list(depth int, key string, items []any) {
	if !slices.ContainsFunc(items, ordered.IsCompound) {
		w.scalars(depth, key, items)
		return
	}
	rows := make([]*row, len(items))
	for i, item := range items {
		fields, isObject := item.(ordered.Object)
		if !isObject {
			fields = ordered.Object{{Key: "value", Value: item}}
		}
		rows[i] = newRow(fields)
	}
	rows = merged(rows)
	qualifier := takeQualifier(rows)
	all := sections(rows)
	for _, section := range all {
		shared := takeShared(section, len(all) > 1)
		if qualifier != "" {
			shared.set("in", qualifier)
			qualifier = ""
		}
		label := shared.head(key)
		if !strings.Contains(label, ": ") {
			label += ":"
		}
		if label != "matches:" || w.hasRows { // As the first list, they need no label.
			w.prose(depth, label)
		}
		w.hasRows = true
		w.below(depth+1, shared.fields)
		// Only a list inside a row needs indenting to tell where it ends.
		w.folders(depth+min(depth, 1), section)
	}
}

func (w *writer) scalars(depth int, key string, items []any) {
	if !slices.ContainsFunc(items, func(item any) bool { return !isWord(item) }) {
		w.line(depth, key+": "+joined(items, " "))
		return
	}
	w.line(depth, key+":")
	for _, item := range items {
		w.line(depth+1, oneLine(scalar(item)))
	}
}

// merged joins neighbours: the same row twice gets a count, and lines with nothing but the same status become a range.
func merged(rows []*row) []*row {
	var kept []*row
	for _, r := range rows {
		if len(kept) == 0 || r.get("line") == "" || r.get("count") != "" {
			kept = append(kept, r)
			continue
		}
		switch last := kept[len(kept)-1]; {
		case last.equalBesides(r, "count"):
			count, _ := strconv.Atoi(cmp.Or(last.get("count"), "1"))
			last.set("count", strconv.Itoa(count+1))
		case len(r.fields) == 2 && r.get("status") != "" && last.equalBesides(r, "line", "endLine"):
			last.set("endLine", r.get("line"))
		default:
			kept = append(kept, r)
		}
	}
	return kept
}

var sectionKeys = []string{"parent", "depth", "reason", "declaration"}

// sections gathers the rows that agree in the sectionKeys, unless no two do.
func sections(rows []*row) [][]*row {
	var all [][]*row
	index := map[string]int{}
	for _, r := range rows {
		key := ""
		for _, name := range sectionKeys {
			key += r.get(name) + " "
		}
		if _, known := index[key]; !known {
			index[key] = len(all)
			all = append(all, nil)
		}
		all[index[key]] = append(all[index[key]], r)
	}
	if len(all) == len(rows) {
		return [][]*row{rows}
	}
	return all
}

// ownKeys stay in their rows, whatever the others have.
var ownKeys = []string{
	"path", "line", "column", "endLine", "enclosingElement", "symbol", "element", "name", "test", "text", "signature", "source", "value",
	"count", "fileCount",
}

// takeShared takes from several rows the scalars that all of them have. Of one row it takes only what makes it a section.
func takeShared(rows []*row, isSection bool) *row {
	shared := &row{}
	for _, f := range slices.Clone(rows[0].fields) {
		value := rows[0].get(f.Key)
		differs := func(r *row) bool { return r.get(f.Key) != value }
		isWorthTaking := len(rows) > 1 || isSection && slices.Contains(sectionKeys, f.Key)
		if !isWorthTaking || value == "" || slices.Contains(ownKeys, f.Key) || slices.ContainsFunc(rows, differs) {
			continue
		}
		shared.fields = append(shared.fields, f)
		for _, r := range rows {
			r.drop(f.Key)
		}
	}
	return shared
}

// runs splits rows where a field changes.
func runs(rows []*row, key string) [][]*row {
	var all [][]*row
	for i, r := range rows {
		if i == 0 || r.get(key) != rows[i-1].get(key) {
			all = append(all, nil)
		}
		all[len(all)-1] = append(all[len(all)-1], r)
	}
	return all
}

// folders writes neighbouring files under the folder that they share.
func (w *writer) folders(depth int, rows []*row) {
	for files := runs(rows, "path"); len(files) > 0; {
		paths := make([]string, len(files))
		for i, file := range files {
			paths[i] = file[0].get("path")
		}
		folder, count := sharedFolder(paths)
		inner := depth
		if folder != "" {
			w.line(depth, oneLine(folder))
			inner++
		}
		for _, file := range files[:count] {
			w.file(inner, folder, file)
		}
		files = files[count:]
	}
}

func (w *writer) file(depth int, folder string, rows []*row) {
	path := rows[0].get("path")
	hasHeading := path != "" && len(rows) > 1
	if hasHeading {
		w.line(depth, oneLine(strings.TrimPrefix(path, folder)))
		depth++
	}
	for _, r := range rows {
		if hasHeading {
			r.drop("path")
		} else if path != "" {
			r.set("path", cmp.Or(strings.TrimPrefix(path, folder), "./"))
		}
	}
	owner := strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))
	for _, element := range runs(rows, "enclosingElement") {
		var name string
		name, owner = withoutOwner(nameInFile(element[0].get("enclosingElement"), path), owner)
		inner := depth
		if name != "" && len(element) > 1 {
			w.line(depth, oneLine(name))
			name = ""
			inner++
		}
		for _, r := range element {
			r.set("enclosingElement", name)
			w.row(inner+r.nesting, "", r)
		}
	}
}
