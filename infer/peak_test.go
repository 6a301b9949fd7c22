package infer

import (
	"math"
	"testing"

	"github.com/wilks-hep/wilks/dist"
	"github.com/wilks-hep/wilks/hist"
	"github.com/wilks-hep/wilks/mc"
	"github.com/wilks-hep/wilks/sample"
)

func searchPeak(t *testing.T, values []float64, degree int, logarithmic bool, options Options) *PeakResult {
	t.Helper()
	events, err := sample.New(values, sample.Weights{})
	if err != nil {
		t.Fatal(err)
	}
	m := PeakModel{hist.Range{Low: 100, High: 160}, dist.Normal{Mean: 125, Sigma: 2}, degree, logarithmic}
	r, err := Peak(t.Context(), events, m, options)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

// The references are from the same likelihood written out in NumPy, profiled by Nelder and Mead's method.
func TestPeakMatchesSciPy(t *testing.T) {
	var values []float64
	for i := range 600 {
		values = append(values, 100-30*math.Log(1+(float64(i)+0.5)/600*math.Expm1(-2)))
	}
	for i := range 30 {
		values = append(values, dist.Quantile(dist.Normal{Mean: 125, Sigma: 2}, (float64(i)+0.5)/30))
	}
	for degree, want := range map[int][4]float64{
		1: {30.045385, 3.0710436, 48.789643, 19.557502},
		2: {30.075771, 2.7782806, 50.049762, 21.722276},
	} {
		r := searchPeak(t, values, degree, degree == 2, Options{Method: Asymptotic})
		for i, got := range []float64{r.Parameters[0].Value, r.Z, r.Limit, r.ExpectedLimit[2]} {
			if !(math.Abs(got/want[i]-1) < 1e-4) {
				t.Errorf("degree %d: result %d is %v, want %v", degree, i, got, want[i])
			}
		}
	}
}

func TestPeakWithoutEventsExcludesThree(t *testing.T) {
	r := searchPeak(t, []float64{5}, 1, false, Options{})
	if r.Method != Toys || r.Z != 0 || !(math.Abs(r.Limit+math.Log(0.05)) < 0.1) {
		t.Errorf("%v: Z = %v, limit = %v", r.Method, r.Z, r.Limit)
	}
}

func TestPeakGoodnessHasItsNominalSize(t *testing.T) {
	const trials = 100
	background, _ := dist.Truncate(dist.Exponential(0.02), 100, 160)
	source, _ := dist.Mix([]dist.Distribution{background, dist.Normal{Mean: 125, Sigma: 2}}, []float64{4, 1})
	excess, variance := 0.0, 0.0
	for seed := range uint64(trials) {
		values, _ := mc.Draw(t.Context(), source, 120, mc.Stream(seed))
		g := searchPeak(t, values, 2, false, Options{Method: Asymptotic}).Goodness
		excess, variance = excess+g.ChiSquare-float64(g.DOF), variance+2*float64(g.DOF)
	}
	if !(math.Abs(excess) < 3*math.Sqrt(variance)) {
		t.Errorf("chi2 exceeds its degrees of freedom by %v on average", excess/trials)
	}
	values, _ := mc.Draw(t.Context(), source, 3000, mc.Stream(1))
	if g := searchPeak(t, values, 0, false, Options{Method: Asymptotic}).Goodness; !(g.P < 1e-6) {
		t.Errorf("a flat background passes: %+v", g)
	}
}
