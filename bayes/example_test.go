package bayes_test

import (
	"context"
	"fmt"
	"log"

	"github.com/wilks-hep/wilks/bayes"
	"github.com/wilks-hep/wilks/model"
)

// Three events are seen where the background is 1.5 and the signal would add one.
func ExamplePosterior() {
	m := &model.Model{
		POI:        "mu",
		Parameters: []model.Parameter{model.Normalisation("mu")},
		Channels: []model.Channel{{Name: "SR", Data: []float64{3}, Samples: []model.Sample{
			{Name: "signal", Yields: []float64{1}, Factors: []model.Factor{{Parameter: "mu"}}},
			{Name: "background", Yields: []float64{1.5}},
		}}},
	}
	r, err := bayes.Posterior(context.Background(), m, bayes.Options{PriorOdds: 0.1})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("mu < %.3f, mode %.2f, Bayes factor %.3f: %s\n", r.Limit, r.MAP, r.BayesFactor, r.Decision)
	// Output: mu < 6.355, mode 1.50, Bayes factor 1.703: no signal
}
