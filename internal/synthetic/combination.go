package synthetic

import (
	"fmt"
	"math/rand/v2"

	"github.com/wilks-hep/wilks/model"
)

// Combination joins some models from a generator, such as Random. They share the signal strength and the luminosity.
func Combination(rng *rand.Rand, generate func(*rand.Rand) *model.Model, count int) (*model.Model, error) {
	parts, own := make([]model.Part, count), map[string]bool{}
	var options model.CombineOptions
	for k := range parts {
		parts[k] = model.Part{Model: generate(rng), Label: fmt.Sprint("part", k)}
		for _, p := range parts[k].Model.Parameters {
			if set, _, _ := model.SplitElement(p.Name); !own[set] && set != "mu" && set != "lumi" {
				own[set], options.Separate = true, append(options.Separate, set)
			}
		}
	}
	return model.Combine(parts, options)
}
