package mc_test

import (
	"context"
	"fmt"
	"log"

	"github.com/wilks-hep/wilks/dist"
	"github.com/wilks-hep/wilks/mc"
)

func ExamplePropagate() {
	power := mc.Function{Name: "power", Value: func(x []float64) float64 { return x[0] * x[1] }}
	p, err := mc.Propagate(context.Background(), []mc.Function{power}, []mc.Input{
		{Name: "voltage", Distribution: dist.Normal{Mean: 10, Sigma: 0.3}},
		{Name: "current", Distribution: dist.Normal{Mean: 2, Sigma: 0.08}},
	}, mc.PropagateOptions{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.1f +- %.1f\n", p.Outputs[0].Value, p.Outputs[0].Error)
	// Output: 20.0 +- 1.0
}

func ExampleIntegrate() {
	square := []dist.Uniform{{Min: 0, Max: 1}, {Min: 0, Max: 1}}
	e, err := mc.Integrate(context.Background(), func(x []float64) float64 { return x[0] * x[1] }, square, 100000, mc.Stream(1))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.2f +- %.4f\n", e.Value, e.Error)
	// Output: 0.25 +- 0.0007
}
