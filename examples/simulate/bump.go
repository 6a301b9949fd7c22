package main

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"

	"gonum.org/v1/gonum/integrate/quad"
	"gonum.org/v1/gonum/stat/distuv"
)

// writeBump writes a falling spectrum of dijet masses, in bins that grow with the resolution, and with a small peak at 2.6 TeV.
func writeBump(dir string) error {
	const (
		energy, lowest, highest = 13600.0, 1200.0, 6000.0 // GeV
		growth                  = 1.03
		background, signal      = 1e6, 300.0
		mass, resolution        = 2600.0, 0.04
		nodes                   = 200
	)
	falling := func(m float64) float64 { return math.Pow(1-m/energy, 8.5) / math.Pow(m/energy, 5.2) }
	whole := quad.Fixed(falling, lowest, highest, nodes, nil, 0)
	peak, random := distuv.Normal{Mu: mass, Sigma: resolution * mass}, stream(60)
	var text strings.Builder
	fmt.Fprintf(&text, "# Simulated: a million events on a falling curve, and %g in a peak at %g GeV.\nlow,high,data\n", signal, mass)
	for low, high := lowest, 0.0; low < highest; low = high {
		high = math.Round(growth * low)
		if high*math.Sqrt(growth) > highest {
			high = highest
		}
		mean := background*quad.Fixed(falling, low, high, nodes, nil, 0)/whole + signal*(peak.CDF(high)-peak.CDF(low))
		fmt.Fprintf(&text, "%g,%g,%g\n", low, high, distuv.Poisson{Lambda: mean, Src: random}.Rand())
	}
	if err := os.MkdirAll(filepath.Join(dir, "bump"), 0o777); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, "bump", "dijet.csv"), []byte(text.String()), 0o666)
}
