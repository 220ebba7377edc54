package plain

import (
	"path"
	"strings"
)

// minSaving is how many bytes a heading must save to be worth a reader's effort.
const minSaving = 16

// sharedPrefix returns the longest prefix of both texts that ends in one of the separators.
func sharedPrefix(a, b, separators string) string {
	length := 0
	for length < min(len(a), len(b)) && a[length] == b[length] {
		length++
	}
	return a[:strings.LastIndexAny(a[:length], separators)+1]
}

// sharedFolder returns a folder to write once for the first paths, and how many it is for. That is "" and 1 if none pays.
func sharedFolder(paths []string) (folder string, count int) {
	folder = paths[0]
	saving := 0
	for count = 1; count < len(paths); count++ {
		shorter := sharedPrefix(folder, paths[count], "/")
		if shorter == "" || count*len(shorter) < saving {
			break
		}
		folder = shorter
		saving = count * len(shorter)
	}
	if saving < minSaving {
		return "", 1
	}
	return folder, count
}

// takeQualifier takes from the symbols of a list the package that all of them begin with. What is left still names them.
func takeQualifier(rows []*row) string {
	keys := []string{"symbol", "parent"}
	qualifier := ""
	count := 0
	for _, r := range rows {
		for _, key := range keys {
			name := r.get(key)
			if name == "" {
				continue
			}
			if count == 0 {
				qualifier = qualifierOf(name)
			}
			qualifier = sharedPrefix(qualifier, qualifierOf(name), "./")
			count++
		}
	}
	if (count-1)*len(qualifier) < minSaving {
		return ""
	}
	for _, r := range rows {
		for _, key := range keys {
			if name := r.get(key); name != "" {
				r.set(key, strings.TrimPrefix(name, qualifier))
			}
		}
	}
	return qualifier
}

// qualifierOf returns what precedes the type or the top-level name in a qualified name. A position has none.
func qualifierOf(name string) string {
	owner := name[:strings.IndexAny(name+"#", "#(")]
	if strings.Contains(owner, ":") {
		return ""
	}
	return owner[:strings.LastIndexAny(owner, "./")+1]
}

// nameInFile shortens a qualified name to what the file's path does not tell, without its parameters.
func nameInFile(name, file string) string {
	// Some languages qualify a name by its file.
	for _, qualifier := range []string{file, strings.TrimSuffix(file, path.Ext(file))} {
		if own, isQualified := strings.CutPrefix(name, qualifier+"#"); isQualified {
			return own
		}
	}
	if open := strings.LastIndexByte(name, '('); open > 0 && strings.HasSuffix(name, ")") {
		name = name[:open]
	}
	if segments := strings.Split(name, "::"); len(segments) > 1 {
		return strings.Join(segments[len(segments)-2:], "::")
	}
	return strings.TrimPrefix(name, qualifierOf(name))
}

// withoutOwner leaves out the type of a member if it is that of the element before. It also returns that type.
func withoutOwner(name, before string) (short, owner string) {
	end := strings.LastIndexAny(name, "#.:")
	if end < 0 {
		return name, before
	}
	owner = strings.TrimRight(name[:end], "#.:")
	if strings.EqualFold(owner, before) {
		return name[end+1:], owner
	}
	return name, owner
}
