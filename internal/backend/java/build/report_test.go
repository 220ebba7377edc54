package build

import (
	"reflect"
	"testing"
)

func TestEveryFieldOfAReportSurvivesBeingSaved(t *testing.T) {
	var visit func(reflect.Type)
	visit = func(typ reflect.Type) {
		switch typ.Kind() {
		case reflect.Pointer, reflect.Slice, reflect.Map:
			visit(typ.Elem())
		case reflect.Struct:
			for field := range typ.Fields() {
				if !field.IsExported() {
					t.Errorf("JSON leaves out %s.%s", typ.Name(), field.Name)
				}
				visit(field.Type)
			}
		default:
		}
	}
	visit(reflect.TypeFor[Report]())
}
