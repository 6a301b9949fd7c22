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
