package cli

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/wilks-hep/wilks/dist"
	"github.com/wilks-hep/wilks/hist"
	"github.com/wilks-hep/wilks/internal/formula"
	"github.com/wilks-hep/wilks/internal/parallel"
	"github.com/wilks-hep/wilks/internal/quantity"
	"github.com/wilks-hep/wilks/internal/round"
	"github.com/wilks-hep/wilks/mc"
	"github.com/wilks-hep/wilks/present"
	"github.com/wilks-hep/wilks/present/plot"
	"github.com/wilks-hep/wilks/sample"
)

func simulateCommand() *cobra.Command {
	return group("simulate", "Monte Carlo: sampling, integrals, processes and limit theorems",
		densityCommand(), integralCommand(), parkMillerCommand(), poissonProcessCommand(), bernoulliProcessCommand(),
		largeNumbersCommand(), centralLimitCommand(), smallNumbersCommand())
}

// A simulation is the flag group of a command that needs random numbers.
type simulation struct {
	seed             uint64
	generator, draws int
}

// command completes cmd with its work, and the flags for the generator.
func (s *simulation) command(cmd *cobra.Command, work func(cmd *cobra.Command, args []string, r *rand.Rand) error) *cobra.Command {
	seedFlag(cmd, &s.seed)
	choiceFlag(cmd, &s.generator, "generator", "the source of random numbers; park-miller is for teaching", "pcg", "park-miller")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if s.generator == 0 {
			return work(cmd, args, mc.Stream(s.seed))
		}
		source, err := mc.NewParkMiller(s.seed)
		if err != nil {
			return usageError{err}
		}
		return work(cmd, args, rand.New(source))
	}
	return cmd
}

// writeDraws writes values that were drawn from d, and draws their histogram under it.
func (o *illustrated) writeDraws(cmd *cobra.Command, result any, notes []string, values []float64, d dist.Distribution) error {
	if slices.ContainsFunc(values, func(x float64) bool { return !(math.Abs(x) <= sample.Largest) }) {
		return fmt.Errorf("the distribution gives values beyond %g, which are too large to work with", sample.Largest)
	}
	return errors.Join(writeColumn(cmd, &o.output, result, notes, values), o.save(func() plot.Figure {
		s, _ := sample.New(slices.Clone(values), sample.Weights{}) // there are values, and they are finite
		return plot.Single(present.Density(s, 0, "x", d, "Exact"))
	}))
}

// writeColumn is output.write for a result whose text is a column of CSV, with every digit.
func writeColumn[T float64 | uint32](cmd *cobra.Command, o *output, result any, notes []string, values []T) error {
	if o.isData(cmd) {
		return o.write(cmd, result, notes, nil)
	}
	printNotes(cmd, notes)
	// Finding the shortest digits takes several times as long as drawing a value, so the cores share it.
	const rowsPerTask, widestRow = 1 << 14, 25
	chunks := slices.Collect(slices.Chunk(values, rowsPerTask))
	texts := make([][]byte, len(chunks))
	err := parallel.For(cmd.Context(), 0, len(chunks), func(_, i int) error {
		text := make([]byte, 0, widestRow*len(chunks[i]))
		for _, x := range chunks[i] {
			text = append(appendValue(text, x), '\n')
		}
		texts[i] = text
		return nil
	})
	if err != nil {
		return err
	}
	return o.writeBytes(cmd, slices.Concat(slices.Insert(texts, 0, []byte("x\n"))...))
}

func appendValue[T float64 | uint32](text []byte, x T) []byte {
	if whole, isWhole := any(x).(uint32); isWhole {
		return strconv.AppendUint(text, uint64(whole), 10)
	}
	return strconv.AppendFloat(text, float64(x), 'g', -1, 64)
}

func densityCommand() *cobra.Command {
	var s simulation
	var out illustrated
	var window *hist.Range
	var method int
	cmd := &cobra.Command{
		Use:     "density FORMULA --range LOW,HIGH",
		Short:   "Draw from a density in x, which need not be normalised",
		Example: "  wilks simulate density '1 + x^2' --range -1,1 -n 10000 --method reject --plot angle.pdf -o angle.csv",
		Args:    cobra.ExactArgs(1),
	}
	parsedFlag(cmd, &window, "range", "the values that x takes, as `LOW,HIGH`", constantRange)
	cmd.Flags().IntVarP(&s.draws, "draws", "n", 1000, "draw `N` values")
	choiceFlag(cmd, &method, "method", "the inverse transform, or acceptance and rejection", "inverse", "reject")
	out.register(cmd, "the values under the density")
	return s.command(cmd, func(cmd *cobra.Command, args []string, r *rand.Rand) error {
		if window == nil {
			return usageErrorf("give the density's --range, such as 0,10")
		}
		f, err := formula.Compile(args[0], []string{"x"})
		if err != nil {
			return err
		}
		d, err := dist.FromDensity(func(x float64) float64 { return f.Eval([]float64{x}, nil) }, window.Low, window.High)
		if err != nil {
			return err
		}
		result := struct {
			Acceptance float64   `json:"acceptance"`
			Sample     []float64 `json:"sample"`
		}{Acceptance: 1}
		if method == 0 {
			result.Sample, err = mc.Invert(cmd.Context(), d, s.draws, r)
		} else {
			bound := 1.01 * dist.PDF(d, dist.Mode(d)) * (window.High - window.Low)
			density := func(x float64) float64 { return dist.PDF(d, x) }
			result.Sample, result.Acceptance, err = mc.Reject(cmd.Context(), density, dist.Uniform{Min: window.Low, Max: window.High}, bound, s.draws, r)
		}
		if err != nil {
			return err
		}
		return out.writeDraws(cmd, result, nil, result.Sample, d)
	})
}

func integralCommand() *cobra.Command {
	var s simulation
	var out output
	cmd := &cobra.Command{
		Use:     "integral FORMULA NAME=LOW,HIGH...",
		Short:   "Integrate over a box, with the Monte Carlo error",
		Example: "  wilks simulate integral 'x^2 + y^2 < 1' x=-1,1 y=-1,1",
		Args:    cobra.MinimumNArgs(2),
	}
	cmd.Flags().IntVarP(&s.draws, "draws", "n", 1_000_000, "use `N` points")
	out.register(cmd)
	return s.command(cmd, func(cmd *cobra.Command, args []string, r *rand.Rand) error {
		names, box, err := parseBox(args[1:])
		if err != nil {
			return err
		}
		f, err := formula.Compile(args[0], names)
		if err != nil {
			return err
		}
		e, err := mc.Integrate(cmd.Context(), func(x []float64) float64 { return f.Eval(x, nil) }, box, s.draws, r)
		if err != nil {
			return err
		}
		var notes []string
		if e.Error == 0 {
			notes = append(notes, "the integrand was the same at every point, so the error cannot show a region that all of them missed")
		}
		if e.Doubtful {
			notes = append(notes, "one point dominates the error, so it cannot be trusted: the integrand has a singularity or a narrow peak, and may have no integral")
		}
		return out.write(cmd, e, notes, present.Text{{fmt.Sprintf("Integral: %s, from %d points", round.WithError(e.Value, e.Error), s.draws)}})
	})
}

func parseBox(args []string) (names []string, box []dist.Uniform, err error) {
	for _, arg := range args {
		name, ends, _ := strings.Cut(arg, "=")
		side, err := constantRange(ends)
		if err != nil || slices.Contains(names, name) {
			return nil, nil, usageErrorf("%q: give each variable once, with its range, such as x=0,1", arg)
		}
		names, box = append(names, name), append(box, dist.Uniform{Min: side.Low, Max: side.High})
	}
	return names, box, nil
}

// constantRange reads a range whose ends may be formulas, as in 0,2*pi.
func constantRange(text string) (*hist.Range, error) {
	low, high, _ := strings.Cut(text, ",")
	from, errFrom := formula.Compile(low, nil)
	to, errTo := formula.Compile(high, nil)
	if errFrom == nil && errTo == nil {
		text = fmt.Sprint(from.Eval(nil, nil), ",", to.Eval(nil, nil))
	}
	return quantity.Range(text)
}

func parkMillerCommand() *cobra.Command {
	var out output
	var n int
	var seed uint64
	cmd := &cobra.Command{
		Use:     "park-miller",
		Short:   "List the values of a linear congruential generator",
		Example: "  wilks simulate park-miller -n 10000 | tail -1",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			g, err := mc.NewParkMiller(seed)
			if err != nil {
				return usageError{err}
			}
			if n < 1 || n > mc.MaxDraws {
				return usageErrorf("--draws takes from 1 to %d", mc.MaxDraws)
			}
			values := make([]uint32, n)
			for i := range values {
				values[i] = g.Next()
			}
			return writeColumn(cmd, &out, map[string][]uint32{"sample": values}, nil, values)
		},
	}
	cmd.Flags().IntVarP(&n, "draws", "n", 10, "list `N` values")
	seedFlag(cmd, &seed)
	out.register(cmd)
	return cmd
}
