package likelihood

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/wilks-hep/wilks/internal/formula"
	"github.com/wilks-hep/wilks/model"
)

// referenceNLL follows the definitions in package model word for word, with no regard for speed.
func referenceNLL(m *model.Model, x []float64) (nll float64) {
	value := map[string]float64{}
	for i, p := range m.Parameters {
		value[p.Name] = x[i]
		switch c := p.Constraint; c.Shape {
		case model.Gaussian:
			nll -= distuv.Normal{Mu: x[i], Sigma: c.Sigma}.LogProb(c.Observed)
		case model.Poisson:
			nll -= logPoisson(c.Observed, c.Tau*x[i])
		}
	}
	for _, channel := range m.Channels {
		for bin, n := range channel.Data {
			total, variances := 0.0, map[string]float64{}
			for _, s := range channel.Samples {
				norm := referenceNorm(s, value)
				yield := norm * referenceShape(s, value)[bin]
				for _, f := range s.BinFactors {
					if name := f.Parameters[bin]; name != "" {
						yield *= value[name]
					}
				}
				for _, e := range s.BinErrors {
					variances[e.Parameters[bin]] += norm * norm * e.Errors[bin] * e.Errors[bin]
				}
				total += yield
			}
			for name, variance := range variances {
				total += value[name] * math.Sqrt(variance)
			}
			nll -= logPoisson(n, max(total, 0))
		}
	}
	return nll
}

func logPoisson(n, mean float64) float64 {
	if n == 0 {
		return -mean
	}
	logFactorial, _ := math.Lgamma(n + 1)
	return n*math.Log(mean) - mean - logFactorial
}

func referenceShift(t, width, up, down float64, code model.Interpolation) float64 {
	h := math.Copysign(1, t)
	if u := t / width; math.Abs(u) < 1 && code != model.Piecewise {
		h = (15*u - 10*u*u*u + 3*math.Pow(u, 5)) / 8
	}
	return t / 2 * ((up - down) + h*(up+down))
}

func referenceNorm(s model.Sample, value map[string]float64) float64 {
	norm := 1.0
	for _, f := range s.Factors {
		norm *= value[f.Parameter]
	}
	for _, f := range s.Formulas {
		var names []string
		var arguments []float64
		for i, name := range f.Parameters {
			names, arguments = append(names, fmt.Sprint("x", i)), append(arguments, value[name])
		}
		compiled, err := formula.Compile(f.Expression, names)
		if err != nil {
			panic(err)
		}
		norm *= compiled.Eval(arguments, nil)
	}
	for _, r := range s.Rates {
		if t := value[r.Parameter]; r.Interpolation == model.Polynomial && math.Abs(t) < 1 {
			norm *= referencePolynomial(t, r.Up, r.Down)
		} else {
			norm *= math.Exp(referenceShift(t, 0.5, math.Log(r.Up), math.Log(r.Down), r.Interpolation))
		}
	}
	return norm
}

// referencePolynomial solves for the coefficients that match value, slope and curvature at both ends.
func referencePolynomial(t, up, down float64) float64 {
	u, d := math.Log(up), math.Log(down)
	a := mat.NewDense(6, 6, nil)
	for j := range 6 {
		n, sign := float64(j+1), math.Pow(-1, float64(j+1))
		a.SetCol(j, []float64{1, n, n * (n - 1), sign, -sign * n, sign * n * (n - 1)})
	}
	var c mat.VecDense
	if err := c.SolveVec(a, mat.NewVecDense(6, []float64{up - 1, up * u, up * u * u, down - 1, -down * d, down * d * d})); err != nil {
		panic(err)
	}
	sum := 1.0
	for j := range 6 {
		sum += c.AtVec(j) * math.Pow(t, float64(j+1))
	}
	return sum
}

func referenceShape(s model.Sample, value map[string]float64) []float64 {
	yields := make([]float64, len(s.Yields))
	for i, nominal := range s.Yields {
		shift := 0.0
		for _, shape := range s.Shapes {
			up, down, width := shape.Up[i]-nominal, shape.Down[i]-nominal, shape.Width
			if s.Morph.Logarithmic {
				up, down = math.Log(shape.Up[i]/nominal), math.Log(shape.Down[i]/nominal)
			}
			if width == 0 {
				width = 1
			}
			shift += referenceShift(value[shape.Parameter], width, up, down, shape.Interpolation)
		}
		if yields[i] = nominal + shift; s.Morph.Logarithmic {
			yields[i] = nominal * math.Exp(shift)
		}
		if s.Morph.Skew != nil {
			yields[i] += s.Morph.Skew[i] * shift * shift
		}
		if s.Morph.Clip {
			yields[i] = max(yields[i], 0)
		}
	}
	if s.Morph.Renormalise {
		floats.Scale(floats.Sum(s.Yields)/floats.Sum(yields), yields)
	}
	return yields
}
