package typescript

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"sextant/internal/backend/generic"
	"sextant/internal/text"
)

var (
	// wholeImport matches what loads all exports of a module. Its groups are the form and the specifier.
	wholeImport = regexp.MustCompile(`(\b(?:import|export)\s*\*\s*(?:as\s+[^\s"']+\s+)?from|\b(?:import|require)\s*\()\s*["']([^"'\n]+)["']`)
	// namedMember matches what follows a module's object if one export is taken from it.
	namedMember = regexp.MustCompile(`^\s*(?:[?!]?\.|\[\s*"+\s*\])`)
	// destructures matches the code before an object from which a pattern takes members by name, with no rest.
	destructures = regexp.MustCompile(`\{[^{}.\[]*\}\s*=\s*(?:await\s+)?$`)
	// beforeStatement matches the code before a module that is only loaded.
	beforeStatement = regexp.MustCompile(`(?:^|[;{}\n])[ \t]*(?:await\s+)?$`)
	// parenthesized matches the start of (await import("m")), unless that is an argument.
	parenthesized = regexp.MustCompile(`(?:^|[^\w$)\]>])\(await\s+$`)
	reexports     = regexp.MustCompile(`\bmodule\.exports\s*=\s*$`)
	// namesObject matches the code before a module's object that is given a name.
	namesObject = regexp.MustCompile(`(?:^|[;{}\n])\s*(?:const|let|var|import)\s+([\pL\pN_$]+)\s*=\s*(?:await\s+)?$`)
)

// userOfAllExports returns a file that uses the object of a module as a value, as in Object.values(m), or "".
func (e *engine) userOfAllExports(module string, hops int) string {
	importers := e.Sources()
	if words := text.Words(stemOf(module)); len(words) > 0 {
		isIndex := strings.HasPrefix(filepath.Base(module), "index.") // It may be imported as "..".
		below := slices.DeleteFunc(slices.Clone(importers), func(path string) bool {
			return !isIndex || !text.Within(filepath.Dir(module), path)
		})
		importers = slices.Concat(below, e.SourcesContaining(words[0]))
	}
	for _, importer := range importers {
		code, err := e.ReadMasked(importer)
		if err != nil {
			continue // The search for references reports it.
		}
		for _, m := range wholeImport.FindAllStringSubmatchIndex(code.Text, -1) {
			form := code.Text[m[2]:m[3]]
			if code.Masked[m[0]] != code.Text[m[0]] || !mayName(importer, code.Text[m[4]:m[5]], module) {
				continue
			}
			isBarrel := strings.HasPrefix(form, "export") && !slices.Contains(text.Words(form), "as") ||
				reexports.MatchString(code.Masked[:m[0]])
			if !isBarrel && escapes(code, form, m[0]) {
				return importer
			}
			if isBarrel && hops < maxHops {
				if user := e.userOfAllExports(importer, hops+1); user != "" {
					return user
				}
			}
		}
	}
	return ""
}

// escapes reports whether the module's object that a form at an offset loads is used other than to name its exports.
func escapes(code generic.MaskedDocument, form string, offset int) bool {
	if strings.HasPrefix(form, "export") {
		return true
	}
	if !strings.HasSuffix(form, "(") {
		name := skipSpace(code.Masked, offset+strings.Index(form, "as")+len("as"))
		return isUsedAsValue(code.Masked, name)
	}
	before := code.Masked[:offset]
	after := code.Masked[pastBracket(code.Masked, offset+len(form)-1):]
	if parenthesized.MatchString(before) {
		after = strings.TrimPrefix(after, ")")
	}
	if member := namedMember.FindString(after); member != "" {
		return slices.Contains([]string{"then", "catch", "finally"}, nameAt(after, len(member)))
	}
	if m := namesObject.FindStringSubmatchIndex(before); m != nil {
		return isUsedAsValue(code.Masked, m[2])
	}
	isDiscarded := beforeStatement.MatchString(before) && !endsWithAny(codeBefore(before, len(before)), "(,[:>=?")
	return !isDiscarded && !destructures.MatchString(before)
}

// isUsedAsValue reports whether the name that is declared at an offset occurs without a member after it.
func isUsedAsValue(masked string, declared int) bool {
	name := nameAt(masked, declared)
	return slices.ContainsFunc(text.WordOffsets(masked, name), func(offset int) bool {
		before := codeBefore(masked, offset)
		isMember := strings.HasSuffix(before, ".") && !strings.HasSuffix(before, "...")
		return offset != declared && !isMember && !namedMember.MatchString(masked[offset+len(name):]) &&
			!destructures.MatchString(before)
	})
}
