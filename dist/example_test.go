package dist_test

import (
	"fmt"

	"github.com/wilks-hep/wilks/dist"
)

// The chance of 41 or more events where 3 are expected, and its significance.
func Example() {
	logP := dist.Poisson{Mean: 3}.LogSurvival(40)
	fmt.Printf("ln p = %.2f, Z = %.2f\n", logP, dist.Normal{Sigma: 1}.InverseLogSurvival(logP))
	// Output: ln p = -71.92, Z = 11.71
}

func ExampleSum() {
	die := dist.DiscreteUniform{Min: 1, Max: 6}
	dice := dist.Sum(die, die)
	fmt.Printf("mode %g, with chance %.4f\n", dist.Mode(dice), dist.PDF(dice, 7))
	// Output: mode 7, with chance 0.1667
}

// One track in ten is a kaon. A tagger accepts 95% of kaons and 5% of the rest.
func ExampleBayes() {
	posterior, tagged, err := dist.Bayes([]float64{0.1, 0.9}, []float64{0.95, 0.05})
	if err != nil {
		panic(err)
	}
	fmt.Printf("%.2f are tagged, with purity %.3f\n", tagged, posterior[0])
	// Output: 0.14 are tagged, with purity 0.679
}

func ExampleCombinations() {
	fmt.Println(dist.Permutations(5, 2), dist.Combinations(52, 5), dist.Partitions(13, 13, 13, 13))
	// Output: 20 2598960 53644737765488792839237440000
}
