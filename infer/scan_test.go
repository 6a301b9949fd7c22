package infer

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/wilks-hep/wilks/model"
)

func TestScanOfOneParameter(t *testing.T) {
	r := diagnosed(t, Scan, controlled(90, 240), ScanOptions{X: ScanRange{Name: "k"}})
	for i, k := range r.Axes[0].Values {
		within(t, "the rise", r.Line.Rise[i], poissonDeviance(240, 200*k), 1e-6)
	}
	within(t, "the rise at the end of the scan", r.Line.Rise[0], 9, 1e-3)
	for i, level := range []float64{1, 3.841459} {
		for _, end := range r.Line.Regions[i].Intervals[0] {
			within(t, "the rise at an end", poissonDeviance(240, 200*end), level, 1e-4)
		}
	}
}

func TestStatisticalScanHoldsSystematics(t *testing.T) {
	r := diagnosed(t, Scan, shifted(144), ScanOptions{X: ScanRange{From: -20, To: 5}, Points: 26})
	for i, mu := range r.Axes[0].Values {
		if rise := r.Line.Statistical[i]; mu > -10 {
			within(t, "the rise", rise, poissonDeviance(144, 100+10*mu), 1e-2*max(rise, 1e-2))
		} else if mu < -10 && !math.IsNaN(rise) {
			t.Errorf("a negative mean at mu = %v has the rise %v", mu, rise)
		}
	}
	if ends := r.Line.Regions[1].Intervals[0]; !math.IsNaN(ends[1]) || !strings.Contains(strings.Join(r.Notes, ""), "beyond the scan") {
		t.Errorf("a region that leaves the scan is %v, with the notes %q", ends, r.Notes)
	}
}

func TestScanFindsBothMinimaOfACoupling(t *testing.T) {
	m := &model.Model{
		POI: "c", Parameters: []model.Parameter{{Name: "c", Init: 1, Min: -5, Max: 5}},
		Channels: []model.Channel{{Name: "SR", Data: []float64{100}, Samples: []model.Sample{
			{Name: "signal", Yields: []float64{50}, Formulas: []model.Formula{{Name: "square", Expression: "x0*x0", Parameters: []string{"c"}}}},
			{Name: "background", Yields: []float64{50}},
		}}},
	}
	intervals := diagnosed(t, Scan, m, ScanOptions{X: ScanRange{From: -2, To: 2}}).Line.Regions[0].Intervals
	if len(intervals) != 2 {
		t.Fatalf("the intervals are %v", intervals)
	}
	for _, end := range append(intervals[0][:], intervals[1][:]...) {
		within(t, "the rise at an end", poissonDeviance(100, 50+50*end*end), 1, 1e-4)
	}
}

func TestScanOfTwoParametersOfInterest(t *testing.T) {
	m := controlled(90, 240)
	m.Parameters[1].Customary[1] = 1.1 // which must not clip a scanned factor
	r := diagnosed(t, Scan, m, ScanOptions{Y: ScanRange{Name: "k"}})
	rise := func(mu, k float64) float64 { return poissonDeviance(90, 10*mu+50*k) + poissonDeviance(240, 200*k) }
	for row, k := range r.Axes[1].Values {
		for column, mu := range r.Axes[0].Values {
			within(t, "the rise", r.Plane.Rise[row][column], rise(mu, k), 1e-6)
		}
	}
	for i, level := range []float64{2.295749, 5.991465} {
		contours := r.Plane.Regions[i].Contours
		if len(contours) != 1 || contours[0][0] != contours[0][len(contours[0])-1] {
			t.Fatalf("there are %d contours, or an open one", len(contours))
		}
		for _, point := range contours[0] {
			within(t, "the sigmas on a contour", math.Sqrt(rise(point[0], point[1])), math.Sqrt(level), 0.01)
		}
	}
}

// With enough signal, the background does best to collapse into a narrow valley on the edge of its formula, or beside it.
func TestScanFindsAValleyAtAnEdge(t *testing.T) {
	for _, c := range []struct {
		expression               string
		factor                   func(u float64) float64 // of u = 1 + x + y
		free                     []model.Parameter
		data, signal, background []float64
		highest                  float64
	}{
		{
			"1+0.2*log(1+x0)", func(u float64) float64 { return 1 + 0.2*math.Log(u) }, []model.Parameter{gaussianOf("x", 0.4)},
			[]float64{13, 9}, []float64{2, 1.3}, []float64{11.4, 7}, 7,
		},
		{
			"0.5+0.5*pow(1+x0+x1,0.3)", func(u float64) float64 { return 0.5 + 0.5*math.Pow(u, 0.3) },
			[]model.Parameter{gaussianOf("x", 0.24), gaussianOf("y", 0.32)},
			[]float64{27, 9}, []float64{10, 5}, []float64{21, 10}, 2,
		},
	} {
		m := region(c.data, []model.Sample{
			{Name: "signal", Yields: c.signal, Factors: []model.Factor{{Parameter: "mu"}}},
			withFormula("background", c.expression, namesOf(c.free), c.background...),
		}, c.free...)
		profile := func(mu float64) float64 {
			deviance := func(logU float64) float64 {
				u := math.Exp(logU)
				sum := (u - 1) * (u - 1) / 0.16 // the least that x and y can cost, as their errors add up to 0.4
				for bin, n := range c.data {
					sum += poissonDeviance(n, max(mu*c.signal[bin]+c.factor(u)*c.background[bin], 1e-300))
				}
				return sum
			}
			return min(least(deviance, -60, -2), least(deviance, -2, 2))
		}
		lowest := least(profile, 0, c.highest)
		scan := diagnosed(t, Scan, m, ScanOptions{Points: 15})
		for i, mu := range scan.Axes[0].Values {
			within(t, fmt.Sprint("the rise of ", c.expression, " at ", mu), scan.Line.Rise[i], profile(mu)-lowest, 1e-3)
		}
	}
}

// The slope at this edge is so steep that fits stall on it.
func TestProfileAlongASteepSharedEdge(t *testing.T) {
	for _, c := range []struct{ data, signal, background []float64 }{
		{[]float64{15, 4}, []float64{2.5, 6}, []float64{11, 6.5}},
		{[]float64{100, 45}, []float64{6, 12}, []float64{200, 100}},
	} {
		m := region(c.data, []model.Sample{
			{Name: "signal", Yields: c.signal, Factors: []model.Factor{{Parameter: "mu"}}},
			withFormula("background", "0.5+0.5*pow(1+(x0+x1),0.3)", []string{"x", "y"}, c.background...),
		}, gaussianOf("x", 0.39), gaussianOf("y", 0.52))
		expectProfile(t, m, func(mu float64) float64 {
			cost := func(root float64) float64 { // of pow(1+x+y, 0.3)
				sum := math.Pow((math.Pow(root, 1/0.3)-1)/0.65, 2)
				for bin, n := range c.data {
					sum += poissonDeviance(n, mu*c.signal[bin]+(0.5+0.5*root)*c.background[bin])
				}
				return sum / 2
			}
			return min(cost(0), least(cost, 0, 2))
		}, 5)
	}
}
