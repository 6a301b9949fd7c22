package cli

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/wilks-hep/wilks/dist"
	"github.com/wilks-hep/wilks/hist"
	"github.com/wilks-hep/wilks/infer"
	"github.com/wilks-hep/wilks/internal/plot"
)

// peakFlags is the flag group that turns data fit into a search for a peak.
type peakFlags struct {
	signal, background string
	options            infer.Options
}

func (p *peakFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&p.signal, "signal", "", "search --range for a peak of the shape `NAME:P1,P2`")
	flags.StringVar(&p.background, "background", "exponential", "the `SHAPE` under the peak: flat, exponential or power; exponential:2 to :4 and power:2 to :4 add curvature")
	choiceFlag(cmd, &p.options.Method, "method", "how the peak's p-values are found", "auto", "asymptotic", "exact", "toys")
	flags.IntVar(&p.options.Toys, "toys", 0, "throw `N` toys per hypothesis (default: as many as the precision needs)")
	registerRandomness(cmd, &p.options.Seed, &p.options.Threads)
	for _, other := range []string{"dist", "fix", "bins", "histogram", "weights"} {
		cmd.MarkFlagsMutuallyExclusive("signal", other)
	}
}

func (p *peakFlags) model(window *hist.Range) (m infer.PeakModel, err error) {
	if window == nil {
		return m, usageErrorf("give the --range in which events were selected, such as 100,160")
	}
	if m.Signal, err = dist.Parse(p.signal); err != nil {
		return m, usageError{err}
	}
	name, degree, hasDegree := strings.Cut(strings.ToLower(p.background), ":")
	m.Range, m.Logarithmic = *window, name == "power"
	if (name == "flat" || name == "uniform") && !hasDegree {
		return m, nil
	}
	if m.Degree, err = strconv.Atoi(cmp.Or(degree, "1")); err != nil || name != "exponential" && name != "power" {
		return m, usageErrorf("--background is flat, exponential or power, perhaps with a degree as in exponential:2; its parameters are fitted")
	}
	return m, nil
}

func (f *dataFitFlags) searchPeak(cmd *cobra.Command, spec string) error {
	m, err := f.peak.model(f.options.Range)
	if err != nil {
		return err
	}
	d, s, err := f.loadOne(spec)
	if err != nil {
		return err
	}
	report, erase := progress(cmd, "toys")
	options := f.peak.options
	options.CL, options.Progress = f.options.CL, report
	r, err := infer.Peak(cmd.Context(), s, m, options)
	if erase(); err != nil {
		return d.about(0, err)
	}
	width := (dist.Quantile(r.Signal, 0.75) - dist.Quantile(r.Signal, 0.25)) * 0.75
	h := s.Histogram(hist.Uniform(int(min(max(math.Round((m.Range.High-m.Range.Low)/width), 20), 80)), m.Range.Low, m.Range.High))
	result := struct {
		*infer.PeakResult
		skipped
		Histogram plottedHistogram `json:"histogram"`
	}{r, d.skipped(), plottedHistogram{h.Edges, h.Sums}}
	return f.out.show(cmd, result, slices.Concat(d.Notes, r.Notes), func(t *text) { describePeak(t, r) },
		func() plot.Figure { return drawPeak(r, h, d.Names[0]) })
}

func describePeak(t *text, r *infer.PeakResult) {
	t.line("Extended unbinned fit to %.0f events", r.Events)
	for _, p := range r.Parameters {
		t.row("  "+p.Name, measured(p.Value, p.Error))
	}
	t.row("  signal, 68.27% interval", span(r.SignalInterval))
	describeGoodness(t, r.Goodness)
	t.line("")
	t.line("Discovery at this position: %s", discoveryVerdict(&infer.TestResult{Z: r.Z}))
	t.row("  Local significance Z", withError(r.Z, r.ZError))
	t.row("  p-value p0", probability(r.Log10P0*math.Ln10, 4))
	t.line("")
	describeLimit(t, &r.LimitResult)
}

func drawPeak(r *infer.PeakResult, h *hist.Histogram, name string) plot.Figure {
	signal, background := r.Parameters[0], r.Parameters[1]
	yields := []plot.Yield{{Events: background.Value, Shape: r.Background, Label: "Background"}}
	if r.Total != nil {
		yields = slices.Insert(yields, 0, plot.Yield{Events: signal.Value + background.Value, Shape: r.Total, Label: "Signal + background"})
	}
	caption := []string{plot.Literal("Signal: " + measured(signal.Value, signal.Error)), fmt.Sprintf(`Local $Z$ = %.2f`, r.Z)}
	return plot.Overlay(h, false, name, caption, yields...)
}
