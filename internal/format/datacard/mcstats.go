package datacard

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/wilks-hep/wilks/internal/suggest"
	"github.com/wilks-hep/wilks/model"
)

// mcStats is an autoMCStats line.
type mcStats struct {
	line int
	// threshold is the effective number of simulated events up to which a count is Poisson.
	threshold     float64
	includeSignal bool
	// unnormalised is hist-mode 2: variations are morphed as they are, with no log-normal for their integrals.
	unnormalised bool
}

func (c *card) readMCStats(number int, pattern string, args []string) error {
	values, err := numbers(args)
	if err != nil || len(values) < 1 || len(values) > 3 {
		return errors.New("write CHANNEL autoMCStats THRESHOLD [INCLUDE-SIGNAL] [HIST-MODE], each a number")
	}
	settings := [3]float64{0, 0, 1}
	copy(settings[:], values)
	if mode := settings[2]; mode != 1 && mode != 2 {
		return fmt.Errorf("autoMCStats has no hist-mode %g; give 1 or 2", mode)
	}
	found := false
	for i := range c.channels {
		if ch := &c.channels[i]; matchesWildcard(pattern, ch.name) {
			ch.mcStats, found = &mcStats{number, settings[0], settings[1] != 0, settings[2] == 2}, true
		}
	}
	if !found {
		c.notef(number, "autoMCStats does nothing, since no channel matches %q; %s", pattern, suggest.Phrase(pattern, c.channelNames()))
	}
	return nil
}

// addMCStats gives a channel's processes their per-bin modifiers, and returns the parameters of those.
func (c *card) addMCStats(ch *channel, members []*process) []model.Parameter {
	if ch.mcStats == nil || ch.mcStats.threshold < 0 {
		return nil
	}
	members = slices.DeleteFunc(slices.Clone(members), func(p *process) bool { return p.nominal == nil })
	if len(members) == 0 {
		c.notef(ch.mcStats.line, "autoMCStats does nothing in channel %q, which has no histograms", ch.name)
		return nil
	}
	var parameters []model.Parameter
	for bin := range members[0].Yields {
		parameters = ch.mcStats.addBin(parameters, "prop_bin"+ch.name+"_bin"+strconv.Itoa(bin), members, bin)
	}
	for i := range parameters {
		parameters[i].Groups = []string{"autoMCStats"}
	}
	return parameters
}

// addBin gives a bin one Gaussian for its total if it holds enough simulated events, and else a parameter per process.
func (s *mcStats) addBin(parameters []model.Parameter, name string, members []*process, bin int) []model.Parameter {
	var sum, variance float64
	for _, p := range members {
		if yield, sigma := p.simulated(bin); s.includeSignal || !p.column.signal {
			sum, variance = sum+p.start*yield, variance+p.start*p.start*sigma*sigma
		}
	}
	if variance == 0 {
		return parameters
	}
	if math.Round(sum*sum/variance) > s.threshold {
		for _, p := range members {
			p.addBinError(name, bin)
		}
		return append(parameters, unitGaussian(name, 7))
	}
	for _, p := range members {
		yield, sigma := p.simulated(bin)
		if sigma == 0 {
			continue
		}
		own := name + "_" + p.Name
		if count := math.Round(yield * yield / (sigma * sigma)); yield >= 0.999*sigma && count <= s.threshold {
			p.addBinFactor(own, bin)
			factor := poissonParameter(count, count, 1)
			factor.Name = own
			parameters = append(parameters, factor)
		} else {
			p.addBinError(own, bin)
			parameters = append(parameters, unitGaussian(own, 7))
		}
	}
	return parameters
}

// simulated returns a bin's nominal yield, clipped, and its error. Without sums of squared weights, entries count 1 each.
func (p *process) simulated(bin int) (yield, sigma float64) {
	variance := math.Abs(p.nominal.Sums[bin])
	if p.nominal.Variances != nil {
		variance = p.nominal.Variances[bin]
	}
	return max(p.Yields[bin], 0), p.weight * math.Sqrt(variance)
}

func (p *process) addBinError(name string, bin int) {
	_, sigma := p.simulated(bin)
	if sigma == 0 {
		return
	}
	if bins := len(p.Yields); p.BinErrors == nil {
		p.BinErrors = []model.BinError{{Parameters: make([]string, bins), Errors: make([]float64, bins)}}
	}
	p.BinErrors[0].Parameters[bin], p.BinErrors[0].Errors[bin] = name, sigma
}

func (p *process) addBinFactor(name string, bin int) {
	if p.BinFactors == nil {
		p.BinFactors = []model.BinFactor{{Parameters: make([]string, len(p.Yields))}}
	}
	p.BinFactors[0].Parameters[bin] = name
}
