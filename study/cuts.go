package study

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/wilks-hep/wilks/hist"
	"github.com/wilks-hep/wilks/infer"
	"github.com/wilks-hep/wilks/internal/minimize"
	"github.com/wilks-hep/wilks/model"
)

// A Selection says which events a cut keeps.
type Selection int

const (
	// Above keeps those from a threshold up, with the overflow.
	Above Selection = iota
	// Below keeps those up to a threshold, with the underflow.
	Below
	// Window keeps those between two edges.
	Window
)

func (s Selection) String() string { return [...]string{"above", "below", "window"}[s] }

// MarshalText returns the name that the command line uses.
func (s Selection) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

// CutOptions adjusts Cuts.
type CutOptions struct {
	Keep Selection
	// BackgroundError is the whole relative error on the background that passes.
	// Where the histogram stores a larger one, that is used.
	BackgroundError float64
	// MinBackground is the least background that the best cut must leave.
	MinBackground float64
}

// A Cut is one selection, and what passes it.
type Cut struct {
	// Low and High are its edges. An open end is infinite.
	Low                  float64 `json:"low"`
	High                 float64 `json:"high"`
	Signal               float64 `json:"signal"`
	Background           float64 `json:"background"`
	BackgroundError      float64 `json:"background_error"`
	SignalEfficiency     float64 `json:"signal_efficiency"`
	BackgroundEfficiency float64 `json:"background_efficiency"`
	// ExpectedZ is the significance of counting the Asimov data. It is NaN where no background passes.
	ExpectedZ float64 `json:"Z_exp"`
}

// A CutsResult holds a scan of cuts.
type CutsResult struct {
	Keep Selection `json:"keep"`
	Best Cut       `json:"best"`
	// MedianZ is the significance that the median experiment sees with the best cut. With few events it falls short of the Asimov one.
	MedianZ float64 `json:"Z_median"`
	// Uncut is the selection of every event.
	Uncut Cut `json:"uncut"`
	// Points has each threshold in rising order, or the best window for each lower edge.
	Points []Cut `json:"points"`
	// ROC holds the signal and background efficiencies of the cuts that no other beats in both.
	ROC   [][2]float64 `json:"roc"`
	Notes []string     `json:"notes"`
}

// maxWindowBins is the most bins in which windows are scanned.
const maxWindowBins = 5000

// Cuts finds the threshold or window on a histogram with the best expected significance.
// Where the histograms have no edges, bin i runs from i to i+1.
func Cuts(signal, background *hist.Histogram, options CutOptions) (*CutsResult, error) {
	aligned, err := hist.Align(background, signal)
	if err != nil {
		return nil, err
	}
	background, signal = aligned[0], aligned[1]
	if err := cmp.Or(signal.Validate(), background.Validate(), signal.SameBins(background), options.check(signal)); err != nil {
		return nil, err
	}
	c := newCutter(signal, background, options)
	if !(c.total.signal > 0 && c.total.background > 0) {
		return nil, errors.New("the signal or the background has no events")
	}
	r := &CutsResult{Keep: options.Keep, Uncut: c.cut(0, len(c.cells)-1, c.total)}
	switch last := len(c.cells) - 1; options.Keep {
	case Above:
		r.Points = c.widen(last, 1)[1:]
		slices.Reverse(r.Points)
	case Below:
		r.Points = c.widen(0, last-1)[1:]
	case Window:
		for low := 1; low < last; low++ {
			r.Points = append(r.Points, slices.MaxFunc(c.widen(low, last-1), c.compare))
		}
	}
	if r.Best = slices.MaxFunc(r.Points, c.compare); !c.eligible(r.Best) {
		return nil, fmt.Errorf("no cut leaves a background above %g events", options.MinBackground)
	}
	r.ROC = c.roc()
	if slices.ContainsFunc(r.Points, func(cut Cut) bool { return cut.Background <= 0 && cut.Signal > 0 }) {
		r.Notes = append(r.Notes, "some cuts keep signal but no simulated background; they have no significance, and cannot be chosen")
	}
	r.MedianZ, err = c.medianSignificance(r.Best)
	return r, err
}

func (o CutOptions) check(h *hist.Histogram) error {
	switch {
	case h.Axes != nil:
		return errors.New("cuts need a histogram of one variable, and this one has several")
	case o.Keep == Window && len(h.Sums) > maxWindowBins:
		return fmt.Errorf("there are %d bins, and windows are scanned in up to %d; join some with hist.Histogram.Rebin", len(h.Sums), maxWindowBins)
	case uint(o.Keep) > uint(Window) || !(o.BackgroundError >= 0 && o.MinBackground >= 0):
		return errors.New("the selection is not one of this package's constants, or the background's error or minimum is negative")
	}
	return nil
}

// A yield is the contents of some bins.
type yield struct {
	signal, background, variance float64
	// shifts holds the up and then the down shift of each of the background's correlated errors. It is nil for none.
	shifts []float64
}

func (y *yield) add(other yield) {
	y.signal, y.background, y.variance = y.signal+other.signal, y.background+other.background, y.variance+other.variance
	if y.shifts == nil {
		y.shifts = slices.Clone(other.shifts)
	} else if other.shifts != nil {
		floats.Add(y.shifts, other.shifts)
	}
}

// A cutter holds the bins, with the underflow first and the overflow last.
type cutter struct {
	CutOptions
	edges []float64
	cells []yield
	total yield
	// frontier holds, for each thousandth of signal efficiency, the efficiencies of the cut with the least background.
	frontier map[int][2]float64
}

func newCutter(signal, background *hist.Histogram, options CutOptions) *cutter {
	bins, edges := len(signal.Sums), signal.Edges
	if edges == nil {
		edges = background.Edges
	}
	if edges == nil {
		edges = hist.Uniform(bins, 0, float64(bins))
	}
	c := &cutter{CutOptions: options, edges: slices.Concat([]float64{math.Inf(-1)}, edges, []float64{math.Inf(1)}), frontier: map[int][2]float64{}}
	c.cells = append(c.cells, yield{signal.Underflow.Sum, background.Underflow.Sum, background.Underflow.Variance, nil})
	for i := range bins {
		c.cells = append(c.cells, yield{signal: signal.Sums[i], background: background.Sums[i]})
		if background.Variances != nil {
			c.cells[i+1].variance = background.Variances[i]
		}
		for _, s := range background.Systematics {
			c.cells[i+1].shifts = append(c.cells[i+1].shifts, s.Up[i], s.Down[i])
		}
	}
	c.cells = append(c.cells, yield{signal.Overflow.Sum, background.Overflow.Sum, background.Overflow.Variance, nil})
	for _, cell := range c.cells {
		c.total.add(cell)
	}
	return c
}

// widen returns the cuts that keep one cell and ever more of its neighbours, up or down to the last.
// Adding from the fixed end, and never subtracting, keeps the digits of a steep tail.
func (c *cutter) widen(first, last int) (cuts []Cut) {
	var kept yield
	for i := first; ; i += cmp.Compare(last, first) {
		kept.add(c.cells[i])
		cut := c.cut(min(first, i), max(first, i), kept)
		step := int(1000 * cut.SignalEfficiency)
		if known, ok := c.frontier[step]; !ok || cut.BackgroundEfficiency < known[1] {
			c.frontier[step] = [2]float64{cut.SignalEfficiency, cut.BackgroundEfficiency}
		}
		if cuts = append(cuts, cut); i == last {
			return cuts
		}
	}
}

// variances returns the independent and the correlated variance of a background, and that of its logarithm from the latter.
// As in a model, the correlated sources are log-normal, and the stated error fills up the independent part.
func (c *cutter) variances(kept yield) (independent, correlated, logVariance float64) {
	for sides := range slices.Chunk(kept.shifts, 2) {
		size := (math.Abs(sides[0]) + math.Abs(sides[1])) / 2
		logRise := math.Log1p(max(sides[0], sides[1], 0) / kept.background)
		correlated, logVariance = correlated+size*size, logVariance+logRise*logRise
	}
	whole := c.BackgroundError * kept.background
	return max(kept.variance, whole*whole-correlated), correlated, logVariance
}

// medianSignificance tests the count that a cut keeps.
func (c *cutter) medianSignificance(cut Cut) (float64, error) {
	if !(cut.Signal > 0) {
		return 0, nil
	}
	var kept yield
	for _, cell := range c.cells[slices.Index(c.edges, cut.Low):slices.Index(c.edges, cut.High)] {
		kept.add(cell)
	}
	independent, _, logVariance := c.variances(kept)
	background := &hist.Histogram{Name: "background", Sums: []float64{cut.Background}, Variances: []float64{independent}}
	m, err := model.FromHistograms(&hist.Histogram{Name: "signal", Sums: []float64{cut.Signal}}, []*hist.Histogram{background}, nil,
		model.HistogramOptions{BackgroundNorm: math.Expm1(math.Sqrt(logVariance))})
	if err != nil {
		return missing, err
	}
	test, err := infer.Test(context.Background(), m, infer.Options{Only: infer.Discovery})
	if err != nil {
		return missing, err
	}
	return test.ExpectedZ, nil
}

func (c *cutter) cut(low, high int, kept yield) Cut {
	independent, correlated, logVariance := c.variances(kept)
	sigma := math.Sqrt(independent + correlated)
	return Cut{
		Low: c.edges[low], High: c.edges[high+1], Signal: kept.signal, Background: kept.background, BackgroundError: sigma,
		SignalEfficiency: kept.signal / c.total.signal, BackgroundEfficiency: kept.background / c.total.background,
		ExpectedZ: countingSignificance(max(kept.signal, 0), kept.background, independent, logVariance),
	}
}

func (c *cutter) eligible(cut Cut) bool {
	return cut.Background > 0 && cut.Background >= c.MinBackground
}

// compare orders cuts by significance, with those that cannot be chosen first.
func (c *cutter) compare(a, b Cut) int {
	merit := func(cut Cut) float64 {
		if c.eligible(cut) {
			return cut.ExpectedZ
		}
		return -1
	}
	return cmp.Compare(merit(a), merit(b))
}

func (c *cutter) roc() (curve [][2]float64) {
	for _, step := range slices.Backward(slices.Sorted(maps.Keys(c.frontier))) {
		if point := c.frontier[step]; curve == nil || point[1] < curve[len(curve)-1][1] {
			curve = append(curve, point)
		}
	}
	slices.Reverse(curve)
	return curve
}

// countingSignificance is sqrt(q0) for n = s + b events. The background is b g exp(u), where g is measured by
// a Poisson count of m = b^2/variance, and u is Gaussian about 0 with the variance logVariance.
// With no signal, the fit puts g at (n + m)/(b exp(u) + m), and u where the events left over equal u/logVariance.
func countingSignificance(s, b, variance, logVariance float64) float64 {
	if b <= 0 {
		return missing
	}
	n := s + b
	m := min(b*b/variance, 1e15*n) // Beyond that, the measurement is exact to rounding.
	logG := func(u float64) float64 { return math.Log1p((s - b*math.Expm1(u)) / (b*math.Exp(u) + m)) }
	var u, penalty float64
	if logVariance > 0 && s > 0 {
		slope := func(u float64) float64 { return m*math.Expm1(logG(u)) - u/logVariance }
		most := math.Log1p(s / b)
		u, _ = minimize.Root(slope, 0, most, 1e-10*most) // The slope changes sign between the two.
		penalty = u * u / logVariance
	}
	return math.Sqrt(max(2*(n*(math.Log1p(s/b)-u-logG(u))-m*logG(u))+penalty, 0))
}
