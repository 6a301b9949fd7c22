package cli

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/spf13/cobra"

	"github.com/wilks-hep/wilks/dist"
	"github.com/wilks-hep/wilks/internal/finite"
	"github.com/wilks-hep/wilks/internal/quantity"
	"github.com/wilks-hep/wilks/mc"
	"github.com/wilks-hep/wilks/present"
	"github.com/wilks-hep/wilks/present/plot"
	"github.com/wilks-hep/wilks/sample"
)

type runningMeans struct {
	Mean   float64     `json:"mean"`
	Counts []float64   `json:"counts"`
	Runs   [][]float64 `json:"runs"`
}

func largeNumbersCommand() *cobra.Command {
	var s simulation
	var out illustrated
	cmd := &cobra.Command{
		Use:     "large-numbers NAME:P1,P2",
		Short:   "Watch five running means settle, or fail to",
		Example: "  wilks simulate large-numbers cauchy:0,1 --plot means.pdf",
		Args:    cobra.ExactArgs(1),
	}
	cmd.Flags().IntVarP(&s.draws, "draws", "n", 100_000, "draw `N` values in each run")
	out.register(cmd, "the running means")
	return s.command(cmd, func(cmd *cobra.Command, args []string, r *rand.Rand) error {
		d, err := dist.Parse(args[0])
		if err != nil {
			return err
		}
		result := runningMeans{Mean: d.Moments().Mean, Runs: make([][]float64, 5)}
		for i := range result.Runs {
			if result.Counts, result.Runs[i], err = mc.RunningMean(cmd.Context(), d, s.draws, r); err != nil {
				return err
			}
		}
		draw := func() plot.Figure { return plot.Single(present.LargeNumbers(d, args[0], result.Counts, result.Runs)) }
		var notes []string
		if !finite.Is(result.Mean) {
			notes = []string{"the distribution has no finite mean, so the law of large numbers fails: running means never settle"}
		}
		return out.show(cmd, result, notes, result.text(), draw)
	})
}

func (m runningMeans) text() (t present.Text) {
	t.Row("Draws", "Mean so far, in each run")
	shown := 0.1
	for i, count := range m.Counts {
		if count >= 10*shown || i == len(m.Counts)-1 {
			cells := []any{int(count)}
			for _, run := range m.Runs {
				cells = append(cells, run[i])
			}
			t.Row(cells...)
			shown *= 10
		}
	}
	t.Row("Limit", m.Mean)
	return t
}

// A meansOf describes many means of one number of terms.
type meansOf struct {
	Terms          int     `json:"terms"`
	Mean           float64 `json:"mean"`
	Std            float64 `json:"std"`
	NormalStd      float64 `json:"normal_std"`
	Skewness       float64 `json:"skewness"`
	ExcessKurtosis float64 `json:"excess_kurtosis"`
	IQR            float64 `json:"iqr"`
	panel          plot.Panel
}

func centralLimitCommand() *cobra.Command {
	var s simulation
	var out illustrated
	var terms []int
	cmd := &cobra.Command{
		Use:     "central-limit NAME:P1,P2",
		Short:   "Watch means of ever more terms become normal, or fail to",
		Example: "  wilks simulate central-limit exponential:1 --terms 1,2,10,100 --plot means.pdf",
		Args:    cobra.ExactArgs(1),
	}
	cmd.Flags().IntSliceVar(&terms, "terms", []int{1, 2, 10, 100}, "the `NUMBERS` of terms in a mean")
	cmd.Flags().IntVarP(&s.draws, "draws", "n", 10_000, "draw `N` means for each")
	out.register(cmd, "the distributions of the means")
	return s.command(cmd, func(cmd *cobra.Command, args []string, r *rand.Rand) error {
		d, err := dist.Parse(args[0])
		if err != nil {
			return err
		}
		var rows []meansOf
		var panels []plot.Panel
		var notes []string
		text := present.Text{{"Terms", "Mean", "Std", "Predicted", "IQR", "Skewness", "Excess kurtosis"}}
		for _, count := range terms {
			row, err := simulateMeans(cmd.Context(), d, count, s.draws, r)
			if err != nil {
				return err
			}
			rows, panels = append(rows, row), append(panels, row.panel)
			text.Row(row.Terms, row.Mean, row.Std, row.NormalStd, row.IQR, row.Skewness, row.ExcessKurtosis)
		}
		if !finite.Is(d.Moments().Variance) {
			notes = []string{"the distribution has no finite variance, so the central limit theorem does not apply"}
		}
		draw := func() plot.Figure { return plot.Gallery(panels...) }
		return out.show(cmd, map[string][]meansOf{"points": rows}, notes, text, draw)
	})
}

func simulateMeans(ctx context.Context, d dist.Distribution, terms, n int, r *rand.Rand) (meansOf, error) {
	means, limit, err := mc.Means(ctx, d, terms, n, r)
	if err != nil {
		return meansOf{}, err
	}
	s, err := sample.New(means, sample.Weights{})
	if err != nil {
		return meansOf{}, err
	}
	m, err := s.Describe(sample.DescribeOptions{})
	if err != nil {
		return meansOf{}, err
	}
	row := meansOf{terms, m.Mean, m.Std, math.NaN(), m.Skewness, m.ExcessKurtosis, s.Quantile(0.75) - s.Quantile(0.25), plot.Panel{}}
	var normal dist.Distribution
	if limit != nil {
		normal, row.NormalStd = limit, limit.Sigma
	}
	row.panel = present.Density(s, 0, fmt.Sprint("Mean of ", terms), normal, "Normal")
	return row, nil
}

func smallNumbersCommand() *cobra.Command {
	var out illustrated
	var trials []int
	cmd := &cobra.Command{
		Use:     "small-numbers MEAN",
		Short:   "Watch counts of ever rarer successes become Poisson",
		Example: "  wilks simulate small-numbers 3 --trials 5,20,1000 --plot counts.pdf",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			mean, err := quantity.Number(args[0])
			if err != nil || mean <= 0 || mean > 1e6 {
				return usageErrorf("give the mean number of successes, above 0 and at most a million")
			}
			if whole := int(math.Ceil(mean)); trials == nil {
				trials = []int{2 * whole, 5 * whole, 100 * whole}
			}
			type point struct {
				Trials   int     `json:"trials"`
				P        float64 `json:"p"`
				Distance float64 `json:"distance"`
			}
			var binomials []dist.Binomial
			var points []point
			text := present.Text{{"Trials", "p", "Distance from Poisson"}}
			for _, n := range trials {
				b := dist.Binomial{N: float64(n), P: mean / float64(n)}
				if b.N < mean {
					return usageErrorf("%d trials cannot have %g successes on average", n, mean)
				}
				p := point{n, b.P, mc.PoissonDistance(b)}
				binomials, points = append(binomials, b), append(points, p)
				text.Row(p.Trials, p.P, p.Distance)
			}
			draw := func() plot.Figure { return plot.Single(present.SmallNumbers(mean, binomials)) }
			return out.show(cmd, map[string][]point{"points": points}, nil, text, draw)
		},
	}
	cmd.Flags().IntSliceVar(&trials, "trials", nil, "the `NUMBERS` of trials (default: 2, 5 and 100 times the mean)")
	out.register(cmd, "the distributions")
	return cmd
}
