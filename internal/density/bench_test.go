package density

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/wilks-hep/wilks/model"
)

// transferFactor is a histogram of a parameter for each bin, times a polynomial in the same dozen combinations of a dozen others.
func transferFactor(s *setup, bins int) model.Density {
	const terms = 12
	r, shared := rand.New(rand.NewPCG(1, 2)), s.names(make([]float64, terms))
	var combinations [terms]string
	for i := range combinations {
		combinations[i] = "1"
		for j := range terms {
			combinations[i] += fmt.Sprintf("+%.12g*x%d", r.NormFloat64()/50, j+1)
		}
	}
	d := model.Density{Kind: model.Histogram, Extended: true, Edges: floats.Span(make([]float64, bins+1), 100, 160)}
	for range bins {
		var sum []string
		for _, combination := range combinations {
			sum = append(sum, fmt.Sprintf("%.12g*(%s)", r.Float64(), combination))
		}
		d.Arguments = append(d.Arguments, model.Formula{Expression: "x0*(" + strings.Join(sum, "+") + ")", Parameters: append(s.names([]float64{1}), shared...)})
	}
	return d
}

// Each round changes every parameter, and takes all derivatives.
func BenchmarkEvaluate(b *testing.B) {
	var s setup
	ball := s.of(model.CrystalBall, 125, 1.7, 1.3, 5)
	peak := having(s.of(model.Sum, 0.05), ball, s.of(model.Bernstein, 1, 0.6, 0.5, 0.3))
	dijet := s.formula("(1-x/13000)^x0 / (x/13000)^(x1+x2*log(x/13000))", 10, 5, 0.1)
	for _, c := range []struct {
		name         string
		d            model.Density
		low, high    float64
		bins, places int
	}{
		{"dijet/50 bins", dijet, 1000, 6000, 50, 0},
		{"dijet/200 places", dijet, 1000, 6000, 0, 200},
		{"ball and Bernstein/200 places", peak, 100, 160, 0, 200},
		{"ball and Bernstein/50 bins", peak, 100, 160, 50, 0},
		{"ball and Bernstein/1e5 places", peak, 100, 160, 0, 1e5},
		{"Gaussian/50 bins", s.of(model.Normal, 125, 2), 100, 160, 50, 0},
		{"Voigt/200 places", s.of(model.Voigt, 125, 2, 1), 100, 160, 0, 200},
		{"Argus/200 places", s.of(model.Argus, 150, -3, 0.5), 100, 160, 0, 200},
		{"convolution/200 places", smear(s.of(model.BreitWigner, 125, 2.5), s.of(model.CrystalBall, 0, 2, 1.2, 3)), 100, 160, 0, 200},
		{"transfer factor/25 bins", transferFactor(&s, 25), 100, 160, 25, 0},
		{"transfer factor/300 bins", transferFactor(&s, 300), 100, 160, 300, 0},
	} {
		b.Run(c.name, func(b *testing.B) {
			d := compiled(b, c.d, []float64{c.low, c.high})
			e := d.NewEvaluator()
			if c.bins > 0 {
				e.BindBins(floats.Span(make([]float64, c.bins+1), c.low, c.high))
			} else {
				e.BindPlaces(floats.Span(make([]float64, c.places), c.low, c.high))
			}
			wanted, step := all(e), 1e-3
			evaluate(b, e, s.x, wanted)
			for b.Loop() {
				step = -step
				for _, i := range d.Parameters {
					s.x[i] += step
				}
				e.Set(s.x, wanted)
				for k := range e.Blocks() {
					if _, ok := e.Block(k); !ok {
						b.Fatal(e.Fault())
					}
				}
			}
		})
	}
}

func BenchmarkCompileTransferFactor(b *testing.B) {
	d := transferFactor(&setup{}, 300)
	for b.Loop() {
		compiled(b, d, d.Edges)
	}
}
