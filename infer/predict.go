package infer

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/wilks-hep/wilks/internal/likelihood"
	"github.com/wilks-hep/wilks/internal/suggest"
	"github.com/wilks-hep/wilks/model"
)

// predicting returns the model with its validation regions as blinded channels, which are evaluated but whose data are gone.
func (c *Compiled) predicting() (*Compiled, error) {
	if c.inner().Whole() == c.Model() {
		return c, nil
	}
	return public(c.inner().Compile(blindValidation(c.inner().Whole())))
}

func blindValidation(whole *model.Model) *model.Model {
	m := *whole
	m.Channels = slices.Clone(m.Channels)
	for i := range m.Channels {
		if c := &m.Channels[i]; c.Validation {
			c.Validation, c.Blinded, c.Data = false, true, slices.Clone(c.Data)
			clear(c.Data)
			if c.Events != nil {
				c.Events = &model.Events{}
			}
		}
	}
	return &m
}

// forPredictions is predicting with some parameters of interest held at their null values. Those are the ones on which the blinded
// channels have more information than the open ones: a trace of signal in a control region would otherwise predict a huge one
// in the signal region. Where there are validation regions, so are those of which the fit knows nothing.
func (c *Compiled) forPredictions() (*Compiled, error) {
	const least = 1e-30 // the information on an idle parameter
	m, held := c.inner().Whole(), Hypothesis{}
	validates := m != c.Model()
	if !c.Model().HasOpenData() || !validates && !m.HasBlinded() {
		return c.predicting()
	}
	var names []string
	for _, poi := range c.inner().Likelihood().POIs {
		p, open := c.Model().Parameters[poi.Parameter], c.information(poi)
		if p.Fixed || open < least && !validates || open > max(c.bare().information(poi)/2, least) {
			continue
		}
		var err error
		if m, err = m.WithFixed(p.Name, poi.Null); err != nil {
			return nil, err
		}
		held[p.Name], names = poi.Null, append(names, p.Name)
	}
	if names == nil {
		return c.predicting()
	}
	m.Notes = append(m.Notes, fmt.Sprintf("the channels that best measure %s are blinded or not fitted, so the fit holds %v and predicts no such signal", suggest.List(names), held))
	return public(c.inner().Compile(blindValidation(m)))
}

// information is Fisher's, on a parameter of interest. A square has none at its null value, so a point beside that counts too.
func (c *Compiled) information(poi likelihood.Interest) (sum float64) {
	const aside = 0.37 // no round number, at which a slope might vanish
	c.inner().Evaluate(func(o *likelihood.Objective) {
		x, i := o.Nominal(), poi.Parameter
		sum = o.Information(x, i)
		if !poi.Strength {
			x[i] += aside * min(1, o.Parameters[i].Max-x[i])
			sum += o.Information(x, i)
		}
	})
	return sum
}

// A Significance says by how many sigmas the data lie above a prediction that was made without them. A deficit is negative.
type Significance struct {
	Bins []float64 `json:"bins"`
	Sum  float64   `json:"sum"`
}

func newSignificance(data []float64, y Yield) *Significance {
	s := &Significance{Sum: countSignificance(floats.Sum(data), y.Sum, y.SumError)}
	for bin, n := range data {
		s.Bins = append(s.Bins, countSignificance(n, y.Bins[bin], y.Errors[bin]))
	}
	return s
}

// countSignificance is the signed root of the likelihood ratio for a count n, whose mean b is known as if from a second count of
// (b/sigma)^2 (Cousins, Linnemann and Tucker, Nucl. Instrum. Meth. A 595 (2008) 480). It is NaN if no event is predicted.
func countSignificance(n, b, sigma float64) float64 {
	if !(b > likelihood.EmptyBin) {
		return missing
	}
	m := min(b*b/(sigma*sigma), 1e15*b) // beyond that, the prediction is exact to rounding
	logFactor := math.Log1p((n - b) / (b + m))
	half := -m * logFactor
	if n > 0 {
		half += n * (math.Log1p((n-b)/b) - logFactor)
	}
	return math.Copysign(math.Sqrt(max(2*half, 0)), n-b)
}
