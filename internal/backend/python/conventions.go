package python

import (
	"context"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"sextant/internal/lang"
)

// optionClasses are the inner classes from which Django, pydantic and similar libraries read a class's options.
var optionClasses = []string{"Meta", "Config", "Media"}

// loadedClasses gives the class that Django loads from each module in a folder.
var loadedClasses = map[string]string{"migrations": "Migration", "commands": "Command"}

var autouse = regexp.MustCompile(`\bautouse\s*=\s*True\b`)

// conventionGaps returns a gap if a framework uses a declaration though no code names it.
func (e *engine) conventionGaps(symbol lang.Symbol) []lang.Gap {
	reason := ""
	switch {
	case symbol.Kind == lang.Class && symbol.Depth > 0 && slices.Contains(optionClasses, symbol.Name):
		reason = "frameworks read an inner class named " + symbol.Name + " by that name"
	case symbol.Depth > 1 && slices.ContainsFunc(optionClasses, func(class string) bool { return strings.Contains(symbol.ID, "."+class+"#") }):
		reason = "frameworks read the option " + symbol.Name + " by its name"
	case symbol.Depth == 0 && loadedClasses[filepath.Base(filepath.Dir(symbol.Path))] == symbol.Name:
		reason = "Django loads the class " + symbol.Name + " by its name"
	case symbol.Depth == 0 && symbol.ID != "" && symbol.Kind.HoldsValue() && isSetting(symbol):
		reason = "a framework may read the setting " + symbol.Name + " by its name"
	case symbol.Test && symbol.ID != "" && (symbol.Name == "pytestmark" || strings.HasPrefix(symbol.Name, "pytest_")):
		reason = "pytest finds " + symbol.Name + " by its name"
	case symbol.Test && symbol.Kind.IsCallable():
		code, err := e.ReadMasked(symbol.Path)
		if err != nil {
			return nil // The search has a gap for the file.
		}
		name := code.ByteOffset(symbol.At)
		if autouse.MatchString(code.Masked[min(code.ByteOffset(symbol.Extent.Start), name):name]) {
			reason = "pytest applies " + symbol.Name + " to tests that do not name it"
		}
	}
	if reason == "" {
		return nil
	}
	return []lang.Gap{{Path: symbol.Path, Reason: reason, Implicit: true}}
}

var (
	// settingsModule matches the modules whose upper-case variables Django and Flask read.
	settingsModule = regexp.MustCompile(`(?:^|[/_])settings(?:/[^/]+|_\w+)?\.py$`)
	// configurationFiles have only variables that a tool reads.
	configurationFiles = strings.Fields("conf.py gunicorn.conf.py celeryconfig.py")
	// entryVariables gives the variables that Django and servers read from a module.
	entryVariables = map[string]*regexp.Regexp{
		"urls.py": regexp.MustCompile(`^(?:urlpatterns|app_name|handler\d+)$`),
		"wsgi.py": regexp.MustCompile(`^application$`),
		"asgi.py": regexp.MustCompile(`^application$`),
	}
)

// isSetting reports whether a module's variable is one that a framework or a tool reads from it.
func isSetting(variable lang.Symbol) bool {
	file := filepath.Base(variable.Path)
	if names := entryVariables[file]; names != nil {
		return names.MatchString(variable.Name)
	}
	isUpperCase := variable.Name == strings.ToUpper(variable.Name)
	return slices.Contains(configurationFiles, file) || isUpperCase && settingsModule.MatchString(filepath.ToSlash(variable.Path))
}

// plainDecorators change a definition, and keep no hold of it.
var plainDecorators = strings.Fields(`staticmethod classmethod property getter setter deleter cached_property abstractmethod
	overload override final runtime_checkable deprecated dataclass define frozen total_ordering unique wraps cache lru_cache
	singledispatch contextmanager asynccontextmanager fixture`)

// DeletionEffect implements lang.DeletionReviewer.
func (e *engine) DeletionEffect(ctx context.Context, symbol lang.Symbol) (string, error) {
	declared, ok := e.newResolver(ctx).siteOfSymbol(symbol)
	isTest := symbol.Test && strings.HasPrefix(strings.ToLower(symbol.Name), "test")
	if !ok || declared.defines() == nil || isTest {
		return "", nil
	}
	for _, decorator := range declared.defines().decorators {
		if !slices.Contains(plainDecorators, lastName(decorator.head())) {
			return "@" + dottedName.FindString(decorator.code()) + " may register " + symbol.Name + ", which then runs without being named", nil
		}
	}
	return "", nil
}
