package likelihood

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/floats"

	"github.com/wilks-hep/wilks/dist"
	"github.com/wilks-hep/wilks/internal/stream"
	"github.com/wilks-hep/wilks/internal/synthetic"
	"github.com/wilks-hep/wilks/model"
)

// unbin gives a channel uneven edges, and spreads its counts over its bins as events.
func unbin(c *model.Channel, rng *rand.Rand) {
	c.Edges, c.Events = []float64{0}, &model.Events{Counts: true}
	for bin, n := range c.Data {
		c.Edges = append(c.Edges, c.Edges[bin]+0.5+rng.Float64())
		for range 2 {
			c.Events.Values = append(c.Events.Values, c.Edges[bin]+0.5*rng.Float64())
			c.Events.Weights = append(c.Events.Weights, n/2)
		}
	}
}

// addSpectrum adds a peak and an extended histogram to a channel, and makes it unbinned for every other seed. It returns the longer x.
func addSpectrum(m *model.Model, x []float64, seed uint64) []float64 {
	c := &m.Channels[0]
	unbin(c, stream.New(seed))
	if seed%2 == 0 {
		c.Events, c.AtCentres = nil, seed%4 == 0
	}
	m.Parameters = append(m.Parameters, model.Parameter{Name: "place", Init: 0.4, Max: 1}, model.Parameter{Name: "size", Init: 0.5, Min: 0.1, Max: 9}, model.Systematic("rate"))
	flat, contents := slices.Repeat([]float64{3}, c.Bins()), slices.Repeat([]model.Formula{model.Number(0.3)}, c.Bins())
	contents[0] = model.Formula{Expression: "x0*x0*exp(x1)", Parameters: []string{"size", "rate"}}
	c.Samples = append(c.Samples, model.Sample{
		Name: "peak", Yields: flat, Rates: []model.Rate{{Parameter: "rate", Up: 1.2, Down: 0.9}},
		Density: &model.Density{Kind: model.Normal, Arguments: []model.Formula{model.ValueOf("place"), model.ValueOf("size")}},
	}, model.Sample{Name: "steps", Yields: flat, Density: &model.Density{Kind: model.Histogram, Edges: c.Edges, Arguments: contents, Extended: true}})
	return append(x, 0.3, 0.6, 0.4)
}

func valueAt(l *Likelihood, x []float64) (value float64, gradient []float64) {
	o, gradient := l.NewObjective(), make([]float64, len(x))
	o.SetData(l.Observed)
	return o.Evaluate(x, gradient) + o.Constant(), gradient
}

// Where in its bin an event lies says nothing if every sample is a histogram.
func TestEventsUnderHistogramsTellWhatTheirCountsDo(t *testing.T) {
	for seed := range uint64(120) {
		m, x := everyModifier(seed)
		binned := compile(t, m)
		unbin(&m.Channels[len(m.Channels)-1], stream.New(seed))
		unbinned := compile(t, m)
		want, slopes := valueAt(binned, x)
		got, gradient := valueAt(unbinned, x)
		for bin, n := range m.Channels[len(m.Channels)-1].Data {
			edges := m.Channels[len(m.Channels)-1].Edges
			logFactorial, _ := math.Lgamma(n + 1)
			want += n*math.Log(edges[bin+1]-edges[bin]) - logFactorial
		}
		if got != want && !(math.Abs(got-want) < 1e-8*(1+math.Abs(want)) && floats.EqualApprox(gradient, slopes, 1e-7)) {
			t.Fatalf("seed %d: value %v, want %v; gradient\n got %v\nwant %v", seed, got, want, gradient, slopes)
		}
		if got, want := unbinned.NewObjective().Yields(nil, x), binned.NewObjective().Yields(nil, x); !floats.EqualApprox(got, want, 1e-12) {
			t.Fatalf("seed %d: yields\n got %v\nwant %v", seed, got, want)
		}
		if got, want := unbinned.NewObjective().Information(x, 0), binned.NewObjective().Information(x, 0); math.Abs(got-want) > 1e-8*want {
			t.Fatalf("seed %d: the information is %v, want %v", seed, got, want)
		}
	}
}

// bumpNLL is the extended likelihood of a synthetic.Bump with a free mass and width, event by event. It floors the intensity at zero.
func bumpNLL(c synthetic.Bump, events *model.Events, x []float64) (nll float64) {
	const low, high = synthetic.BumpLow, synthetic.BumpHigh
	peak, slope := dist.Normal{Mean: x[1], Sigma: x[2]}, x[3]
	inside := dist.CDF(peak, high) - dist.CDF(peak, low)
	intensity := func(at float64) float64 {
		return x[0]*c.Signal*dist.PDF(peak, at)/inside + x[4]*c.Background*slope*math.Exp(slope*(at-low))/math.Expm1(slope*(high-low))
	}
	for _, at := range events.Values {
		nll -= math.Log(intensity(at))
	}
	for at := low + 0.005; at < high && x[0] < 0; at += 0.01 {
		nll += 0.01 * max(-intensity(at), 0)
	}
	return nll + x[0]*c.Signal + x[4]*c.Background
}

func TestUnbinnedValueAndGradientMatchTheDefinition(t *testing.T) {
	for _, test := range []struct {
		background, tolerance float64
		x                     []float64
	}{
		{0, 1e-9, []float64{0.7, 124, 2.5, -0.02, 1.1}},
		{40, 1e-9, []float64{0.7, 131, 0.05, -0.02, 1.1}}, // far narrower than the grid
		{1e5, 1e-5, []float64{0.7, 126, 1.3, -0.031, 1.01}},
	} {
		c := synthetic.Bump{Bins: 10, Signal: 5 + test.background/20, Background: 1 + test.background, FreeMass: true, FreeWidth: true, Unbinned: true}
		m := c.Model(1, stream.New(1))
		reference := func(x []float64) float64 { return bumpNLL(c, m.Channels[0].Events, x) }
		l := compile(t, m)
		got, gradient := valueAt(l, test.x)
		if want := reference(test.x); !(math.Abs(got-want) < test.tolerance) {
			t.Errorf("%+v: the value is off by %v", c, got-want)
		}
		if want := fd.Gradient(nil, reference, test.x, &fd.Settings{Formula: fd.Central, Step: 1e-5}); !floats.EqualApprox(gradient, want, 1e-4) {
			t.Errorf("%+v: gradient\n got %v\nwant %v", c, gradient, want)
		}
		if places := len(l.grids[0].places); places > 4000 {
			t.Errorf("%+v: there are %d places", c, places)
		}
	}
}

// Without the floor, a negative signal where there are no events would gain without end.
func TestANegativeIntensityGainsNothing(t *testing.T) {
	c := synthetic.Bump{Bins: 10, Signal: 5, Background: 4, FreeMass: true, FreeWidth: true, Unbinned: true}
	m := c.Model(1, stream.New(1))
	m.Channels[0].Events = &model.Events{Values: []float64{101, 104, 150}}
	for _, mu := range []float64{-1, -100} {
		x := []float64{mu, 127, 2, -0.03, 1}
		if got, _ := valueAt(compile(t, m), x); !(math.Abs(got-bumpNLL(c, m.Channels[0].Events, x)) < 1e-2) {
			t.Errorf("at %v the value is %v, want %v", mu, got, bumpNLL(c, m.Channels[0].Events, x))
		}
	}
}

func TestGaussPointsKeepSixMoments(t *testing.T) {
	rng := stream.New(1)
	for trial := range 2000 {
		var c cell
		spread := math.Pow(10, -4*rng.Float64()*float64(trial%2))
		for i := range 1 + trial%7 {
			c.add(rng.Float64()*spread+float64(i%2*(trial%3))/4, math.Exp(3*rng.NormFloat64()), 1)
		}
		var points cell
		c.gaussPoints(func(u, weight float64) {
			for k := range points.moments {
				points.moments[k] += weight * math.Pow(u, float64(k))
			}
		})
		if distance := floats.Distance(points.moments[:], c.moments[:], 1); !(distance < 1e-8*c.moments[0]) {
			t.Fatalf("trial %d:\n got %v\nwant %v", trial, points.moments, c.moments)
		}
	}
}

// The gradient at the truth vanishes on Asimov data. Over toys on the nodes, and over real events, its mean is zero and its variance the curvature.
func TestToysOnNodesAndRealEventsKeepTheInformation(t *testing.T) {
	for _, test := range []struct {
		events float64
		toys   uint64
		real   bool
	}{{3, 4000, false}, {1e8, 2000, false}, {30, 400, true}} {
		c := synthetic.Bump{Bins: 10, Signal: 1, Background: 2, FreeMass: true, FreeWidth: true, Unbinned: true}
		m := c.Model(1, stream.New(1))
		l, x := compile(t, m), []float64{test.events / 3, 131, 1.5, -0.05, test.events / 3}
		o, gradient := l.NewObjective(), make([]float64, len(x))
		law, sums, squares := o.Distribution(x), make([]float64, len(x)), make([]float64, len(x))
		for toy := range test.toys {
			o.SetData(law.Draw(nil, stream.New(toy)))
			o.Evaluate(x, gradient)
			if test.real {
				events, _ := l.DrawEvents(&m.Channels[0], x, stream.New(toy))
				fd.Gradient(gradient, func(x []float64) float64 { return bumpNLL(c, events, x) }, x, nil)
			}
			for i, g := range gradient {
				sums[i], squares[i] = sums[i]+g, squares[i]+g*g
			}
		}
		o.SetData(o.Asimov(x))
		curvature, n := hessian(o, x), float64(test.toys)
		if test.events > 1e6 { // where those differences are lost in rounding
			curvature.Set(0, 0, o.Information(x, 0))
			curvature.Set(4, 4, o.Information(x, 4))
		}
		o.Evaluate(x, gradient)
		for i := range x {
			pull, ratio := sums[i]/math.Sqrt(squares[i]), squares[i]/n/curvature.At(i, i)
			if !(math.Abs(pull) < 3.5 && math.Abs(ratio-1) < 4*math.Sqrt(3/n) && math.Abs(gradient[i]) < 1e-6*math.Sqrt(curvature.At(i, i))) {
				t.Errorf("%+v: derivative %d has the pull %.1f, %.2f times the right variance, and %v on Asimov data", test, i, pull, ratio, gradient[i])
			}
		}
	}
}

func TestAChoicePaysForEachFreeParameter(t *testing.T) {
	m := synthetic.Bump{Bins: 20, Signal: 5, Background: 100, Envelope: true}.Model(1, stream.New(1))
	l := compile(t, m)
	index := slices.IndexFunc(m.Parameters, func(p model.Parameter) bool { return p.Choices != nil })
	choice := m.Channels[0].Samples[1].Density
	for part, parameters := range []float64{1, 1, 2} {
		m.Channels[0].Samples[1].Density = &choice.Parts[part]
		x := l.Nominal()
		x[index] = float64(part)
		got, gradient := valueAt(l, x)
		if want, slopes := valueAt(compile(t, m), x); math.Abs(got-want-parameters/2) > 1e-10 || !floats.EqualApprox(gradient, slopes, 1e-10) {
			t.Errorf("part %d: the value is %v, and %v alone", part, got, want)
		}
	}
}

func TestADensityWithoutAValueAtTheStartIsRefused(t *testing.T) {
	m := synthetic.Bump{Bins: 8, Signal: 5, Background: 100, Unbinned: true}.Model(1, stream.New(1))
	m.Channels[0].Samples[0].Density.Arguments[1] = model.Number(0)
	if _, err := new(Compiler).Compile(m); err == nil || !strings.Contains(err.Error(), `channel "spectrum", sample "signal"`) {
		t.Error(err)
	}
}
