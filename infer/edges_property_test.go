package infer

import (
	"flag"
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/wilks-hep/wilks/dist"
	"github.com/wilks-hep/wilks/internal/stream"
	"github.com/wilks-hep/wilks/model"
)

var edgeModels = flag.Int("edge-models", 14, "the number of random models with a formula's edge")

// An edgeFactor is 1 + a g(u). The brute force moves g itself, from which u follows without loss.
type edgeFactor struct {
	g        string
	u        func(g float64) float64
	from, to float64
}

var edgeFactors = []edgeFactor{
	{"log(U)", math.Exp, -1e6, 3},
	{"(pow(U,0.3)-1)", func(g float64) float64 { return math.Pow(1+g, 1/0.3) }, -1, 2},
	{"(sqrt(U)-1)", func(g float64) float64 { return (1 + g) * (1 + g) }, -1, 3},
	{"(pow(U,0.05)-1)", func(g float64) float64 { return math.Pow(1+g, 20) }, -1, 0.2},
	{"log10(U)", func(g float64) float64 { return math.Pow(10, g) }, -1e6, 2},
	{"asin(U-1)", func(g float64) float64 { return 1 + math.Sin(g) }, -math.Pi / 2, math.Pi / 2},
	{"atanh(U-1)", func(g float64) float64 { return 1 + math.Tanh(g) }, -1e6, 1e6},
}

// edgeModel has one or two bins whose background has such a factor, where u is measured to be 1 +- sigma
// through one parameter or two. It also returns the profile of -ln L.
func edgeModel(seed int) (*model.Model, func(mu float64) float64) {
	rng := stream.New(uint64(seed))
	between := func(low, high float64) float64 { return low + (high-low)*rng.Float64() }
	factor, a, sigma := edgeFactors[seed%len(edgeFactors)], between(0.1, 0.6), between(0.25, 1)
	var s, b, n []float64
	size, truth := math.Pow(10, between(1, 3.5)), between(0.6, 1.1)
	for i := range 1 + rng.IntN(2) {
		b = append(b, size*between(0.2, 1))
		s = append(s, math.Sqrt(b[i])*between(0.2, 2))
		n = append(n, dist.Poisson{Mean: truth*b[i] + s[i]*between(0, 2)}.Rand(rng))
	}
	u, names, parameters := "1+x0", []string{"x"}, []model.Parameter{gaussianOf("x", sigma)}
	if seed%2 == 1 {
		u, names, parameters = "1+x0-2*x1", []string{"x", "y"}, []model.Parameter{gaussianOf("x", 0.6*sigma), gaussianOf("y", 0.4*sigma)}
	}
	expression := fmt.Sprintf("1+%v*%s", a, strings.ReplaceAll(factor.g, "U", u))
	m := region(n, []model.Sample{scaled("s", "mu", s...), withFormula("b", expression, names, b...)}, parameters...)
	return m, func(mu float64) float64 {
		objective := func(g float64) float64 {
			sum := math.Pow((factor.u(g)-1)/sigma, 2) / 2
			for i := range n {
				mean := mu*s[i] + b[i]*(1+a*g)
				if mean <= 0 && n[i] > 0 {
					return math.Inf(1)
				}
				sum += halfDeviance(n[i], max(mean, 0))
			}
			return sum
		}
		lowest := math.Inf(1)
		for reach := 0.03; reach < 2e6; reach *= 8 {
			lowest = min(lowest, least(objective, max(-reach, factor.from), min(reach, factor.to)))
		}
		return lowest
	}
}

func TestRandomEdgesAgainstBruteForce(t *testing.T) {
	for seed := range *edgeModels {
		m, profile := edgeModel(seed)
		t.Run(fmt.Sprint(seed, " ", m.Channels[0].Samples[1].Formulas[0].Expression), func(t *testing.T) {
			scan := diagnosed(t, Scan, m, ScanOptions{X: ScanRange{"mu", 0, 40}, Points: 9})
			lowest := profile(diagnosed(t, Fit, m, FitOptions{Method: Asymptotic}).MuHat)
			for i, mu := range scan.Axes[0].Values {
				within(t, fmt.Sprint("-2 delta ln L at ", mu), scan.Line.Rise[i], 2*(profile(mu)-lowest), 1e-3)
			}
			const highestPlateau = 25 // above which CLs falls below 0.05 whatever the expected statistic
			height := 2 * (profile(1e4) - lowest)
			limit, err := Limit(t.Context(), m, asymptotically)
			if err != nil { // which is right if any signal fits about as well as the best
				if height > 0.1 || !strings.Contains(err.Error(), `"mu" from "x"`) {
					t.Errorf("-2 delta ln L reaches %v, and the limit fails: %v", height, err)
				}
				return
			}
			if math.IsNaN(limit.Limit) && (height > highestPlateau || !hasNote(limit.Notes, `"x"`, "edge")) {
				t.Errorf("there is no limit, where -2 delta ln L reaches %v; the notes are %q", height, limit.Notes)
			}
			if r := answer(t, Test, m, Options{Mu: 3, Method: Toys, Toys: 100}); r.ToysFailed > 0 {
				t.Errorf("%d toys failed", r.ToysFailed)
			}
			if seed < 14 && seed%7%3 == 1 { // toys for them all would take long
				answer(t, Limit, m, Options{})
			}
		})
	}
}

// A sample has a rate and a shape that one parameter moves, and either may have a kink at its nominal value.
// A free factor on another lets the data choose between the two sides.
func TestRandomKinksAgainstBruteForce(t *testing.T) {
	for seed := range 3 * *edgeModels {
		rng := stream.New(uint64(seed))
		vary := func(size float64) float64 { return 1 + size*(2*rng.Float64()-1) }
		piecewise := func(x, up, down float64) float64 { return 1 + max(x, 0)*(up-1) - min(x, 0)*(down-1) }
		up, down, centre := vary(0.3), vary(0.3), float64(seed%3/2)
		s, b := []float64{10, 3, 1}, []float64{60, 100, 200}
		shape := model.Shape{Parameter: "x", Interpolation: model.Piecewise}
		var n []float64
		for i := range b {
			shape.Up, shape.Down = append(shape.Up, b[i]*vary(0.15)), append(shape.Down, b[i]*vary(0.15))
			n = append(n, math.Round(b[i]*vary(0.25)))
		}
		x, background := model.Systematic("x"), model.Sample{Name: "b", Yields: b}
		rate := func(x float64) float64 { return piecewise(x-centre, up, down) }
		if seed%3 == 0 {
			background.Rates = []model.Rate{{Parameter: "x", Up: up, Down: down, Interpolation: model.Piecewise}}
			rate = func(x float64) float64 { return math.Pow(up, max(x, 0)) * math.Pow(down, max(-x, 0)) }
		} else {
			size := [...]string{"abs(T)", "max(T,-T)", "(T<0 ? -T : T)", "-min(-T,T)"}[seed%4]
			expression := fmt.Sprintf("1+(%v)*T+(%v)*%s", (up-down)/2, (up+down)/2-1, size)
			background = withFormula("b", strings.ReplaceAll(expression, "T", fmt.Sprintf("(x0-%v)", centre)), []string{"x"}, b...)
		}
		background.Shapes, x.Init, x.Constraint.Observed = []model.Shape{shape}, centre, centre
		m := region(n, []model.Sample{scaled("s", "mu", s...), background, scaled("c", "k", 10, 30, 20)}, x, model.Normalisation("k"))
		m.Parameters[2].Max = 2
		profile := func(mu float64) float64 {
			atX := func(x float64) float64 {
				return (x-centre)*(x-centre)/2 + leastOfConvex(func(k float64) (sum float64) {
					for i, c := range []float64{10, 30, 20} {
						sum += halfDeviance(n[i], max(mu*s[i]+k*c+b[i]*rate(x)*piecewise(x, shape.Up[i]/b[i], shape.Down[i]/b[i]), 1e-9))
					}
					return sum
				}, 0, 2)
			}
			lowest := math.Inf(1)
			for from := -7.0; from < 8; from += 0.5 { // pieces so short that each has one minimum
				lowest = min(lowest, leastOfConvex(atX, from, from+0.5))
			}
			return lowest
		}
		r, err := Scan(t.Context(), m, ScanOptions{X: ScanRange{"mu", 0, 6}, Points: 7})
		if err != nil {
			t.Errorf("seed %d: %v", seed, err)
			continue
		}
		null := profile(0)
		for _, i := range []int{2, 4, 6} {
			mu := r.Axes[0].Values[i]
			within(t, fmt.Sprint("seed ", seed, ": the profile at ", mu), r.Line.Rise[i]-r.Line.Rise[0], 2*(profile(mu)-null), 2e-3)
		}
	}
}

// leastOfConvex returns the minimum of a convex function by ternary search.
func leastOfConvex(f func(float64) float64, low, high float64) float64 {
	for high-low > 2e-5 {
		if a, b := (3*low+2*high)/5, (2*low+3*high)/5; f(a) < f(b) {
			high = b
		} else {
			low = a
		}
	}
	return f(low)
}
