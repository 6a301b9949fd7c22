package dist

import (
	"encoding/csv"
	"math"
	"os"
	"strconv"
	"testing"
)

// A difference of logarithms is a relative error.
func TestTailsMatchMpmath(t *testing.T) {
	file, err := os.Open("testdata/tails.csv")
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = file.Close() }()
	rows, err := csv.NewReader(file).ReadAll()
	if err != nil || len(rows) < 100 {
		t.Fatal(len(rows), err)
	}
	worst := 0.0
	for _, row := range rows[1:] {
		d := must(Parse(row[0]))
		x := must(strconv.ParseFloat(row[1], 64))
		for i, got := range []float64{d.LogPDF(x), d.LogCDF(x), d.LogSurvival(x)} {
			want := must(strconv.ParseFloat(row[2+i], 64))
			worst = max(worst, math.Abs(got-want))
			if !(math.Abs(got-want) < 1e-9) {
				t.Errorf("%s: %s(%v) = %v, want %v", row[0], rows[0][2+i], x, got, want)
			}
		}
	}
	t.Logf("largest relative error: %.2g", worst)
}

func TestNormalTailInvertsAtAnySignificance(t *testing.T) {
	unit := Normal{0, 1}
	// Laplace's expansion: -z^2/2 - ln(z sqrt(2 pi)) - 1/z^2.
	near(t, "ln p at 1000 sigma", unit.LogSurvival(1000), -500000-math.Log(1000*math.Sqrt(2*math.Pi))-1e-6, 1e-15)
	for _, z := range []float64{-30, -8, -0.1, 0.5, 8, 29.9, 30.1, 34, 35, 40, 1000, 1e8, 1e100} {
		near(t, "z", unit.InverseLogSurvival(unit.LogSurvival(z)), z, 1e-13)
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// near checks a value to a tolerance that is relative above 1 and absolute below.
func near(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	if got != want && !(math.Abs(got-want) <= tolerance*max(1, math.Abs(want))) {
		t.Errorf("%s = %v, want %v", what, got, want)
	}
}
