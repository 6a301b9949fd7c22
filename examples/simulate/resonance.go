package main

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"

	"go-hep.org/x/hep/hbook"
)

// The dilepton mass spectrum, in GeV, and the resonance that the data hold.
const (
	lowMass, highMass  = 300, 2700
	injectedMass       = 1200
	injectedStrength   = 0.4
	generatedResonance = 20000
)

func spectrum() *hbook.H1D { return hbook.NewH1D(48, lowMass, highMass) }

// A continuum is a background that falls as a power of the mass.
type continuum struct {
	name string
	// events is the number expected above lowMass.
	events, power float64
	simulated     int
}

// simulate draws masses flat in their logarithm and weights them, so that the tail is well filled.
// scale multiplies each mass, as a miscalibrated detector would.
func (c continuum) simulate(seed uint64, scale float64) *hbook.H1D {
	const from, to = 0.9 * lowMass, 1.5 * highMass
	random, h := stream(seed), spectrum()
	for range c.simulated {
		mass := from * math.Pow(to/from, random.Float64())
		perLogMass := c.events * (c.power - 1) * math.Pow(mass/lowMass, 1-c.power)
		h.Fill(mass*scale, perLogMass*math.Log(to/from)/float64(c.simulated))
	}
	return h
}

// resonanceCrossSection is in picobarns.
func resonanceCrossSection(mass float64) float64 { return 2.2e-3 * math.Pow(mass/1400, -4.2) }

// resonance returns unweighted events of a peak with a radiative tail, and their cutflow.
func resonance(random *rand.Rand, mass float64) (peak, cutflow *hbook.H1D) {
	peak, cutflow = spectrum(), hbook.NewH1D(2, 0, 2)
	for range generatedResonance {
		cutflow.Fill(0.5, 1)
		if random.Float64() > 0.55*(1-math.Exp(-mass/450)) {
			continue
		}
		cutflow.Fill(1.5, 1)
		measured := mass * (1 + 0.035*random.NormFloat64())
		if random.Float64() < 0.1 {
			measured *= 1 - 0.08*random.ExpFloat64()
		}
		peak.Fill(measured, 1)
	}
	return peak, cutflow
}

func writeResonance(dir string) error {
	var simple, backgrounds folder
	var truth []*hbook.H1D
	for i, c := range []continuum{{"drell_yan", 70000, 3.5, 400000}, {"top", 22000, 4.6, 60000}, {"diboson", 6000, 3.3, 30000}} {
		seed := uint64(i + 1)
		simple.add(c.name, c.simulate(seed, 1))
		backgrounds.add("SR/"+c.name, c.simulate(seed, 1))
		backgrounds.add("SR/"+c.name+"_scale_up", c.simulate(seed, 1.005))
		backgrounds.add("SR/"+c.name+"_scale_down", c.simulate(seed, 0.995))
		c.simulated = 3e6
		if truth = append(truth, c.simulate(seed+10, 1)); c.name == "top" {
			// Electron-muon pairs: the same top production, with none of the rest.
			backgrounds.add("CR/data", observe(stream(20), c.simulate(21, 1)))
			c.simulated = 60000
			backgrounds.add("CR/top", c.simulate(22, 1))
			backgrounds.add("CR/top_scale_up", c.simulate(22, 1.005))
			backgrounds.add("CR/top_scale_down", c.simulate(22, 0.995))
		}
	}
	peak, _ := resonance(stream(30), injectedMass)
	peak = scaled(peak, resonanceCrossSection(injectedMass)*luminosity/generatedResonance)
	data := observe(stream(31), append(truth, scaled(peak, injectedStrength))...)
	simple.add("signal", scaled(peak, 0.5))
	simple.add("data", data)
	backgrounds.add("SR/data", data)
	return errors.Join(simple.write(dir, "dilepton.root"), backgrounds.write(dir, "resonance", "histograms.root"), writeMasses(dir))
}

func writeMasses(dir string) error {
	var signals folder
	table := []byte("mass [GeV],cross_section [fb],theory_uncertainty [%]\n")
	for mass := 400.0; mass <= 2350; mass += 50 {
		peak, cutflow := resonance(stream(uint64(mass)), mass)
		signals.add(fmt.Sprintf("zprime_%g/SR", mass), peak)
		signals.add(fmt.Sprintf("zprime_%g/cutflow", mass), cutflow)
		table = fmt.Appendf(table, "%g,%.4g,%.1f\n", mass, 1000*resonanceCrossSection(mass), 4+mass/250)
	}
	return errors.Join(signals.write(dir, "resonance", "signals.root"), os.WriteFile(filepath.Join(dir, "resonance", "cross_sections.csv"), table, 0o666))
}
