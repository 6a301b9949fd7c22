package cli

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/wilks-hep/wilks/infer"
)

// With 1e10 events in a bin the counts are Gaussian, y = R r with unit variance in units of 1e5 events. Then the
// estimate is C R'y and its covariance C = inverse(R'R + A'A/delta^2), where the rows of A are the curvatures.
func TestRegularisationOfALinearGaussianModel(t *testing.T) {
	const unit, background, delta = 1e5, 1e10, 0.2
	response := mat.NewDense(4, 4, []float64{6, 3, 1, 0.1, 3, 5, 3, 1, 1, 3, 5, 3, 0.1, 1, 3, 6})
	y := mat.NewVecDense(4, []float64{12, 9, 15, 8})
	lines := [5]string{"bin b0 b1 b2 b3\nobservation", "\nbin", "\nprocess", "\nprocess", "\nrate"}
	var scales []string
	for bin := range 4 {
		lines[0] += fmt.Sprint(" ", background+unit*y.AtVec(bin))
		for k, rate := range append(mat.Row(nil, bin, response), background/unit) {
			lines[1], lines[2] = lines[1]+fmt.Sprint(" b", bin), lines[2]+fmt.Sprint(" p", k)
			lines[3], lines[4] = lines[3]+fmt.Sprint(" ", k-3), lines[4]+fmt.Sprint(" ", unit*rate)
		}
		scales = append(scales, fmt.Sprintf("--scale=p%d=r%[1]d", 3-bin))
	}
	text := fmt.Sprint(lines[0], lines[1], lines[2], lines[3], lines[4], "\n")
	plain := slices.Concat([]string{tempFile(t, "card.txt", text), "--regularise", "r*=0.2"}, scales)
	stated := append([]string{tempFile(t, "card.txt", text+"c1 constr r0-2*r1+r2 0.2\nc2 constr @0-2*@1+@2 r1,r2,r3 delta[0.2]")}, scales...)

	curvature := mat.NewDense(2, 4, []float64{1, -2, 1, 0, 0, 1, -2, 1})
	var covariance, penalty, unfolding mat.Dense
	covariance.Mul(response.T(), response)
	penalty.Mul(curvature.T(), curvature)
	penalty.Scale(1/(delta*delta), &penalty)
	covariance.Add(&covariance, &penalty)
	if err := covariance.Inverse(&covariance); err != nil {
		t.Fatal(err)
	}
	unfolding.Mul(&covariance, response.T())
	unfold := func(y mat.Vector) *mat.VecDense {
		var r mat.VecDense
		r.MulVec(&unfolding, y)
		return &r
	}
	fold := func(r ...float64) *mat.VecDense {
		var y mat.VecDense
		y.MulVec(response, mat.NewVecDense(4, r))
		return &y
	}
	near := func(what string, got, want float64) {
		t.Helper()
		if !(math.Abs(got-want) < 2e-4) {
			t.Errorf("%s is %.6f, want %.6f", what, got, want)
		}
	}
	requireFit := func(want *mat.VecDense, args ...string) {
		t.Helper()
		type fitted struct {
			Name         string
			Value, Error float64
			Interval     [2]float64
		}
		var fit struct{ Parameters []fitted }
		wilks(t, append([]string{"fit", "--json", "--method=asymptotic"}, args...)...).decode(&fit)
		for i := range 4 {
			name, sigma := fmt.Sprint("r", i), math.Sqrt(covariance.At(i, i))
			p := fit.Parameters[slices.IndexFunc(fit.Parameters, func(p fitted) bool { return p.Name == name })]
			near(name, p.Value, want.AtVec(i))
			near(name+"'s error", p.Error, sigma)
			near(name+"'s upper end", p.Interval[1], want.AtVec(i)+sigma)
		}
	}
	requireFit(unfold(y), plain...)
	requireFit(unfold(y), stated...)
	requireFit(unfold(fold(1, 3, 1, 1)), append(plain, "--asimov", "r0=1,r1=3,r2=1,r3=1")...) // The penalty stays, and so shows its bias.

	// Without r1 the penalty pulls it up, and the median limit lies 1.96 sigma above that.
	var limit struct {
		Expected [5]float64 `json:"limit_exp"`
	}
	wilks(t, append([]string{"limit", "--json", "--method=asymptotic", "--poi=r1", "--expected=prefit"}, plain...)...).decode(&limit)
	near("the median limit", limit.Expected[2], unfold(fold(1, 0, 1, 1)).AtVec(1)+1.959964*math.Sqrt(covariance.At(1, 1)))

	// Toys keep the penalty too, so their estimates have its bias, and the variance C R'R C.
	var toys struct{ Bias, Variance infer.Measured }
	wilks(t, append([]string{"validate", "--json", "--poi=r1", "--inject=3", "--toys=2000"}, plain...)...).decode(&toys)
	variance := mat.Dot(unfolding.RowView(1), unfolding.RowView(1))
	if bias := unfold(fold(1, 3, 1, 1)).AtVec(1) - 3; math.Abs(toys.Bias.Value-bias) > 4*math.Sqrt(variance/2000) || math.Abs(toys.Variance.Value/variance-1) > 4*math.Sqrt(2.0/2000) {
		t.Errorf("the toys give %+v, want the bias %g and the variance %g", toys, bias, variance)
	}

	wilks(t, append([]string{"convert"}, plain...)...).fails(exitFailed, "regularised")
	wilks(t, "fit", stated[0]).fails(exitFailed, `card.txt: penalty "c1": there is no parameter "r0", which --scale can add`)
}
