package cli

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/wilks-hep/wilks/dist"
	"github.com/wilks-hep/wilks/hist"
	"github.com/wilks-hep/wilks/infer"
	"github.com/wilks-hep/wilks/present"
	"github.com/wilks-hep/wilks/present/plot"
)

// peakFlags is the flag group that turns data fit into a search for a peak.
type peakFlags struct {
	signal, background string
	options            infer.Options
}

type peakSearch struct {
	*infer.PeakResult
	skipped
	Histogram plottedHistogram `json:"histogram"`
}

func (p *peakFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&p.signal, "signal", "", "search --range for a peak of the shape `NAME:P1,P2`")
	flags.StringVar(&p.background, "background", "exponential", "the `SHAPE` under the peak: flat, exponential or power; exponential:2 to :4 and power:2 to :4 add curvature")
	registerMethod(cmd, &p.options, "how the peak's p-values are found")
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
	options := f.peak.options
	options.CL = f.options.CL
	end := showProgress(cmd, "toys", &options.Progress)
	r, err := infer.Peak(cmd.Context(), s, m, options)
	if end(); err != nil {
		return d.about(0, err)
	}
	width := (dist.Quantile(r.Signal, 0.75) - dist.Quantile(r.Signal, 0.25)) * 0.75
	h := s.Histogram(hist.Uniform(int(min(max(math.Round((m.Range.High-m.Range.Low)/width), 20), 80)), m.Range.Low, m.Range.High))
	result := peakSearch{r, d.skipped(), plottedHistogram{h.Edges, h.Sums}}
	return f.out.show(cmd, result, slices.Concat(d.Notes, r.Notes), present.PeakText(r),
		func() plot.Figure { return present.Peak(r, h, d.Names[0]) })
}
