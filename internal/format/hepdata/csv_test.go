package hepdata

import (
	"fmt"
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

func TestDetectedBelowALineOfASpreadsheet(t *testing.T) {
	const text = "sep=,\n#: name: T\nm,N,stat +,stat -\n25,7,2,-2\n"
	entries, err := ParseCSV(text)
	if !DetectCSV(text) || err != nil {
		t.Fatal(DetectCSV(text), err)
	}
	if got, err := entries[0].Read(); err != nil || !slices.Equal(got.Variances, []float64{4}) {
		t.Error(got, err)
	}
}

func TestEditedInASpreadsheet(t *testing.T) {
	for _, text := range []string{
		"m,m LOW,m HIGH,N,stat +,stat -,lumi +,lumi -,Remarks\n25,0,50,\"1,200.5\",2,−2,3,-1,ok\n75,50,100,3,1,-1,4,-2\n",
		"lumi -,lumi +,stat -,stat +,N,m HIGH,m LOW,m\n-1,3,-2,2,1200.5,50,0,25\n-2,4,-1,1,3,100,50,75\n",
		"Yields\nm [GeV] LOW,m [GeV] HIGH,N,stat +,stat -,lumi +,lumi -\nGeV,GeV,-\n0,50,1200.5,2,-2,3,-1\n50,100,3,1,-1,4,-2\n",
	} {
		entries, err := ParseCSV("#: name: T\n" + text)
		if err != nil {
			t.Fatal(err)
		}
		got, err := entries[0].Read()
		if err != nil {
			t.Fatal(err)
		}
		const want = "[0 50 100] [1200.5 3] [4 1] [{lumi [3 4] [-1 -2]}]"
		if got := fmt.Sprint(got.Edges, got.Sums, got.Variances, got.Systematics); got != want {
			t.Errorf("%q gave %s", text, got)
		}
	}
	for text, want := range map[string]string{
		"m,m LOW,m HIGH\n25,0,50\n":      "no column of values",
		"stat -,stat +,N,m\n-1,1,5,25\n": "HEPData's order",
	} {
		if _, err := ParseCSV("#: name: T\n" + text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gave %v", text, err)
		}
	}
}

func TestEdgesWithCommasAreReadAsValuesAre(t *testing.T) {
	const head = "#: name: T\nm [GeV],m [GeV] LOW,m [GeV] HIGH,Events\n"
	entries, err := ParseCSV(head + "250,200,500,1.4\n750,500,\"1,000\",0.25\n")
	if err != nil {
		t.Fatal(err)
	}
	s, err := entries[0].Read()
	if err != nil || !slices.Equal(s.Edges, []float64{200, 500, 1000}) {
		t.Errorf("got %+v, %v", s, err)
	}
	if _, err := ParseCSV(head + "250,200,500\n750,500,\"1,000\",\"0,25\"\n1500\n"); err == nil {
		t.Error("rows that are cut short were read")
	}
}

func TestVariablesOfAnEditedFile(t *testing.T) {
	const second = "\nm,Data\n25,8\n75,2\n"
	for text, want := range map[string]string{
		"Yields,,\n,,\nm,Background\n25,7.5\n75,3\n" + second:                            "Background [7.5 3] Data [8 2] ",
		"Mass,Background\n25,7.5\n75,3\n" + second:                                       "Background [7.5 3] Data [8 2] ",
		"#: .,Top\nM,EVENTS\n25,7.5\n\n#: .,Data\nm,Events\n25,8\n":                      "Top [7.5] Data [8] ",
		"#: .,Top\nm,,stat +,stat -\n25,7.5,1,-1\n":                                      " [7.5] ",
		"Region,Background\nSR1,7.5\nSR2,3\nTotal,10.5\n":                                `the row "Total" is the sum`,
		"m\u00a0LOW,m\u00a0HIGH,Background,stat\u00a0+,stat\u00a0-\n0,50,7.5,1.5,-1.5\n": "Background [7.5] ",
	} {
		entries, err := ParseCSV("#: name: T\n" + text)
		got := ""
		for _, e := range entries {
			if s, err := e.Read(); err != nil {
				got += err.Error()
			} else {
				got += fmt.Sprint(e.Name, " ", s.Sums, " ")
			}
		}
		if err != nil || !strings.HasPrefix(got, want) {
			t.Errorf("%q gave %q, %v", text, got, err)
		}
	}
}
