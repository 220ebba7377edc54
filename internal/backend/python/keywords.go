package python

import (
	"slices"
	"strings"

	"sextant/internal/lsp"
)

// The functions here bind the keywords that name a field, although they end in **kwargs.

var (
	djangoManagers  = strings.Fields("objects _default_manager _base_manager")
	djangoRelations = strings.Fields("ForeignKey OneToOneField")
	djangoShortcuts = strings.Fields("get_object_or_404 get_list_or_404 aget_object_or_404 aget_list_or_404")
	// djangoFetchers return one instance of the model.
	djangoFetchers = strings.Fields(`get aget create acreate first afirst last alast latest earliest
		get_object_or_404 aget_object_or_404`)
	// fieldQueries take fields as keywords.
	fieldQueries = append(strings.Fields(`filter exclude get aget create acreate update aupdate get_or_create
		aget_or_create update_or_create aupdate_or_create filter_by`), djangoShortcuts...)
	// queryRefiners return a query of the same model.
	queryRefiners = strings.Fields(`all filter exclude order_by distinct reverse using annotate alias only defer
		select_related prefetch_related select_for_update filter_by where limit offset options group_by returning`)
	sqlStatements = strings.Fields("select insert update delete")
	// keywordCarriers are the classes that keep their keywords for something else.
	keywordCarriers = strings.Fields("dict partial Q When")
	// copiers return their first argument with some fields changed.
	copiers = strings.Fields("dataclasses.replace copy.replace attr.evolve attrs.evolve msgspec.structs.replace")
)

// bindKeyword returns the parameter or the field that a keyword of a call names, if that is certain.
func (r *resolver) bindKeyword(c call, keyword string) lsp.Locations {
	if parameter, ok := r.parameterOfCall(c, keyword); ok {
		return lsp.Locations{parameter.location()}
	}
	return r.locationsOf(r.members(r.keywordClasses(c, keyword), keyword)...)
}

// calledFunction returns the function or the constructor that takes a call's arguments as they are, or nil.
func (r *resolver) calledFunction(c call) *scope {
	function := r.functionNamed(c.callee)
	if constructors := r.members(r.classesNamed(c.callee), "__init__"); len(constructors) == 1 {
		function = constructors[0].defines()
	}
	if function == nil || function.decorators != nil && !function.keepsResult() {
		return nil
	}
	return function
}

// parameterOfCall binds a keyword that the engine does not: in a partial, or where it has no type for the callee.
func (r *resolver) parameterOfCall(c call, keyword string) (site, bool) {
	if c.callee.source.qualified(c.callee.code()) == "functools.partial" {
		c.callee = c.argument(0, "")
	}
	function := r.calledFunction(c)
	if function == nil {
		return site{}, false
	}
	at := slices.IndexFunc(function.arguments, func(a argument) bool { return leadingWord.FindString(a.code()) == keyword })
	if !takesKeyword(function, at) {
		return site{}, false
	}
	return site{function.source, function.arguments[at].start}, true
}

// keywordClasses returns the classes whose fields are the keywords of a call.
func (r *resolver) keywordClasses(c call, keyword string) []*scope {
	receiver, isMethod := c.receiver()
	switch {
	case slices.Contains(copiers, c.callee.source.qualified(c.callee.code())):
		return r.probedClassesOf(c.argument(0, ""))
	case isMethod && (c.name() == "_replace" || c.name() == "__replace__"):
		return r.probedClassesOf(receiver)
	case isMethod && c.name() == "model_construct":
		return r.classesNamed(receiver)
	case isMethod && c.name() == "values" && !strings.Contains(receiver.code(), ".objects"): // Django's keywords are new names.
		return r.modelOfQuery(receiver)
	case slices.Contains(fieldQueries, c.name()):
		if keyword == "defaults" || keyword == "create_defaults" {
			return nil
		}
		return r.queriedModel(c)
	}
	return r.modelsNamed(c.callee)
}

// modelsNamed is classesNamed for models.
func (r *resolver) modelsNamed(e expression) []*scope {
	var models []*scope
	for _, class := range r.classesNamed(e) {
		if r.isModel(class) {
			models = append(models, class)
		}
	}
	return models
}

// queriedModel returns the model that a call of a manager, a query or a shortcut is about.
func (r *resolver) queriedModel(c call) []*scope {
	if slices.Contains(djangoShortcuts, c.name()) {
		if models := r.classesNamed(c.argument(0, "klass")); models != nil {
			return models
		}
		return r.modelOfQuery(c.argument(0, "klass"))
	}
	if receiver, ok := c.receiver(); ok {
		return r.modelOfQuery(receiver)
	}
	return nil
}

// modelOfQuery follows a chain of calls back to Book.objects, Item.query, select(Item) or session.query(Item).
func (r *resolver) modelOfQuery(query expression) []*scope {
	var model expression
	if c, isCall := query.call(); isCall {
		statement := query.source.qualified(c.callee.code())
		isStatement := strings.HasPrefix(statement, "sql") && slices.Contains(sqlStatements, lastName(statement))
		switch {
		case slices.Contains(queryRefiners, c.name()):
			return r.queriedModel(c)
		case len(c.arguments) != 1 || !isStatement && c.name() != "query":
			return nil
		}
		model = c.arguments[0].value
	} else {
		name, _ := query.last()
		receiver, isAttribute := name.receiver()
		if !isAttribute || query.lastWord() != "query" && !slices.Contains(djangoManagers, query.lastWord()) {
			return nil
		}
		model = receiver
	}
	return r.modelsNamed(model)
}

// relatedModel returns the model to which a ForeignKey leads.
func (r *resolver) relatedModel(relation call) []*scope {
	target := relation.argument(0, "to")
	name, at, isString := target.literal()
	switch {
	case !isString:
		return r.classesNamed(target)
	case name == "self" && at.scope().isClass:
		return []*scope{at.scope()}
	default:
		return r.classesAt(r.global(at.source, name))
	}
}

// keywordLink says why a keyword that is bound to nothing may name a field of a class.
func (r *resolver) keywordLink(c call, keyword string, owner *scope) string {
	classes := r.keywordClasses(c, keyword)
	if classes == nil {
		classes = r.classesNamed(c.callee)
	}
	mayPassOn := func(class *scope) bool {
		isCarrier := slices.Contains(keywordCarriers, class.name) || strings.HasSuffix(class.name, "Factory")
		return isCarrier || r.areRelated(class, owner)
	}
	if classes != nil && !slices.ContainsFunc(classes, mayPassOn) {
		return ""
	}
	if receiver, ok := c.receiver(); ok && c.name() == "format" && receiver.isEmpty() {
		return "" // The receiver is a string.
	}
	if strings.HasPrefix(c.callee.head(), "django.urls.") {
		return "" // Its functions are partials, whose parameters the engine does not see.
	}
	return "the keyword is no declared parameter, so it may reach " + owner.name + " through **kwargs"
}
