package python

import (
	"regexp"
	"slices"
	"strings"

	"sextant/internal/lang"
	"sextant/internal/text"
)

var (
	// quotedName matches a name as ty and pyright quote it in a message.
	quotedName = regexp.MustCompile("[`\"]([^`\"]+)[`\"]")
	// catchesImportError matches the header of a clause that lets an import fail.
	catchesImportError = regexp.MustCompile(
		`^(?:except\s*:|(?:except\b|with\b.*\bsuppress\().*\b(?:ImportError|ModuleNotFoundError|Exception|BaseException)\b)`,
	)
)

// missingImportGaps returns a gap for each file that needs a package which is not installed.
// In the files that they cover, the project's checkers decide about that.
func (j judgement) missingImportGaps(findings []lang.Problem) []lang.Gap {
	var paths, packages []string
	for _, finding := range findings {
		if finding.Code != j.server.missingImport || j.decided.covered[finding.Path] || j.isOptionalImport(finding) {
			continue
		}
		module := quotedName.FindStringSubmatch(finding.Message)
		if module == nil || j.isOwnModule(finding.Path, module[1]) {
			continue
		}
		if name, _, _ := strings.Cut(module[1], "."); !j.resolver.modules().inLibraries(name) {
			paths = append(paths, finding.Path)
			packages = append(packages, name)
		}
	}
	// One reason for all lets the answer sum the gaps up.
	packages = slices.Compact(slices.Sorted(slices.Values(packages)))
	reason := "it imports a package that is not installed, whose uses are not checked; install the project's dependencies, " +
		"preferably in a .venv. Missing in the project: " + text.Cut(strings.Join(packages, ", "), 200)
	var gaps []lang.Gap
	for _, path := range slices.Compact(slices.Sorted(slices.Values(paths))) {
		gaps = append(gaps, lang.Gap{Path: path, Reason: reason, Local: true})
	}
	return gaps
}

// isOwnModule reports whether an import that fails is of one of the project's packages, which no install would fix.
func (j judgement) isOwnModule(importer, module string) bool {
	stem, _ := j.resolver.modules().find(importer, module)
	return stem != ""
}

// isOptionalImport reports whether a finding is about an import whose failure the code handles.
func (j judgement) isOptionalImport(finding lang.Problem) bool {
	if finding.Code != j.server.missingImport && !strings.Contains(finding.Text, "import ") {
		return false
	}
	s := j.resolver.read(finding.Path)
	if s == nil {
		return false
	}
	offset := s.ByteOffset(finding.At)
	isImport := slices.ContainsFunc(s.imports(), func(i statement) bool { return i.Start <= offset && offset < i.End })
	return isImport && s.mayFailToImport(offset)
}

// mayFailToImport reports whether an offset is in a try or with statement of its scope that catches an ImportError,
// or in the handler of one.
func (s *source) mayFailToImport(offset int) bool {
	body := s.scopeAt(offset).body
	at := slices.IndexFunc(body, func(line expression) bool { return line.contains(offset) })
	if at < 0 {
		return false
	}
	indent := func(line expression) int { return line.start - s.LineStart(line.start) }
	// The import may stand on the line of its header.
	for depth := indent(body[at]) + 1; at >= 0; at-- {
		header := body[at]
		if indent(header) >= depth {
			continue
		}
		depth = indent(header)
		if catchesImportError.MatchString(header.code()) {
			return true
		}
		for _, next := range body[at+1:] {
			isSibling := indent(next) == depth
			if !strings.HasPrefix(header.code(), "try") || indent(next) < depth || isSibling && !strings.HasPrefix(next.code(), "except") {
				break
			}
			if isSibling && catchesImportError.MatchString(next.code()) {
				return true
			}
		}
	}
	return false
}
