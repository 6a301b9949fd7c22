package present_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/wilks-hep/wilks/infer"
	"github.com/wilks-hep/wilks/model"
	"github.com/wilks-hep/wilks/present"
)

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

// One compiled model is evaluated, tested and limited. It has one bin, which expects 20 mu + 100 events and saw 100.
func Example_compiled() {
	compiled := must(infer.Compile(&model.Model{
		POI: "mu", Parameters: []model.Parameter{model.Normalisation("mu")},
		Channels: []model.Channel{{Name: "SR", Data: []float64{100}, Samples: []model.Sample{
			{Name: "signal", Yields: []float64{20}, Factors: []model.Factor{{Parameter: "mu"}}},
			{Name: "background", Yields: []float64{100}},
		}}},
	}))

	x := must(compiled.Values(infer.Hypothesis{"mu": 1}))
	nll, gradient, err := compiled.NLL(x)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("yields %v, -ln L %.3f, gradient %.3f\n", must(compiled.Yields(x))[0], nll, gradient)

	// The two questions share their fit to the data.
	ctx, options := context.Background(), infer.Options{Method: infer.Asymptotic}
	test := must(compiled.Test(ctx, options))
	limit := must(compiled.Limit(ctx, options))
	fmt.Printf("CLs %.4f, mu < %.3f\n", test.CLs, limit.Limit)

	folder := must(os.MkdirTemp("", "figures"))
	err = present.Limit(limit).Save(filepath.Join(folder, "limit.pdf"))
	fmt.Println("saved:", errors.Join(err, os.RemoveAll(folder)) == nil)
	// Output:
	// yields [[20] [100]], -ln L 4.990, gradient [3.333]
	// CLs 0.0601, mu < 1.045
	// saved: true
}
