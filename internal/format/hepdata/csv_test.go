package hepdata

import (
	"slices"
	"strings"
	"testing"
)

func TestDescriptionOfSeveralLines(t *testing.T) {
	const rows = "m,m LOW,m HIGH,Events\n25,0,50,7.5\n75,50,100,3\n"
	for _, description := range []string{
		"Yields.\nThe last bin includes overflow.\n",
		"Yields in\n\n1, 2; or 3 \"tight bins:\n# of jets,4\n5;6\n7;8\n9;10\n11;12\n13;14",
	} {
		for _, table := range []string{rows, strings.NewReplacer(",", ";", ".", ",").Replace(rows)} {
			entries, err := ParseCSV("#: name: T\n#: description: " + description + "\n#: data_file: t.yaml\n" + table)
			if err != nil || len(entries) != 1 {
				t.Fatalf("%q gave %v, %v", description, entries, err)
			}
			got, err := entries[0].Read()
			if err != nil || !slices.Equal(got.Sums, []float64{7.5, 3}) || !slices.Equal(got.Edges, []float64{0, 50, 100}) {
				t.Errorf("%q gave %v, %v", description, got, err)
			}
		}
	}
}
