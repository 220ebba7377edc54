package python

import (
	"slices"

	"sextant/internal/text"
)

// isParametrized reports whether a mark on a function, its classes or its module gives a parameter its values.
func isParametrized(function *scope, name string) bool {
	for around := function; around != nil; around = around.parent {
		marks := slices.Clone(around.decorators)
		if declared, found := around.declared("pytestmark"); found {
			marks = append(marks, declared.lineAt(declared.offset))
		}
		for _, mark := range marks {
			for _, index := range text.WordOffsets(mark.code(), "parametrize") {
				c, ok := mark.source.callAt(min(mark.start+index+len("parametrize"), mark.end-1))
				if ok && c.argument(0, "argnames").hasWord(name) && !isIndirect(c, name) {
					return true
				}
			}
		}
	}
	return false
}

// isIndirect reports whether a call of parametrize passes a name's values to the fixture of that name.
func isIndirect(parametrize call, name string) bool {
	indirect := parametrize.argument(2, "indirect")
	return indirect.code() == "True" || indirect.hasWord(name)
}

// hasWord also looks inside strings.
func (e expression) hasWord(name string) bool {
	return text.WordOffsets(e.source.Text[e.start:e.end], name) != nil
}

// isArgumentName reports whether a name in a string is one to which parametrize gives values.
func isArgumentName(at site) bool {
	c, ok := at.callAround(at.offset)
	return ok && c.name() == "parametrize" && c.argument(0, "argnames").contains(at.offset)
}

// parametrizedBy returns the parameter that a string in its own function's parametrize mark names.
func parametrizedBy(at site) (site, bool) {
	function := at.scope()
	if !function.isFunction() || at.offset > function.offset || !isArgumentName(at) {
		return site{}, false
	}
	for _, parameter := range function.arguments {
		if declared := (site{at.source, parameter.start}); declared.word() == at.word() {
			return declared, true
		}
	}
	return site{}, false
}

// parametrizeLink is for a parameter, and a string in a mark that several tests share.
func parametrizeLink(declared, at site) string {
	marked := at.scope()
	if parameterIndex(declared) < 0 || marked.isFunction() || !isArgumentName(at) {
		return ""
	}
	if declared.offset < marked.start || declared.offset >= marked.end {
		return ""
	}
	return "the mark gives values to this parameter, and to those of its name in other tests"
}
