package python

import (
	"slices"
	"strings"

	"sextant/internal/lang"
	"sextant/internal/text"
)

var (
	// nameTakers take the names of the attributes of some object that is not at hand.
	nameTakers = strings.Fields("attrgetter methodcaller")
	// classTakers take the name of a model, which Django's may begin with that of its app.
	classTakers = strings.Fields("ForeignKey OneToOneField ManyToManyField GenericRelation get_model relationship")
	// fieldTakers are the functions of Django, SQLAlchemy and pydantic that take the names of fields.
	fieldTakers = strings.Fields(`order_by values values_list only defer distinct select_related prefetch_related Prefetch
		latest earliest dates datetimes in_bulk bulk_update bulk_create get_field refresh_from_db save F OuterRef Count Sum
		Avg Min Max Lower Upper Coalesce Concat Index UniqueConstraint PrimaryKeyConstraint ForeignKeyConstraint
		get_or_create update_or_create filter filter_by create update relationship synonym association_proxy
		model_copy model_dump model_dump_json model_validate`)
	// fieldLists are the class attributes in which Django lists the names of a model's members.
	fieldLists = strings.Fields(`ordering fields exclude unique_together get_latest_by order_with_respect_to list_display
		list_display_links list_filter list_editable list_select_related search_fields readonly_fields read_only_fields
		fieldsets raw_id_fields autocomplete_fields prepopulated_fields date_hierarchy filterset_fields ordering_fields
		lookup_field slug_field widgets labels extra_kwargs USERNAME_FIELD EMAIL_FIELD REQUIRED_FIELDS`)
)

// literalLink says why a name in a string that is bound to nothing may mean a symbol. owner is nil unless that is a member.
func (r *resolver) literalLink(l literal, symbol lang.Symbol, owner *scope) string {
	if symbol.Kind == lang.Class && l.isIn(classTakers...) && lastName(l.content) == l.word() {
		return l.call.name() + " takes the name of a model"
	}
	if importPath.MatchString(l.content) {
		return r.importPathLink(l, symbol)
	}
	if holder, ok := l.holder(); ok && l.isExact() {
		classes := r.probedClassesOf(holder)
		if classes != nil && owner == nil && r.members(classes, "__getattr__") == nil {
			return ""
		}
		return l.call.callee.code() + " looks the name up at run time"
	}
	switch {
	case l.isExact() && l.isIn(nameTakers...):
		return l.call.name() + " looks the name up at run time"
	case l.isExact() && l.isIn("__setattr__", "__getattribute__") && owner != nil:
		return l.call.name() + " looks the name up at run time"
	case owner == nil:
		return ""
	case strings.TrimPrefix(l.content, "-") != l.word():
		return ""
	case l.namesOwnMember():
		return "the class does not declare it, so it may be a member of a subclass"
	}
	return r.memberLiteralLink(l, owner)
}

func (r *resolver) importPathLink(l literal, symbol lang.Symbol) string {
	_, start, _ := l.whole.literal()
	names := strings.Split(strings.ReplaceAll(l.Text[start.offset:l.end()], ":", "."), ".")
	switch {
	case strings.Join(names, ".") == strings.ReplaceAll(symbol.ID, "#", "."):
		return "the string is its qualified name, by which it may be imported"
	case l.isPatchTarget() && len(names) > 1 && !r.modules().inLibraries(names[0]):
		if stem, _ := r.modules().find(l.path, strings.Join(names, ".")); stem == "" || !isModule(stem) {
			return "the target of " + l.call.name() + " could not be resolved"
		}
	}
	return ""
}

func (r *resolver) memberLiteralLink(l literal, owner *scope) string {
	mapping, isKey := l.mapping()
	switch {
	case isKey && (mapping.lastWord() == "__dict__" || strings.HasPrefix(mapping.code(), "vars(")):
		return "it is a key of an object's attributes"
	case isKey && r.isTypedDict(owner):
		if r.probedClassesOf(mapping) == nil {
			written := text.Cut(l.Text[mapping.start:mapping.end], 40)
			return "the type of " + written + " is not known, and may be " + owner.name
		}
	case l.isDisplayKey() && r.isTypedDict(owner):
		return "the dictionary has no declared type, and may be used as a " + owner.name
	case l.isIn("itemgetter") && r.isTypedDict(owner):
		return "itemgetter looks the key up at run time"
	case l.isDisplayKey() && l.inCall && includes(r.classesNamed(l.call.callee), owner):
		return "the key may be passed to " + owner.name + " as a keyword"
	case l.isIn(fieldTakers...) && r.isModel(owner):
		return l.call.name() + " takes the names of a model's fields"
	case l.scope().isClass && slices.Contains(fieldLists, l.listName()) && r.isModel(owner):
		return l.listName() + " lists the names of a model's members"
	}
	return ""
}
