package python

import (
	"slices"
	"strings"
)

// typedDictsOfDisplay returns the TypedDicts that its place asks of the dictionary that opens at an offset.
func (r *resolver) typedDictsOfDisplay(s *source, open int) []*scope {
	annotation := r.expectedType(s.expression(open, min(s.Until(open+1, "")+1, len(s.Text))))
	if annotation.isEmpty() {
		return nil
	}
	return slices.DeleteFunc(r.classesOfAnnotation(annotation, false), func(class *scope) bool { return !r.isTypedDict(class) })
}

// expectedType returns the annotation of what an expression is returned as, assigned to or passed for. It may be empty.
func (r *resolver) expectedType(e expression) expression {
	s, none := e.source, e.upTo(e.start)
	open := s.bracketAround(e.start)
	if open < 0 {
		line := s.lineAt(e.start)
		if line.end == e.end && line.upTo(e.start).code() == "return" {
			return s.scopeAt(e.start).returns
		}
		if _, value, _ := line.cut("="); value == e {
			return annotationIn(line)
		}
		return none
	}
	for index, item := range s.argumentsAt(open) {
		key, value, _ := item.cut(":")
		if c, isCall := s.callAt(open); isCall && item.value == e {
			return r.parameterType(c, index, item.keyword)
		}
		if name, _, isString := key.literal(); s.Text[open] == '{' && isString && value == e {
			if members := r.members(r.typedDictsOfDisplay(s, open), name); len(members) == 1 {
				return annotationIn(members[0].lineAt(members[0].offset))
			}
		}
	}
	return none
}

// parameterType returns the annotation of the parameter for a call's argument. It may be empty.
func (r *resolver) parameterType(c call, index int, keyword string) expression {
	none := c.callee.upTo(c.callee.start)
	function := r.calledFunction(c)
	if function == nil {
		return none
	}
	parameters := function.arguments
	if _, isStatic := function.decorator("staticmethod"); function.parent.isClass && !isStatic && len(parameters) > 0 {
		parameters = parameters[1:]
	}
	isVariadic := func(a argument) bool { return strings.HasPrefix(a.code(), "*") || a.code() == "/" }
	for i, parameter := range parameters {
		isPositional := keyword == "" && i == index && !slices.ContainsFunc(parameters[:i+1], isVariadic)
		if isPositional || keyword != "" && leadingWord.FindString(parameter.code()) == keyword {
			return annotationIn(parameter.expression)
		}
	}
	return none
}

// annotationIn returns the type in a declaration such as `name: Type = value`. It may be empty.
func annotationIn(declaration expression) expression {
	target, _, _ := declaration.cut("=")
	_, annotation, _ := target.cut(":")
	return annotation
}
