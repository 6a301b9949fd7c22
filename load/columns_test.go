package load

import (
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
)

func columnsFile(t *testing.T, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "a:b.csv")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestColumnsAsPeopleSaveThem(t *testing.T) {
	path := columnsFile(t, "\ufeffRun 7\r\n\r\nTag;Mass [GeV];W\r\na;1,5;2\r\nb;;3\r\na;n/a;4\r\n;2,25;5\r\nTotal;3,75;14\r\n")
	for _, specs := range [][]string{{path + ":mass,w"}, {path + ":2", ":W"}, {path + ":mass", path + ":w"}} {
		rows, err := Columns(specs...)
		if err != nil {
			t.Fatal(err)
		}
		if !reflect.DeepEqual(rows.Columns, [][]float64{{1.5, 2.25}, {2, 5}}) || rows.Empty != 1 || rows.Text != 1 || len(rows.Notes) != 3 {
			t.Errorf("%q: %+v", specs, rows)
		}
	}
	if _, err := Columns(path + ":tag"); !errors.Is(err, ErrNoNumbers) {
		t.Errorf("a column of text: %v", err)
	}
	if _, err := Columns(path+":mass", "1,2"); err == nil || !strings.Contains(err.Error(), "cannot be matched") {
		t.Errorf("a list beside a column with gaps: %v", err)
	}
}

func TestColumnsLongerThanAChunk(t *testing.T) {
	rows, err := Columns(columnsFile(t, "x\n"+strings.Repeat("1\n", 2*chunkRows)+"2\n"))
	if err != nil || len(rows.Columns[0]) != 2*chunkRows+1 || rows.Columns[0][2*chunkRows] != 2 {
		t.Error(err)
	}
}

func TestCategories(t *testing.T) {
	counts, rows, err := Categories(columnsFile(t, "tag,w\nb,1\nc,2\n,9\nb,0.5\n")+":tag", ":w")
	if err != nil || !reflect.DeepEqual(counts, map[string]float64{"b": 1.5, "c": 2}) || rows.Empty != 1 {
		t.Error(counts, rows, err)
	}
}

func TestCategoriesThatLookAlike(t *testing.T) {
	counts, rows, err := Categories(columnsFile(t, "tag,remarks\n\u00e9,x\ne\u0301,y\nK,z\nk,z\n"))
	if err != nil || !reflect.DeepEqual(counts, map[string]float64{"\u00e9": 2, "K": 1, "k": 1}) || !strings.Contains(rows.Notes[0], `"K" and "k"`) {
		t.Error(counts, rows, err)
	}
}
