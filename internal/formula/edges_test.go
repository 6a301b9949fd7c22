package formula

import (
	"math"
	"testing"
)

func TestRoundedKinksHaveTheirSlopes(t *testing.T) {
	const width, step = 0.1, 1e-7
	for expression, isKink := range map[string]bool{
		"abs(x-y)": true, "max(x*x,y)": true, "min(x,y*y)": true, "x>=y ? 3*x-2*y : x*x/y": true, "x<y ? 1 : 2": false, "x==y ? x : y": false,
	} {
		f, err := Compile(expression, []string{"x", "y"})
		if err != nil {
			t.Fatal(err)
		}
		for _, x := range []float64{0.97, 1.02} {
			gradient := make([]float64, 2)
			value, rounded := f.Rounded([]float64{x, 1}, gradient, width)
			if rounded != isKink || math.Abs(value-f.Eval([]float64{x, 1}, nil)) > width/4 {
				t.Errorf("%s at %v is %v, and rounded is %v", expression, x, value, rounded)
			}
			for i, moved := range [][]float64{{x + step, 1}, {x, 1 + step}} {
				ahead, _ := f.Rounded(moved, nil, width)
				if want := (ahead - value) / step; math.Abs(gradient[i]-want) > 1e-4 {
					t.Errorf("%s at %v has the slope %v, want %v", expression, x, gradient[i], want)
				}
			}
		}
	}
}

func TestEveryValueNearAnEdgeIsReachable(t *testing.T) {
	for expression, values := range map[string][]float64{"log(1+x)": {-1, -16, -17, -70, -1e6}, "pow(1+x,0.05)": {0.9, 0.4, 0.01, 0}} {
		plain, err := Compile(expression, []string{"x"})
		if err != nil {
			t.Fatal(err)
		}
		f, edges := plain.ForFitting()
		for _, want := range values {
			margin, exact := edges[0].MarginAt(want), math.Exp(want)
			if edges[0].Power > 0 {
				exact = math.Pow(want, 20)
			}
			if got := f.Eval([]float64{margin - 1}, nil); math.Abs(got-want) > 1e-7*max(math.Abs(want), 1) || math.Abs(margin-exact) > layer {
				t.Errorf("%s is %v at a margin of %v; want %v at %v", expression, got, margin, want, exact)
			}
		}
	}
}
