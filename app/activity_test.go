package app

import (
	"encoding/csv"
	"strings"
	"testing"
)

func TestNoExportedCellBecomesAFormula(t *testing.T) {
	for given, want := range map[string]string{
		"=1+1": "'=1+1", "+a": "'+a", "-2": "'-2", "@SUM(A1)": "'@SUM(A1)", "\t =x": "\t '=x",
		"＝1": "'＝1", "a;=1": "a;'=1", "a\n\"=1": "a\n\"'=1",
		"a=b, \"é\"\n{}": "a=b, \"é\"\n{}",
	} {
		var out strings.Builder
		if err := (Activity{{Client: given, Tool: given, Arguments: given, Result: given}}).WriteCSV(&out); err != nil {
			t.Fatal(err)
		}
		rows, err := csv.NewReader(strings.NewReader(out.String())).ReadAll()
		if err != nil || len(rows) != 2 || rows[1][1] != want || rows[1][2] != want || rows[1][5] != want || rows[1][6] != want {
			t.Errorf("%q gave %q, %v", given, rows, err)
		}
	}
}
