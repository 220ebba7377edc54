package python

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"sextant/internal/backend/generic"
	"sextant/internal/lang"
	"sextant/internal/text"
)

// Django builds much of a model at run time. Only mypy has a plugin that knows how, so what the engine finds about
// those parts is no error.

var (
	// missingAttribute matches the attribute that ty or pyright does not find. One of its groups is the name.
	missingAttribute = regexp.MustCompile(
		"has no attribute `(\\w+)`|[Aa]ttribute `(\\w+)`|attribute \"(\\w+)\"|\"(\\w+)\" is not a known attribute",
	)
	// derivedAttribute matches an attribute that Django adds for a field. One of its groups is the field.
	derivedAttribute = regexp.MustCompile(`^(?:(\w+)_id|get_(\w+)_display|get_(?:next|previous)_by_(\w+))$`)
	// fieldType matches the names of the classes that the engine mistakes for the values of fields.
	fieldType = regexp.MustCompile(`\b(?:\w*Field|ForeignKey|ForeignObject|GenericForeignKey|GenericRelation|\w+Descriptor)\b`)

	modelAttributes = []string{
		"objects", "id", "pk", "DoesNotExist", "MultipleObjectsReturned", "NotUpdated", "_meta", "_default_manager",
		"_base_manager", "_prefetched_objects_cache",
	}
	// namingCalls take a keyword that becomes an attribute of each row.
	namingCalls = []string{"annotate", "alias", "extra"}
)

// isDjangoConvention reports whether a finding comes from what Django does at run time.
func (r *resolver) isDjangoConvention(finding lang.Problem, hasStubs bool) bool {
	s := r.read(finding.Path)
	if !r.usesDjango() || s == nil {
		return false
	}
	// Django makes a class method of as_manager by an assignment.
	if !hasStubs && (strings.Contains(finding.Message, "as_manager") || r.concernsField(s, finding)) {
		return true
	}
	found := missingAttribute.FindStringSubmatch(finding.Message)
	if found == nil {
		return false
	}
	name := strings.Join(found[1:], "")
	var classes []*scope
	start := s.ByteOffset(finding.At)
	for _, index := range text.WordOffsets(s.Masked[start:max(start, s.lineAt(start).end)], name) {
		if receiver, isAttribute := (site{s, start + index}).receiver(); isAttribute {
			r.steps = 0
			classes = r.classesOf(receiver)
			break
		}
	}
	if slices.ContainsFunc(classes, r.isRequest) {
		return true // Middleware adds to it.
	}
	if classes != nil && !slices.ContainsFunc(classes, r.isDjangoClass) {
		return false
	}
	if field := derivedAttribute.FindStringSubmatch(name); field != nil &&
		(classes == nil || r.members(classes, strings.Join(field[1:], "")) != nil || r.isModelName(field[1], "_ptr")) {
		return true
	}
	return slices.Contains(modelAttributes, name) || r.isReverseAccessor(name) ||
		!hasStubs && classes != nil && !slices.ContainsFunc(classes, r.isModel) // A form, a view or a test case is as dynamic.
}

// concernsField reports whether a finding is about the value of a field, which without stubs has the field's own type.
func (r *resolver) concernsField(s *source, finding lang.Problem) bool {
	if fieldType.MatchString(finding.Message) {
		return true
	}
	// The field's class may have any name, and a relation's value may seem to be None.
	start := s.ByteOffset(finding.At)
	chain := strings.Split(dottedName.FindString(s.Masked[start:]), ".")
	if receiver, isAttribute := (site{s, start}).receiver(); isAttribute {
		start = receiver.start
		chain = strings.Split(dottedName.FindString(s.Masked[start:]), ".")
	}
	for _, name := range chain {
		r.steps = 0
		declared, _ := r.definitions(site{s, start})
		if slices.ContainsFunc(declared, r.declaresField) {
			return true
		}
		start += len(name) + 1
	}
	return false
}

// declaresField reports whether a model's body assigns the result of a call here.
func (r *resolver) declaresField(at site) bool {
	_, value, _ := at.lineAt(at.offset).cut("=")
	_, isCall := value.call()
	return isCall && at.scope().isClass && r.isModel(at.scope()) && r.isDjangoClass(at.scope())
}

func isDjangoSource(s *source) bool {
	path := filepath.ToSlash(s.path)
	return strings.Contains(path, "-packages/django/") || strings.Contains(path, "-packages/django-stubs/")
}

func (r *resolver) isDjangoClass(class *scope) bool {
	return slices.ContainsFunc(r.ancestry(class), func(above *scope) bool { return isDjangoSource(above.source) })
}

func (r *resolver) isRequest(class *scope) bool {
	return slices.ContainsFunc(r.ancestry(class), func(above *scope) bool {
		return above.name == "HttpRequest" && isDjangoSource(above.source)
	})
}

// isModelName reports whether an attribute is the name of one of the project's classes in lower case, with a suffix.
func (r *resolver) isModelName(attribute, suffix string) bool {
	model, hasSuffix := strings.CutSuffix(attribute, suffix)
	return hasSuffix && r.modelNames()[model]
}

var topLevelClass = regexp.MustCompile(`(?m)^class (\w+)\(`)

// modelNames returns, in lower case, the names of the classes that may be models.
func modelNames(e *generic.Engine) map[string]bool {
	names := map[string]bool{}
	for _, path := range e.SourcesContaining("models") {
		if document, err := e.Options.Disk.ReadFile(path, ""); err == nil {
			for _, class := range topLevelClass.FindAllStringSubmatch(document.Text, -1) {
				names[strings.ToLower(class[1])] = true
			}
		}
	}
	return names
}

// isReverseAccessor reports whether a relation, or a query, gives the rows of a model an attribute.
func (r *resolver) isReverseAccessor(name string) bool {
	// The model of a default accessor may be a library's, and a related name may be a template with the model's in it.
	if strings.HasSuffix(name, "_set") || strings.HasSuffix(name, "_related") || r.isModelName(name, "") {
		return true
	}
	var declaring []string
	for _, word := range slices.Concat(namingCalls, []string{"related_name", "default_related_name", "to_attr"}) {
		declaring = append(declaring, r.engine.SourcesContaining(word)...)
	}
	for _, path := range r.engine.SourcesContaining(name) {
		if !slices.Contains(declaring, path) {
			continue
		}
		s := r.read(path)
		if s == nil {
			continue
		}
		for _, offset := range text.WordOffsets(s.Text, name) {
			c, isKeyword := site{s, offset}.keywordOf()
			if isKeyword && slices.Contains(namingCalls, c.name()) || namingKeyword.MatchString(s.Text[s.LineStart(offset):offset]) {
				return true
			}
		}
	}
	return false
}

// namingKeyword matches what stands before a string that names an accessor.
var namingKeyword = regexp.MustCompile(`\b(?:(?:default_)?related_name|to_attr)\s*=\s*["']$`)
