package toys

import (
	"math"
	"testing"

	"github.com/wilks-hep/wilks/internal/likelihood"
	"github.com/wilks-hep/wilks/internal/profile"
	"github.com/wilks-hep/wilks/internal/synthetic"
)

// A million events are Gaussian, so Z = s/sqrt(b + db^2). The guide here knows nothing of db, and adapting must find it.
func TestAdaptingMendsAPoorStandIn(t *testing.T) {
	const z = 3
	l, err := new(likelihood.Compiler).Compile(synthetic.Counting{Bins: 1, Signal: z * math.Sqrt(2e6), Background: 1e6, BackgroundNorm: 1e-3}.Model(1))
	check(t, err)
	fit := profile.NewFitter(t.Context(), l).NewFit(l.Observed)
	check(t, fit.Search(nil))
	null, err := fit.At(0)
	check(t, err)
	guide := []float64{0, 0}
	poor, err := New(Plan{Observed: fit, Smooth: true, Design: Design{
		Statistic: TwoSided, Tested: [][]float64{null.X}, Alternative: fit.Best.X, Base: fit.Best.X, Guides: [][]float64{guide},
		Sources: []Source{{null.X, guide, -1}, {null.X, guide, -0.5}, {null.X, guide, 0}},
	}}, Runner{})
	check(t, err)
	adapted, err := poor.Adapt(t.Context())
	check(t, err)
	var found [2]Estimate
	for i, e := range []*Ensemble{poor, adapted} {
		check(t, e.Grow(t.Context(), 900))
		found[i] = e.At(0).Rank().Figures(nil, true).P
	}
	if want := math.Log(math.Erfc(z/math.Sqrt2) / 2); math.Abs(found[1].Log-want) > 0.05 || found[1].Error > found[0].Error/5 {
		t.Errorf("ln p is %v before adapting and %v after, want %v", found[0], found[1], want)
	}
}
