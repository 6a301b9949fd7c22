package cli

import (
	"math"
	"strings"
	"testing"

	"github.com/wilks-hep/wilks/infer"
	"github.com/wilks-hep/wilks/load"
)

// threeFactors has a region for each of its parameters, which fit to r = 3, norm_a = 2 and norm_b = 0.5.
const threeFactors = `bin S A B
observation 130 200 50
bin S S A B
process s known a b
process 0 1 2 3
rate 10 100 100 100
norm_a rateParam A a 1
norm_b rateParam B b 1
`

func TestPatternsBoundSetAndFixParameters(t *testing.T) {
	card := tempFile(t, "card.txt", threeFactors)
	for flags, want := range map[string][3]float64{
		"":                        {3, 2, 0.5},
		"--bounds norm_*=0.8,1.5": {3, 1.5, 0.8},
		"--bounds norm_*=,1.5 --bounds norm_a=1,": {3, 2, 0.5},
		"--bounds *=0.8,2.5":                      {2.5, 2, 0.8},
		"--bounds r=4,":                           {4, 2, 0.5},
		"--set *=7":                               {3, 2, 0.5},
		"--fix norm_?=1.2":                        {3, 1.2, 1.2},
		"--fix norm_b=3,*=1.1":                    {1.1, 1.1, 3},
		"--fix r=-2 --bounds norm_[a]=0,1":        {-2, 1, 0.5},
	} {
		var fit struct {
			Values map[string][]float64 `json:"mle_parameters"`
		}
		wilks(t, append([]string{"fit", card, "--method", "asymptotic", "--json"}, strings.Fields(flags)...)...).decode(&fit)
		for i, name := range []string{"r", "norm_a", "norm_b"} {
			if got := fit.Values[name][0]; math.Abs(got-want[i]) > 1e-4 {
				t.Errorf("%s: %s = %v, want %v", flags, name, got, want[i])
			}
		}
	}
	wilks(t, "fit", card, "--bounds", "nrom_*=0,1").fails(exitFailed, "nrom_*")
	wilks(t, "fit", card, "--bounds", "r=2,1").fails(exitUsage, "lower first")
	wilks(t, "fit", card, "--bounds", "norm_*=0,2", "--set", "norm_a=3").fails(exitFailed, `"norm_a"`, "outside its bounds")
	wilks(t, "limit", card, "--bounds", "r=1,5").fails(exitFailed, `"r"`, "needs 0")
}

func TestTheDefaultSeedIsThatOfGo(t *testing.T) {
	card := tempFile(t, "card.txt", threeFactors)
	m, err := load.Model(card, load.Options{})
	if err != nil {
		t.Fatal(err)
	}
	test, testErr := infer.Test(t.Context(), m, infer.Options{Method: infer.Toys, Toys: 100})
	validation, validationErr := infer.Validate(t.Context(), m, infer.ValidateOptions{Truth: infer.Truth{Mu: 1}, Toys: 100})
	if testErr != nil || validationErr != nil {
		t.Fatal(testErr, validationErr)
	}
	for flags, same := range map[string]bool{"": true, "--seed 0": true, "--seed 1": true, "--seed 2": false} {
		var typedTest infer.TestResult
		var typedValidation infer.ValidateResult
		common := append(strings.Fields(flags), card, "--toys", "100", "--json")
		wilks(t, append([]string{"test", "--method", "toys"}, common...)...).decode(&typedTest)
		wilks(t, append([]string{"validate", "--inject", "1"}, common...)...).decode(&typedValidation)
		if (typedTest.Z == test.Z) != same || (typedValidation.Bias == validation.Bias) != same {
			t.Errorf("%q gives Z = %v and the bias %v, and Go %v and %v", flags, typedTest.Z, typedValidation.Bias, test.Z, validation.Bias)
		}
	}
}

// measured has a background of 100 +- 10 under a signal of 10, which a control region with 120 events pulls up.
const measured = `bin S C
observation 130 120
bin S S C
process s b b
process 0 1 1
rate 10 100 100
k rateParam * b 1
k param 1 0.1
idle lnN - - 1.00001
experiment group = k idle
`

func fitOf(t *testing.T, card, flags string) (fit infer.FitResult) {
	t.Helper()
	wilks(t, append([]string{"fit", tempFile(t, "card.txt", card), "--method", "asymptotic", "--json"}, strings.Fields(flags)...)...).decode(&fit)
	return fit
}

func TestFixAndScaleSystematics(t *testing.T) {
	// The control region and a constraint of some width give 100 k + k (k - 1)/width^2 = 120.
	pulled := func(width float64) float64 {
		half := (1 - 100*width*width) / 2
		return half + math.Sqrt(half*half+120*width*width)
	}
	for flags, k := range map[string]float64{
		"":                                pulled(0.1),
		"--fix k":                         1,
		"--fix k --set k=1.25":            1.25,
		"--fix experiment":                1,
		"--fix experiment=0 --fix k":      1,
		"--fix group:experiment,k=0.9":    0.9,
		"--fix k=best":                    pulled(0.1),
		"--fix experiment=best":           pulled(0.1),
		"--scale-systematic k=0.5":        pulled(0.05),
		"--scale-systematic *=0,k=3":      pulled(0.3),
		"--scale-systematic experiment=0": 1,
	} {
		fit := fitOf(t, measured, flags)
		if got := fit.Values["k"][0]; math.Abs(got-k) > 1e-4 || math.Abs(fit.MuHat-(13-10*k)) > 1e-3 {
			t.Errorf("%s: k = %v and r = %v, want k = %v", flags, got, fit.MuHat, k)
		}
		if strings.Contains(flags, "--fix") && math.Abs(fit.MuError-math.Sqrt(130)/10) > 1e-3 {
			t.Errorf("%s: the error %v is not that of the count alone", flags, fit.MuError)
		}
	}
	card := tempFile(t, "card.txt", measured)
	wilks(t, "fit", card, "--fix", "k,k=best").fails(exitUsage, "already")
	wilks(t, "fit", card, "--fix", "k=bets").fails(exitFailed, "finite number")
	wilks(t, "fit", card, "--fix", "experimnet").fails(exitFailed, `"experiment"`)
	wilks(t, "fit", card, "--fix", "experiment=1,k=best").fails(exitFailed, "fixed already")
	wilks(t, "fit", card, "--scale-systematic", "r=2").fails(exitFailed, "free parameters")

	// Whatever the blinded region holds, nothing changes.
	for _, command := range []string{"fit", "limit"} {
		run := func(count string) string {
			card := tempFile(t, "card.txt", strings.Replace(measured, "130", count, 1))
			return wilks(t, command, card, "--blind", "S", "--fix", "k=best", "--method", "asymptotic", "--json").succeeds("k = 1.095").stdout
		}
		if a, b := run("130"), run("20"); a != b {
			t.Errorf("%s depends on blinded data:\n%s\n%s", command, a, b)
		}
	}
}

func TestScaleAndPOIFlags(t *testing.T) {
	for flags, want := range map[string]map[string]float64{
		"--scale s=pow(c,2)-1 --bounds c=0,":              {"c": 2},
		"--scale S/s=c>=0?c:0 --scale b=r --fix r=2":      {"c": 3, "norm_b": 0.25},
		"--scale s=x --scale known=y --fix y=1.1 --poi x": {"x": 2},
	} {
		fit := fitOf(t, threeFactors, flags)
		for name, value := range want {
			if got := fit.Values[name]; len(got) != 1 || math.Abs(got[0]-value) > 1e-4 {
				t.Errorf("%s: %s = %v, want %v", flags, name, got, value)
			}
		}
	}
	if fit := fitOf(t, threeFactors+"nuisance edit freeze norm_a\n", "--poi norm_a"); math.Abs(fit.MuHat-2) > 1e-4 {
		t.Errorf("naming a fixed parameter gives %v, want 2", fit.MuHat)
	}
	card := tempFile(t, "card.txt", threeFactors)
	wilks(t, "inspect", card, "--scale", "s=x", "--scale", "known=y").succeeds("Parameters of interest", "x, y")
	wilks(t, "fit", card, "--scale", "s").fails(exitUsage, "a sample and a formula")
}

func TestInspectMarksValidationRegions(t *testing.T) {
	card := tempFile(t, "card.txt", "bin a b\nobservation 5 6\nbin a a b\nprocess s bkg bkg\nprocess 0 1 1\nrate 1 4 5\n")
	wilks(t, "inspect", card, "--validation", "b").succeeds("b (validation)")
	wilks(t, "inspect", card, "--validation", "b", "--json").succeeds(`"validation": true`)
}

func TestACoefficientsRangeNeedNotHoldTheDefaultTestedValue(t *testing.T) {
	card := tempFile(t, "card1.txt", "bin a\nobservation 110\nbin a\nprocess s\nprocess 0\nrate 100\n")
	args := []string{"test", card, "--method", "asymptotic", "--scale", "s=1+c", "--set", "c=0", "--bounds", "c=-0.5,0.5"}
	wilks(t, args...).succeeds("c = 0, is not rejected")
	wilks(t, append(args, "--test-poi", "1")...).fails(1, "from -0.5 to 0.5")
	args[0], args[1] = "grid", strings.Replace(card, "card1.txt", "card{mass}.txt", 1)
	wilks(t, args...).succeeds("Lower limit")
}
