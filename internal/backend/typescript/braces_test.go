package typescript

import (
	"strings"
	"testing"

	"sextant/internal/syntax"
)

var keyCases = map[string]braceKind{
	"const a = { name: 1 }":                  objectLiteral,
	"f(1, { other, name })":                  objectLiteral,
	"return { a: { 'b': 1, name() {} } }":    objectLiteral,
	"const a = b ? c : { name: 1 }":          objectLiteral,
	"const a = <A style={{ name: 1 }} />":    objectLiteral,
	"const { a: { name } } = b":              objectPattern,
	"function f({ name = 1 }, b) {}":         objectPattern,
	"const f = ({ name }: Props): T => 1":    objectPattern,
	"const a = <A title={name} />":           otherBraces,
	"type A = { name: string }":              otherBraces,
	"function f(a: { name: string }) {}":     otherBraces,
	"interface A { b?: { name: string } }":   otherBraces,
	"const f = () => { name(), other }":      otherBraces,
	"let a: Map<K, { name: string; b: T }>":  otherBraces,
	"exports.f = module.exports = { name };": objectLiteral,
}

func TestAKeyKnowsItsBraces(t *testing.T) {
	for source, want := range keyCases {
		if got, _ := keyAt(syntax.TypeScript.Mask(source), strings.Index(source, "name")); got.kind != want {
			t.Errorf("%s: kind %d, want %d", source, got.kind, want)
		}
	}
}

func TestUnfinishedCodeCausesNoPanic(*testing.T) {
	sources := []string{
		"export default async <T>(a): T => a",
		"var a = require('m').f; module.exports = require('m')",
		"A.prototype.m = function* m() { if (a) { this.n() } }",
	}
	for source := range keyCases {
		sources = append(sources, source)
	}
	for _, source := range sources {
		for cut := range len(source) {
			for _, part := range []string{source[:cut], source[cut:]} {
				code := syntax.TypeScript.Mask(part)
				for _, a := range declaringAssignments(code) {
					a.standsAlone(code)
				}
				for offset := range len(code) + 1 {
					anonymousExportAt(code, offset, len(code))
					exportedVariable(code, offset)
					isDefaultExport(code, offset)
					ownerOfThis(code, offset)
					reexportAt(code, offset)
					requiredAs(code, offset)
				}
			}
		}
	}
}
