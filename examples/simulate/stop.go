package main

import (
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"

	"go-hep.org/x/hep/hbook"
)

// The search for a top squark that decays to a top quark and a neutralino, in missing momentum (GeV).
// Its three signal regions are ranges of this one spectrum, so they overlap.
const (
	lowMissing     = 200
	generatedStops = 20000
)

func missingMomentum() *hbook.H1D { return hbook.NewH1D(16, lowMissing, 1000) }

// falling simulates a background that falls exponentially, drawn with a longer tail and weighted back.
func falling(seed uint64, events, slope float64, simulated int) *hbook.H1D {
	random, h := stream(seed), missingMomentum()
	for range simulated {
		x := 2 * random.ExpFloat64()
		h.Fill(min(lowMissing+slope*x, 999), events/float64(simulated)*2*math.Exp(-x/2))
	}
	return h
}

// stopCrossSection is in picobarns.
func stopCrossSection(mass float64) float64 { return 0.6 * math.Pow(mass/500, -6.4) }

// stops returns unweighted events, whose missing momentum shrinks towards the kinematic edge.
func stops(stop, neutralino float64) *hbook.H1D {
	random, h := stream(uint64(1000*stop+neutralino)), missingMomentum()
	momentum := (stop*stop - neutralino*neutralino) / (2 * stop)
	efficiency := 0.3 * (1 - math.Exp(-(stop-neutralino-173)/250))
	for range generatedStops {
		missing := momentum*math.Hypot(random.NormFloat64(), random.NormFloat64())*0.8 + 40*random.NormFloat64()
		if random.Float64() < efficiency && missing > lowMissing {
			h.Fill(min(missing, 999), 1)
		}
	}
	return h
}

func writeStop(dir string) error {
	var backgrounds, signals folder
	backgrounds.add("ttbar", falling(41, 7000, 75, 100000))
	backgrounds.add("zjets", falling(42, 1500, 130, 50000))
	excess := scaled(stops(1000, 300), 0.4*stopCrossSection(1000)*luminosity/generatedStops)
	backgrounds.add("data", observe(stream(43), falling(44, 7000, 75, 2e6), falling(45, 1500, 130, 2e6), excess))

	table := []byte("m_stop [GeV],cross_section [pb],theory_uncertainty [%]\n")
	for stop := 400.0; stop <= 1600; stop += 100 {
		table = fmt.Appendf(table, "%g,%.4g,%.1f\n", stop, stopCrossSection(stop), 6+stop/200)
		for neutralino := 0.0; neutralino <= min(stop-200, 800); neutralino += 100 {
			signals.add(fmt.Sprintf("stop_%g_%g", stop, neutralino), stops(stop, neutralino))
		}
	}
	return errors.Join(backgrounds.write(dir, "stop", "histograms.root"), signals.write(dir, "stop", "signals.root"),
		os.WriteFile(filepath.Join(dir, "stop", "cross_sections.csv"), table, 0o666))
}
