package profile

import (
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/wilks-hep/wilks/internal/minimize"
	"github.com/wilks-hep/wilks/internal/stream"
	"github.com/wilks-hep/wilks/internal/synthetic"
	"github.com/wilks-hep/wilks/model"
)

var rounds = flag.Int("rounds", 1, "a factor on the number of models with coefficients")

// lowestOfMany descends from random starts on several scales, with no search of the fitter's own.
func lowestOfMany(f *Fit, size float64, rng *rand.Rand) float64 {
	lowest := math.Inf(1)
	for k := range 30 + 5*len(f.Objective.POIs) {
		x := f.Objective.Nominal()
		for _, poi := range f.Objective.POIs {
			x[poi.Parameter] = rng.NormFloat64() * size * math.Pow(3, float64(k%4-1))
		}
		if summary := f.descend(x, f.roughly()); summary.Status == minimize.Converged {
			lowest = min(lowest, summary.Value)
		}
	}
	return lowest
}

// countMisses fits the data, and then toys from truths some size away: every other one with the first coefficient held.
func countMisses(t *testing.T, m *model.Model, size float64, toys int, rng *rand.Rand) (misses int) {
	const same = 2e-3
	f := fitterOf(t, m)
	if err := f.Search(nil); err != nil {
		t.Fatal(err)
	}
	if lowest := lowestOfMany(f, size, rng); f.Best.Value > lowest+same {
		t.Errorf("the fit to the data ends at %v, above %v", f.Best.Value, lowest)
	}
	f.Options = minimize.Options{Tolerance: 1e-6, Quick: true}
	for toy := range toys {
		truth, n := f.Objective.Nominal(), len(f.Objective.POIs)
		for i := range n {
			truth[i] += 2 * size * float64(toy%3) * rng.NormFloat64() / math.Sqrt(float64(n))
		}
		fit := f.NewFit(f.Objective.Distribution(truth).Draw(nil, rng))
		if toy%2 == 1 && n > 1 {
			fit.Hold(0, truth[0]+size*rng.NormFloat64())
		}
		if err := fit.Minimize(truth); err != nil {
			t.Fatal(err)
		}
		if fit.Best.Value > lowestOfMany(fit, size, rng)+same {
			misses++
		}
	}
	return misses
}

func TestFitsFindTheLowestMinimumInCoefficients(t *testing.T) {
	type family struct{ coefficients, bins, models, toys int }
	check := func(name string, c family, build func(rng *rand.Rand, events float64, variant int) (*model.Model, float64)) {
		misses, fits := 0, *rounds*c.models*c.toys
		for seed := range *rounds * c.models {
			rng := stream.New(uint64(seed), uint64(c.coefficients))
			m, size := build(rng, []float64{10, 3000}[seed%2], seed/2)
			misses += countMisses(t, m, size, c.toys, rng)
		}
		t.Logf("%s, %d: %d of %d fits missed", name, c.coefficients, misses, fits)
		if misses > (fits+99)/100 {
			t.Errorf("%s, %d: more than 1%% missed", name, c.coefficients)
		}
	}
	for _, c := range []family{{1, 6, 60, 6}, {2, 8, 60, 6}, {5, 20, 30, 6}, {20, 100, 6, 2}} {
		check("EFT", c, func(rng *rand.Rand, events float64, variant int) (*model.Model, float64) {
			e := synthetic.EFT{Coefficients: c.coefficients, Bins: c.bins, Systematics: 3, Events: events, Interference: []float64{0, 0.2, 0.8}[variant%3]}
			return e.Model(rng), 3 / math.Pow(events*float64(c.bins), 0.25) // where the quadratic terms begin to show
		})
	}
	for _, c := range []family{{2, 8, 12, 6}, {5, 17, 4, 6}} {
		check("couplings", c, func(rng *rand.Rand, events float64, variant int) (*model.Model, float64) {
			return synthetic.Couplings(rng, c.coefficients, c.bins, events/3, variant%2 == 1), 0.4
		})
	}
}

func TestFollowChangesValleys(t *testing.T) {
	jumps := 0
	for seed := range uint64(12 * *rounds) {
		rng := stream.New(seed)
		f := fitterOf(t, synthetic.EFT{Coefficients: 4, Bins: 16, Systematics: 2, Events: 100, Interference: 0.2}.Model(rng))
		if err := f.Search(nil); err != nil {
			t.Fatal(err)
		}
		values := floats.Span(make([]float64, 30), -1.5, 1.5)
		f.Follow(values)
		points := f.Points()
		if len(points) != len(values) {
			t.Fatalf("seed %d: %d points", seed, len(points))
		}
		for k, p := range points {
			held := f.NewFit(f.Data)
			held.Hold(0, p.At)
			if lowest := lowestOfMany(held, 0.5, rng); p.Value > lowest+0.01 || math.Abs(held.Value(p.X)-p.Value) > 1e-6 {
				t.Errorf("seed %d, at %.3g: %v, which should be %v and no more than %v", seed, p.At, p.Value, held.Value(p.X), lowest)
			}
			if k > 0 && floats.Distance(p.X[:4], points[k-1].X[:4], 2) > 0.7 {
				jumps++
			}
		}
	}
	if jumps < 5 {
		t.Errorf("the profiles changed valleys only %d times", jumps)
	}
}

// Rows that make no searches of their own must end as low as fits that each make one.
func TestRowsBetweenCalmOnesAreRight(t *testing.T) {
	vouched, fits, misses := 0, 0, 0
	for seed := range uint64(6) {
		f := fitterOf(t, synthetic.EFT{Coefficients: 5, Bins: 20, Systematics: 2, Events: 1000, Interference: 0.4 * float64(seed%3)}.Model(stream.New(seed)))
		if err := f.Search(nil); err != nil {
			t.Fatal(err)
		}
		values, reported := floats.Span(make([]float64, 22), -0.2, 0.2), 0
		err := f.EachRow(1, [2]int{0, 1}, values, func(done, _ int) { reported = done }, func(curve *Fit, row int) error {
			if curve.vouched > 0 {
				vouched++
			}
			if err := curve.Minimize(f.Best.X); err != nil {
				return err
			}
			curve.Follow(values)
			for _, p := range curve.Points() {
				held := curve.NewFit(f.Data)
				held.Hold(0, p.At)
				held.Hold(1, values[row])
				if err := held.Minimize(f.Best.X); err != nil {
					return err
				}
				fits++
				if p.Value > held.Best.Value+1e-4 {
					misses++
				}
			}
			return nil
		})
		if err != nil || reported != len(values) {
			t.Fatalf("seed %d: %v after %d rows", seed, err, reported)
		}
	}
	if vouched < 20 || fits != 6*22*22 || misses > fits/500 {
		t.Errorf("%d rows were vouched for, and %d of %d fits missed", vouched, misses, fits)
	}
}

// With c1 held at 3, the first bin is negative until c2 passes 2. The minimum is at the larger root of 2 - 1/(c2 - 2) - 7/(c2 + 4).
func TestStartWithNegativeYields(t *testing.T) {
	m := synthetic.EFT{Coefficients: 2, Bins: 2}.Model(stream.New(1))
	m.Channels[0].Data, m.Channels[0].Samples = []float64{1, 7}, []model.Sample{
		{Name: "SM", Yields: []float64{1, 1}},
		{Name: "first", Yields: []float64{-1, 1}, Factors: []model.Factor{{Parameter: "c1"}}},
		{Name: "second", Yields: []float64{1, 1}, Formulas: []model.Formula{{Expression: "x0", Parameters: []string{"c2"}}}},
	}
	f := fitterOf(t, m)
	f.Hold(0, 3)
	if err := f.Minimize(f.Objective.Nominal()); err != nil || math.Abs(f.Best.X[1]-3) > 1e-4 {
		t.Errorf("the fit ends at %v, with %v", f.Best.X, err)
	}
}

// One bin expects (a + c)^2 and has the count of c = 0, so c = -2a is as good, however many sigmas away.
func TestRegionsReachTheFarSideOfTheEllipsoid(t *testing.T) {
	for _, a := range []float64{5, 300, 1e4} {
		m := synthetic.EFT{Coefficients: 1, Bins: 1}.Model(stream.New(1))
		m.Channels[0].Data = []float64{a * a}
		m.Channels[0].Samples = []model.Sample{{Name: "all", Yields: []float64{1}, Formulas: []model.Formula{
			{Expression: fmt.Sprintf("(%g + x0)^2", a), Parameters: []string{"c1"}},
		}}}
		f := fitterOf(t, m)
		if err := f.Search(nil); err != nil {
			t.Fatal(err)
		}
		regions, err := f.Regions(1)
		if err != nil || len(regions) != 2 || math.Abs(regions[0][0]+2*a+0.5) > 0.02 || math.Abs(regions[1][1]-0.5) > 0.02 {
			t.Errorf("a = %g: %v, %v", a, regions, err)
		}
	}
}
