package java

import (
	"regexp"
	"slices"
	"strings"

	"sextant/internal/edit"
	"sextant/internal/syntax"
)

// An importChange spells imports as after the keyword. One that comes has no Old, and one that goes no Next.
type importChange struct{ Old, Next string }

// An importLine is an import declaration in a source.
type importLine struct {
	start, end int
	name       string
	// block counts the runs of imports that have nothing but a line end between them.
	block int
}

var (
	importDeclaration  = regexp.MustCompile(`\bimport\s+((?:static|module)\s+)?([^;{}()"]+);`)
	packageDeclaration = regexp.MustCompile(`\bpackage\s[^;]*;[^\n]*`)
	lineEnd            = regexp.MustCompile(`^\r?\n[ \t]*$`)
)

func importsOf(source string) []importLine {
	var lines []importLine
	code := syntax.Java.Mask(source)
	for _, match := range importDeclaration.FindAllStringSubmatchIndex(code, -1) {
		line := importLine{start: match[0], end: match[1], name: strings.Join(strings.Fields(code[match[4]:match[5]]), "")}
		if match[2] >= 0 {
			line.name = strings.TrimSpace(code[match[2]:match[3]]) + " " + line.name
		}
		if last := len(lines) - 1; last >= 0 {
			line.block = lines[last].block
			if !lineEnd.MatchString(source[lines[last].end:line.start]) || isStatic(line.name) != isStatic(lines[last].name) {
				line.block++
			}
		}
		lines = append(lines, line)
	}
	return lines
}

func isStatic(name string) bool { return strings.HasPrefix(name, "static ") }

func namesOf(lines []importLine) (names []string) {
	for _, line := range lines {
		names = append(names, line.name)
	}
	return names
}

func inBlock(lines []importLine, block int) []importLine {
	return slices.DeleteFunc(slices.Clone(lines), func(line importLine) bool { return line.block != block })
}

func splice(source string, start, end int, content string) string {
	return source[:start] + content + source[end:]
}

// amendImports keeps the groups that a file has, and the order within each that is sorted.
// Eclipse's own rewriting would impose the groups of its settings.
func amendImports(source string, changes []importChange) string {
	original := source
	for _, line := range slices.Backward(importsOf(source)) {
		if at := slices.IndexFunc(changes, func(c importChange) bool { return c.Old == line.name && c.Next != "" }); at >= 0 {
			source = splice(source, line.start, line.end, "import "+changes[at].Next+";")
		}
	}
	source = keepSorted(original, source)
	for _, change := range changes {
		if change.Old == "" {
			source = addImport(source, change.Next)
		}
	}
	var gone []edit.Span
	seen := map[string]bool{}
	for _, line := range importsOf(source) {
		if seen[line.name] && len(changes) > 0 || slices.Contains(changes, importChange{Old: line.name}) {
			gone = append(gone, edit.Span{Start: line.start, End: line.end + len(trailingComment.FindString(source[line.end:]))})
		}
		seen[line.name] = true
	}
	for _, span := range slices.Backward(syntax.Removals(source, gone...)) {
		source = splice(source, span.Start, span.End, "")
	}
	return source
}

var trailingComment = regexp.MustCompile(`^[ \t]*//[^\r\n]*`)

// keepSorted sorts the blocks of imports that were sorted before some of their names changed.
func keepSorted(original, source string) string {
	before := importsOf(original)
	return sortImports(source, func(block int) bool { return slices.IsSorted(namesOf(inBlock(before, block))) })
}

// sortImports leaves a block alone whose last line ends in a comment, which is about that import.
func sortImports(source string, wanted func(block int) bool) string {
	lines := importsOf(source)
	for end := len(lines); end > 0; {
		block := inBlock(lines, lines[end-1].block)
		end -= len(block)
		if !wanted(block[0].block) || trailingComment.MatchString(source[block[len(block)-1].end:]) {
			continue
		}
		sorted := slices.SortedStableFunc(slices.Values(block), func(a, b importLine) int {
			return strings.Compare(a.name, b.name)
		})
		old := source
		for i, line := range slices.Backward(block) {
			source = splice(source, line.start, line.end, old[sorted[i].start:sorted[i].end])
		}
	}
	return source
}

// addImport puts an import among those that are most like it.
func addImport(source, name string) string {
	lines := importsOf(source)
	written := "import " + name + ";"
	newline := "\n"
	if strings.Contains(source, "\r\n") {
		newline = "\r\n"
	}
	after := func(line importLine, distance string) string {
		end := line.end + len(trailingComment.FindString(source[line.end:]))
		return splice(source, end, end, distance+written)
	}
	kin := slices.DeleteFunc(slices.Clone(lines), func(line importLine) bool { return isStatic(line.name) != isStatic(name) })
	switch header := packageDeclaration.FindStringIndex(syntax.Java.Mask(source)); {
	case slices.Contains(namesOf(lines), name):
		return source
	case len(kin) > 0:
	case len(lines) > 0 && isStatic(name):
		return splice(source, lines[0].start, lines[0].start, written+newline+newline)
	case len(lines) > 0:
		return after(lines[len(lines)-1], newline+newline)
	case header != nil:
		return after(importLine{end: header[0] + strings.IndexByte(syntax.Java.Mask(source)[header[0]:], ';') + 1}, newline+newline)
	default:
		return written + newline + newline + source
	}
	nearest := slices.MaxFunc(kin, func(a, b importLine) int { return sharedLength(a.name, name) - sharedLength(b.name, name) })
	block := inBlock(lines, nearest.block)
	if at := slices.IndexFunc(block, func(line importLine) bool { return line.name > name }); at >= 0 {
		return splice(source, block[at].start, block[at].start, written+newline)
	}
	return after(block[len(block)-1], newline)
}

func sharedLength(a, b string) (length int) {
	for length < min(len(a), len(b)) && a[length] == b[length] {
		length++
	}
	return length
}
