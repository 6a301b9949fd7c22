package cli

import (
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/spf13/cobra"

	"github.com/wilks-hep/wilks/internal/quantity"
	"github.com/wilks-hep/wilks/mc"
	"github.com/wilks-hep/wilks/present"
	"github.com/wilks-hep/wilks/present/plot"
)

// A processKind holds what differs between events in time and successes among trials.
type processKind struct {
	draw          func(rate, end float64, r *rand.Rand) (mc.Arrivals, error)
	merge         func(a, b float64) float64
	length, clock string
}

func poissonProcessCommand() *cobra.Command {
	return processKind{mc.PoissonProcess, func(a, b float64) float64 { return a + b }, "duration", "Time"}.command(&cobra.Command{
		Use:     "poisson-process RATE...",
		Short:   "Events at constant rates; several are merged",
		Example: "  wilks simulate poisson-process 2 0.5 --duration 20 --split 0.3 --plot events.pdf",
	})
}

func bernoulliProcessCommand() *cobra.Command {
	return processKind{mc.BernoulliProcess, func(p, q float64) float64 { return p + q - p*q }, "trials", "Trial"}.command(&cobra.Command{
		Use:     "bernoulli-process P...",
		Short:   "Successes among trials; several processes are merged",
		Example: "  wilks simulate bernoulli-process 0.2 0.1 --trials 100 --split 0.5",
	})
}

type process struct {
	Name     string      `json:"name"`
	Rate     float64     `json:"rate"`
	Count    int         `json:"count"`
	Expected float64     `json:"expected"`
	Arrivals mc.Arrivals `json:"arrivals"`
}

func (k processKind) command(cmd *cobra.Command) *cobra.Command {
	var s simulation
	var out illustrated
	var end, split float64
	cmd.Args = cobra.RangeArgs(1, 10)
	cmd.Flags().Float64Var(&end, k.length, 100, "the `LENGTH` of the process")
	numberFlag(cmd, &split, "split", "split the events in two, keeping each with chance `P`")
	out.register(cmd, "the count of events against time")
	return s.command(cmd, func(cmd *cobra.Command, args []string, r *rand.Rand) error {
		if split < 0 || split > 1 {
			return usageErrorf("--split takes a chance from 0 to 1")
		}
		if k.length == "trials" && end != math.Floor(end) {
			return usageErrorf("--trials takes a whole number")
		}
		all, err := k.simulate(args, end, split, r)
		if err != nil {
			return err
		}
		var times []mc.Arrivals
		var names []string
		text := present.Text{{"Process", "Rate", "Events", "Expected"}}
		for _, p := range all {
			times, names = append(times, p.Arrivals), append(names, p.Name)
			text.Row(p.Name, p.Rate, p.Count, p.Expected)
		}
		draw := func() plot.Figure { return plot.Single(present.EventCounts(times, names, end, k.clock)) }
		return out.show(cmd, map[string][]process{"processes": all}, nil, text, draw)
	})
}

func (k processKind) simulate(rates []string, end, split float64, r *rand.Rand) (all []process, err error) {
	add := func(name string, rate float64, times mc.Arrivals) {
		all = append(all, process{name, rate, len(times), rate * end, times})
	}
	var merged mc.Arrivals
	total := 0.0
	for i, text := range rates {
		rate, err := quantity.Number(text)
		if err != nil {
			return nil, usageError{err}
		}
		times, err := k.draw(rate, end, r)
		if err != nil {
			return nil, err
		}
		add(fmt.Sprint("source ", i+1), rate, times)
		merged, total = mc.Merge(merged, times), k.merge(total, rate)
	}
	if len(rates) > 1 {
		add("merged", total, merged)
	}
	if !math.IsNaN(split) {
		kept, rest := merged.Split(split, r)
		add("kept", total*split, kept)
		add("rest", total*(1-split), rest)
	}
	return all, nil
}
