package round

import (
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
)

func TestExamples(t *testing.T) {
	nan, inf := math.NaN(), math.Inf(1)
	for _, c := range [][2]string{
		{Number(0.11414), "0.1141"}, {Number(9999.6), "10000"}, {Number(1234567.8), "1234568"}, {Number(12345678), "1.235e+07"},
		{Number(nan), "-"}, {Number(math.Copysign(0, -1)), "0"}, {Percent(0.6827), "68.27%"}, {Coordinate(0.1 + 0.2), "0.3"},
		{Decimals(-0.004, 2), "0.00"}, {Resolved(1000000.123, 0.5), "1000000.12"}, {Resolved(1.23456, nan), "1.235"},
		{FromLog(-1000*math.Ln10, 4), "10^-1000"}, {FromLog(-inf, 4), "0"},
		{WithError(0.37304, 0.11414), "0.37 ± 0.11"}, {WithError(-6e-38, 0.996), "0.0 ± 1.0"}, {WithError(1.23456, 0), "1.235"},
		{WithError(1.23456, nan), "1.235"}, {WithError(nan, 1), "-"}, {WithError(1, 1e-17), "1"},
		{WithError(3.2e-7, 4.1e-8), "(3.20 ± 0.41)e-07"}, {WithError(10000000.2, 0.0032), "10000000.2000 ± 0.0032"},
		{Measure(2, 0.25, 0.5).String(), "2.00 +0.50 -0.25"}, {Measure(2, nan, 0.5).TeX(), "2.00^{+0.50}_{-?}"},
		{Measure(2e-9, 1e-9, inf).TeX(), `(2.0^{+\infty}_{-1.0}) \times 10^{-9}`},
	} {
		if c[0] != c[1] {
			t.Errorf("got %s, want %s", c[0], c[1])
		}
	}
}

// At any scale, rounding moves a value and its error by at most a twentieth of the error.
func TestRoundingKeepsAMeasurement(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 5000 {
		sigma := math.Pow(10, 600*r.Float64()-300)
		value := sigma * r.NormFloat64() * math.Pow(10, 8*r.Float64()-2)
		shown := WithError(value, sigma)
		pair, exponent, _ := strings.Cut(strings.TrimPrefix(shown, "("), ")")
		first, second, _ := strings.Cut(pair, " ± ")
		gotValue, _ := strconv.ParseFloat(first+exponent, 64)
		gotSigma, _ := strconv.ParseFloat(second+exponent, 64)
		if !(max(math.Abs(gotValue-value), math.Abs(gotSigma-sigma)) <= 0.051*sigma) {
			t.Fatalf("%g ± %g is shown as %s", value, sigma, shown)
		}
	}
}

func TestSignificanceNeverReachesAThresholdByRounding(t *testing.T) {
	for z, want := range map[float64]string{2.998: "2.99", 3: "3.00", 4.9999: "4.99", 0.004: "0.00", 12.347: "12.35"} {
		if got := Significance(z); got != want {
			t.Errorf("%v is shown as %s, want %s", z, got, want)
		}
	}
}
