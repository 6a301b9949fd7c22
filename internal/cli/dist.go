package cli

import (
	"fmt"
	"math"
	"math/cmplx"

	"github.com/spf13/cobra"

	"github.com/wilks-hep/wilks/dist"
	"github.com/wilks-hep/wilks/internal/round"
	"github.com/wilks-hep/wilks/mc"
	"github.com/wilks-hep/wilks/present"
	"github.com/wilks-hep/wilks/present/plot"
)

// distFlags are the questions put to a distribution. One that is not asked is NaN, or zero if it is whole.
type distFlags struct {
	pdf, cdf, sf, quantile, isf, cf float64
	cumulant, sample                int
	seed                            uint64
}

func distCommand() *cobra.Command {
	var f distFlags
	var out illustrated
	cmd := &cobra.Command{
		Use:   "dist NAME:P1,P2",
		Short: "Densities, tails, quantiles and samples of a distribution",
		Long:  "Dist answers questions about a distribution; with none, it gives the moments.\n\n" + familyList(),
		Example: `  wilks dist poisson:3.2 --sf 9
  wilks dist normal:0,1 --isf 2.87e-7
  wilks dist landau:30,2 --sample 1000 -o losses.csv`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error { return f.run(cmd, args[0], &out) },
	}
	numberFlag(cmd, &f.pdf, "pdf", "the density, or the mass, at `X`")
	numberFlag(cmd, &f.cdf, "cdf", "the probability of at most `X`")
	numberFlag(cmd, &f.sf, "sf", "the probability of more than `X`")
	numberFlag(cmd, &f.quantile, "quantile", "the value with probability `P` at or below it")
	numberFlag(cmd, &f.isf, "isf", "the value with probability `P` above it")
	numberFlag(cmd, &f.cf, "cf", "the characteristic function at `T`")
	cmd.Flags().IntVar(&f.cumulant, "cumulant", 0, "the cumulant of order `N`")
	cmd.Flags().IntVar(&f.sample, "sample", 0, "draw `N` values, and write them as CSV")
	seedFlag(cmd, &f.seed)
	out.register(cmd, "the distribution, with the tails shaded,")
	return cmd
}

func familyList() string {
	list := "Distributions:"
	for _, family := range dist.Families() {
		list += "\n  " + family.String()
	}
	return list
}

// answers collects what was asked of a distribution, for JSON and for reading.
type answers struct {
	values map[string]any
	text   present.Text
	notes  []string
	tails  []present.Tail
}

const (
	answerDigits = 12
	maxCumulant  = 12
)

func (a *answers) add(key, label string, value float64) {
	a.values[key] = value
	shown := round.Significant(value, answerDigits)
	switch {
	case math.IsNaN(value):
		shown, a.notes = "undefined", append(a.notes, key+" is undefined")
	case math.IsInf(value, 0):
		a.notes = append(a.notes, key+" is infinite")
	}
	a.text.Row(label, shown)
}

func (a *answers) addLog(key, label string, logValue float64) string {
	a.add(key, label, math.Exp(logValue))
	a.values["log_"+key] = logValue
	a.text[len(a.text)-1][1] = round.FromLog(logValue, answerDigits)
	return plot.Literal(label + " = " + round.FromLog(logValue, 3))
}

func (f *distFlags) run(cmd *cobra.Command, name string, out *illustrated) error {
	d, err := dist.Parse(name)
	if err != nil {
		return err
	}
	a := &answers{values: map[string]any{"distribution": name}}
	if err := f.answer(a, d, cmd.Flags().Changed("cumulant")); err != nil {
		return err
	}
	if cmd.Flags().Changed("sample") {
		if len(a.text) > 0 && !out.isData(cmd) {
			return usageErrorf("--sample writes a table of its own; ask other questions apart, or add --json")
		}
		values, err := mc.Draw(cmd.Context(), d, f.sample, mc.Stream(f.seed))
		if err != nil {
			return err
		}
		a.values["sample"] = values
		return out.writeDraws(cmd, a.values, a.notes, values, d)
	}
	if len(a.text) == 0 {
		a.summarise(d)
	}
	out.jsonNotes = a.notes
	return out.show(cmd, a.values, nil, a.text, func() plot.Figure { return present.Law(d, plot.Literal(name), "$x$", a.tails...) })
}

func (f *distFlags) answer(a *answers, d dist.Distribution, cumulant bool) error {
	switch {
	case f.quantile < 0 || f.quantile > 1 || f.isf < 0 || f.isf > 1:
		return usageErrorf("--quantile and --isf take a probability from 0 to 1")
	case cumulant && (f.cumulant < 1 || f.cumulant > maxCumulant):
		return usageErrorf("--cumulant takes an order from 1 to %d", maxCumulant)
	case cumulant:
		k := dist.Cumulant(d, f.cumulant)
		if math.IsNaN(k) && f.cumulant > 4 {
			return fmt.Errorf("cumulant %d of this distribution is undefined, or has no closed form", f.cumulant)
		}
		a.add("cumulant", fmt.Sprint("Cumulant ", f.cumulant), k)
	}
	if !math.IsNaN(f.cf) {
		z := dist.Characteristic(d, f.cf)
		if cmplx.IsNaN(z) {
			return fmt.Errorf("the characteristic function of this distribution has no closed form")
		}
		a.values["cf"] = [2]float64{real(z), imag(z)}
		a.text.Row(fmt.Sprintf("E[exp(%g iX)]", f.cf), fmt.Sprintf("%.*g", answerDigits, z))
	}
	f.answerProbabilities(a, d)
	return nil
}

func (f *distFlags) answerProbabilities(a *answers, d dist.Distribution) {
	inf := math.Inf(1)
	if !math.IsNaN(f.pdf) {
		label := "Density at %g"
		if d.Support().Discrete {
			label = "P(X = %g)"
		}
		a.addLog("pdf", fmt.Sprintf(label, f.pdf), d.LogPDF(f.pdf))
	}
	if !math.IsNaN(f.cdf) {
		a.tails = append(a.tails, present.Tail{From: -inf, To: f.cdf, Label: a.addLog("cdf", fmt.Sprintf("P(X ≤ %g)", f.cdf), d.LogCDF(f.cdf))})
	}
	if !math.IsNaN(f.sf) {
		a.tails = append(a.tails, present.Tail{From: f.sf, To: inf, Label: a.addLog("sf", fmt.Sprintf("P(X > %g)", f.sf), d.LogSurvival(f.sf))})
	}
	if x, label := dist.Quantile(d, f.quantile), fmt.Sprint("Quantile ", f.quantile); !math.IsNaN(f.quantile) {
		a.add("quantile", label, x)
		a.tails = append(a.tails, present.Tail{From: -inf, To: x, Label: label})
	}
	if x, label := dist.UpperQuantile(d, f.isf), fmt.Sprint("Upper quantile ", f.isf); !math.IsNaN(f.isf) {
		a.add("isf", label, x)
		a.tails = append(a.tails, present.Tail{From: x, To: inf, Label: label})
	}
}

func (a *answers) summarise(d dist.Distribution) {
	m := d.Moments()
	a.add("mean", "Mean", m.Mean)
	a.add("median", "Median", dist.Median(d))
	a.add("mode", "Mode", dist.Mode(d))
	a.add("variance", "Variance", m.Variance)
	a.add("std", "Standard deviation", math.Sqrt(m.Variance))
	a.add("skewness", "Skewness", m.Skewness)
	a.add("excess_kurtosis", "Excess kurtosis", m.ExcessKurtosis)
}
