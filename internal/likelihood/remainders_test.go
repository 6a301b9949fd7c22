package likelihood

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/wilks-hep/wilks/internal/stream"
	"github.com/wilks-hep/wilks/internal/synthetic"
	"github.com/wilks-hep/wilks/model"
)

// Each parameter moves alone. They are exact where it has one kind of modifier on a sample, other than code 4.
func TestRemaindersMatchMovesOfOneParameter(t *testing.T) {
	const step = 1e-6
	for seed := range uint64(60) {
		rng := stream.New(seed)
		m := synthetic.Random(rng)
		for _, c := range m.Channels {
			for k := range c.Samples {
				s := &c.Samples[k]
				s.BinErrors = nil
				s.Rates = slices.DeleteFunc(s.Rates, func(r model.Rate) bool {
					return r.Interpolation == model.Polynomial || slices.ContainsFunc(s.Shapes, func(h model.Shape) bool { return h.Parameter == r.Parameter })
				})
			}
		}
		m.Channels[0].Samples[0].Formulas = []model.Formula{{Name: "cubic", Expression: "1+0.1*x0*x0*x0", Parameters: []string{"cubed"}}}
		m.Parameters = append(m.Parameters, model.Systematic("cubed"))
		l, from, to := compile(t, m), somewhere(rng, m), somewhere(rng, m)
		o := l.NewObjective()
		o.SetData(l.Observed)
		slopes := o.Means(nil, from)
		for bin, count := range l.Observed[1] {
			slopes[bin] = 1 - count/slopes[bin]
		}
		o.Evaluate(from, make([]float64, len(from)))
		for i, got := range o.Remainders(from, to) {
			at := func(value float64) float64 {
				x := slices.Clone(from)
				x[i] = value
				return floats.Dot(slopes, o.Means(nil, x))
			}
			want := at(to[i]) - at(from[i]) - (to[i]-from[i])*(at(from[i]+step)-at(from[i]-step))/(2*step)
			if !(math.Abs(got-want) < 1e-5) {
				t.Errorf("seed %d: %s has the remainder %v, want %v", seed, m.Parameters[i].Name, got, want)
			}
		}
	}
}
