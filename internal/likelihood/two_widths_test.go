package likelihood

import (
	"math"
	"math/cmplx"
	"math/rand/v2"
	"testing"

	"github.com/wilks-hep/wilks/internal/synthetic"
)

// The law of the log-likelihood ratio, which toys are stratified by, must be that of the draws.
func TestTwoWidthsContrastFollowsDraws(t *testing.T) {
	const draws, frequency = 100_000, 0.7
	m := synthetic.Counting{Bins: 1, Signal: 3, Background: 50, BackgroundNorm: 0.1}.Model(0)
	m.Parameters[1].Constraint.SigmaBelow = 0.4
	o := compile(t, m).NewObjective()
	base, guide, truth := o.Distribution([]float64{0, 0.1}), o.Distribution([]float64{1, -0.5}), o.Distribution([]float64{0.5, 0.4})
	var mean, square, ratio float64
	var wave complex128
	var data Data
	rng := rand.New(rand.NewPCG(1, 2))
	for range draws {
		data = truth.Draw(data, rng)
		l := guide.LogDensity(data) - base.LogDensity(data)
		mean, square, wave = mean+l/draws, square+l*l/draws, wave+cmplx.Rect(1.0/draws, frequency*l)
		ratio += math.Exp(base.LogDensity(data)-truth.LogDensity(data)) / draws
	}
	k := guide.Contrast(base).Cumulants(truth.Contrast(base), 0)
	var characteristic [2]complex128
	k.Characteristic(characteristic[:], frequency, 0, 0)
	if math.Abs(k.Mean-mean) > 0.02 || math.Abs(k.Variance/(square-mean*mean)-1) > 0.03 || cmplx.Abs(characteristic[1]-wave) > 0.01 {
		t.Errorf("the law has %v, %v and %v; the draws %v, %v and %v", k.Mean, k.Variance, characteristic[1], mean, square-mean*mean, wave)
	}
	if math.Abs(ratio-1) > 0.01 {
		t.Errorf("the mean ratio of two densities is %v, not 1", ratio)
	}
}
