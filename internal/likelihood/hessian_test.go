package likelihood

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/wilks-hep/wilks/internal/minimize"
	"github.com/wilks-hep/wilks/internal/stream"
	"github.com/wilks-hep/wilks/internal/synthetic"
	"github.com/wilks-hep/wilks/model"
)

func compileDivided(t testing.TB, m *model.Model) *Likelihood {
	t.Helper()
	l, err := (&Compiler{divided: true}).Compile(m)
	if err != nil {
		t.Fatal(err)
	}
	return l
}

// everyModifier returns a random model, and a point at which its second derivatives exist. Some have families, penalties, several
// locals in a bin, parabolic shapes, cells within the rounding of their clip, or a factor of zero.
func everyModifier(seed uint64) (*model.Model, []float64) {
	rng := stream.New(seed)
	m := synthetic.Random(rng)
	if seed%8 == 7 {
		m = polynomialModel(seed / 8 % 12)
	}
	c := &m.Channels[rng.IntN(len(m.Channels))]
	s := &c.Samples[len(c.Samples)-1]
	switch seed % 8 {
	case 1:
		names := []string{m.Parameters[0].Name, m.Parameters[len(m.Parameters)-1].Name, m.Parameters[0].Name}
		m.Penalties = []model.Penalty{{Formula: model.Formula{Expression: "x0*x1-exp(x2/3)", Parameters: names}, Sigma: 0.7}}
	case 2:
		var extra model.BinFactor
		for i := range s.Yields {
			p := model.Parameter{Name: model.Element("extra", i), Init: 1, Max: 9, Constraint: model.Constraint{Shape: model.Poisson, Observed: 30, Tau: 28}}
			m.Parameters, extra.Parameters = append(m.Parameters, p), append(extra.Parameters, p.Name)
		}
		s.BinFactors = append(s.BinFactors, extra, extra)
	case 3:
		for i := range s.Shapes {
			s.Shapes[i].Interpolation = model.Parabolic
		}
	case 4:
		m.Parameters = append(m.Parameters, model.Systematic("clipping"))
		up := floats.ScaleTo(make([]float64, len(s.Yields)), 0.02, s.Yields)
		c.Samples = append(c.Samples, model.Sample{
			Name: "clipped", Yields: floats.ScaleTo(make([]float64, len(up)), 0.01, up), Morph: model.Morph{Clip: true},
			Shapes: []model.Shape{{Parameter: "clipping", Up: up, Down: floats.ScaleTo(make([]float64, len(up)), -1, up)}},
		})
	}
	x := somewhere(rng, m)
	switch seed % 8 {
	case 4:
		x[len(x)-1] = -0.02
	case 5:
		if !slices.ContainsFunc(m.Channels, func(c model.Channel) bool { return c.Samples[0].BinErrors != nil }) { // which may follow |mu|
			x[0] = 0
		}
	}
	return m, x
}

// stiffened gives every parameter a tight constraint, so that the Hessian is positive definite far from any minimum.
func stiffened(m *model.Model, h *mat.Dense) {
	for i := range m.Parameters {
		if c := &m.Parameters[i].Constraint; c.Shape != model.Poisson {
			c.Shape, c.Sigma = model.Gaussian, 1/math.Sqrt(1+math.Abs(h.At(i, i)))
		}
	}
}

// covarianceAt returns the Covariance, and the inverse of the Hessian from differences. It returns nil if that is not positive definite.
func covarianceAt(t *testing.T, l *Likelihood, x []float64, held []bool) (*Covariance, *mat.Dense) {
	t.Helper()
	const rounding = 0.05
	o := l.NewObjective()
	o.SetData(l.Observed)
	o.Round(rounding)
	h := hessian(o, x)
	for i := range x {
		for j := range x {
			if held[i] || held[j] {
				h.Set(i, j, map[bool]float64{true: 1e30}[i == j])
			}
		}
	}
	var factor mat.Cholesky
	var inverse mat.SymDense
	c, err := o.Covariance(x, held)
	if positive := factor.Factorize(mat.NewSymDense(len(x), h.RawMatrix().Data)); positive != (err == nil) {
		t.Fatalf("the Hessian's being positive definite is %v, and the error %v", positive, err)
	} else if !positive {
		if !errors.As(err, new(*minimize.FlatError)) {
			t.Fatal(err)
		}
		return nil, nil
	}
	_ = factor.InverseTo(&inverse) // which may warn of the scale of a held parameter
	return c, mat.DenseCopyOf(&inverse)
}

// forCovariances visits those of random models in both layouts, with some parameters held.
func forCovariances(t *testing.T, seeds uint64, visit func(seed uint64, m *model.Model, x []float64, c *Covariance, want *mat.Dense)) {
	visited := uint64(0)
	for seed := range seeds {
		m, x := everyModifier(seed)
		if seed%5 == 0 {
			x = addSpectrum(m, x, seed/5)
		}
		o := compile(t, m).NewObjective()
		o.SetData(o.Observed)
		stiffened(m, hessian(o, x))
		held, rng := make([]bool, len(x)), rand.New(rand.NewPCG(seed, 1))
		for i := range held {
			held[i] = rng.IntN(10) == 0
		}
		for _, l := range []*Likelihood{compile(t, m), compileDivided(t, m)} {
			if c, want := covarianceAt(t, l, x, held); c != nil {
				visit(seed, m, x, c, want)
				visited++
			}
		}
	}
	if visited < seeds*3/2 {
		t.Errorf("only %d Hessians were positive definite", visited)
	}
}

func TestCovarianceInvertsTheDifferencesOfTheGradient(t *testing.T) {
	forCovariances(t, 240, func(seed uint64, _ *model.Model, x []float64, c *Covariance, want *mat.Dense) {
		for i := range x {
			unit, column := make([]float64, len(x)), make([]float64, len(x))
			unit[i] = 1
			c.Times(column, unit)
			for j := range x {
				tolerance := 2e-6*math.Sqrt(want.At(i, i)*want.At(j, j)) + 1e-29
				if !(math.Abs(c.At(i, j)-want.At(i, j)) < tolerance && math.Abs(column[j]-want.At(i, j)) < tolerance) {
					t.Fatalf("seed %d: covariance (%d, %d) is %v, and %v in its column; want %v", seed, i, j, c.At(i, j), column[j], want.At(i, j))
				}
			}
		}
	})
}

func TestStrongestCorrelationsMatchTheInverseHessian(t *testing.T) {
	forCovariances(t, 60, func(seed uint64, _ *model.Model, x []float64, c *Covariance, inverse *mat.Dense) {
		want := make([]float64, len(x))
		for _, b := range c.likelihood.layout.blocks {
			for _, i := range b.Variables {
				for _, j := range b.Variables {
					if i != j && !c.held[i] && !c.held[j] {
						want[i] = max(want[i], math.Abs(inverse.At(i, j))/math.Sqrt(inverse.At(i, i)*inverse.At(j, j)))
					}
				}
			}
		}
		if got := c.StrongestCorrelations(); !floats.EqualApprox(got, want, 1e-5) {
			t.Fatalf("seed %d:\n got %v\nwant %v", seed, got, want)
		}
	})
}

// listedYields returns, for each channel, the bins and then the sum of each sample, of the total and of the background.
func listedYields(o *Objective, m *model.Model, x []float64, atNull bool) (list []float64) {
	null := slices.Clone(x)
	for _, poi := range o.POIs {
		null[poi.Parameter] = poi.Null
	}
	cells, nullCells := o.Yields(nil, x), o.Yields(nil, null)
	add := func(bins []float64) { list = append(append(list, bins...), floats.Sum(bins)) }
	for _, c := range m.Channels {
		total, background := make([]float64, c.Bins()), make([]float64, c.Bins())
		for _, s := range c.Samples {
			add(cells[:c.Bins()])
			floats.Add(total, cells[:c.Bins()])
			if atNull {
				floats.Add(background, nullCells[:c.Bins()])
			} else if !m.IsSignal(&s) {
				floats.Add(background, cells[:c.Bins()])
			}
			cells, nullCells = cells[c.Bins():], nullCells[c.Bins():]
		}
		add(total)
		add(background)
	}
	return list
}

func TestVariancesOfYieldsMatchDifferences(t *testing.T) {
	forCovariances(t, 80, func(seed uint64, m *model.Model, x []float64, c *Covariance, covariance *mat.Dense) {
		atNull, o := seed%3 == 0, c.likelihood.NewObjective()
		var got []float64
		for _, channel := range c.Yields(x, atNull) {
			for _, s := range append(channel.Samples, channel.Total, channel.Background) {
				got = append(append(got, s.Bins...), s.Sum)
			}
		}
		slopes := mat.NewDense(len(got), len(x), nil)
		fd.Jacobian(slopes, func(y, x []float64) { copy(y, listedYields(o, m, x, atNull)) }, x, &fd.JacobianSettings{Formula: fd.Central, Step: 1e-6})
		for i, variance := range got {
			if want := mat.Inner(slopes.RowView(i), covariance, slopes.RowView(i)); !(math.Abs(variance-want) < 1e-5*want+1e-9) {
				t.Fatalf("seed %d: variance %d is %v, want %v", seed, i, variance, want)
			}
		}
	})
}

func TestBlocksAgreeWithOneBlock(t *testing.T) {
	several := 0
	for seed := range uint64(200) {
		m, x := everyModifier(seed)
		whole, divided := compile(t, m), compileDivided(t, m)
		if len(divided.layout.blocks) > 1 {
			several++
		}
		if got, want := fingerprint(divided, x), fingerprint(whole, x); !floats.EqualApprox(got, want, 1e-7) {
			t.Fatalf("seed %d:\n got %v\nwant %v", seed, got, want)
		}
		got, want := divided.NewObjective().Information(x, 0), whole.NewObjective().Information(x, 0)
		if math.Abs(got-want) > 1e-12*want {
			t.Fatalf("seed %d: the information is %v, want %v", seed, got, want)
		}
	}
	if several < 100 {
		t.Errorf("only %d models have several blocks", several)
	}
}

func TestLayersHaveEachGlobalAloneInItsChannels(t *testing.T) {
	for seed := range uint64(50) {
		m := synthetic.Random(stream.New(seed))
		l := compile(t, m)
		layers := l.Layers()
		if len(slices.Concat(layers...)) != len(l.layout.globals) {
			t.Fatalf("seed %d: %v are not the globals %v", seed, layers, l.layout.globals)
		}
		for _, c := range m.Channels {
			for _, layer := range layers {
				acting := slices.DeleteFunc(slices.Clone(layer), func(p int) bool {
					return !slices.ContainsFunc(c.Samples, func(s model.Sample) bool { return s.Uses(m.Parameters[p].Name) })
				})
				if len(acting) > 1 {
					t.Fatalf("seed %d: %v act on %s", seed, acting, c.Name)
				}
			}
		}
	}
}
