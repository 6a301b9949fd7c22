package cli

import (
	"cmp"
	"errors"
	"math"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/wilks-hep/wilks/infer"
	"github.com/wilks-hep/wilks/internal/format/export"
	"github.com/wilks-hep/wilks/internal/plot"
	"github.com/wilks-hep/wilks/internal/report/tables"
)

func scanCommand() *cobra.Command {
	var (
		in      modelInput
		options infer.ScanOptions
		plots   plotFlags
		table   tableFiles
		out     output
	)
	cmd := &cobra.Command{
		Use:   "scan [FILE]",
		Short: "The profile likelihood in one or two parameters",
		Long: `Scan follows the profile likelihood along the signal strength, along any other parameter,
or over the plane of two, and gives the 68% and 95% regions by Wilks' theorem.`,
		Example: `  wilks scan workspace.json --plot scan.pdf
  wilks scan workspace.json -x mu_ggF -y mu_VBF=0:3 --plot plane.pdf`,
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := options.Check(); err != nil {
				return usageError{err}
			}
			if cmd.Flags().Changed("y") && options.Y.Name == "" {
				return usageErrorf("-y needs the name of a parameter, such as mu_b=0:3")
			}
			r, err := diagnose(cmd, args, &in, "scan", &options, &options.Progress, infer.Scan)
			if err != nil {
				return err
			}
			return errors.Join(
				out.write(cmd, r, r.Notes, func(t *text) { describeScan(t, r) }),
				plots.save(func() plot.Figure { return plot.ProfileScan(r) }),
				table.save(func() export.Table { return tables.Scan(r) }),
			)
		},
	}
	in.register(cmd)
	in.data.register(cmd)
	cmd.Flags().VarP((*scanRange)(&options.X), "x", "x", "the parameter to scan, or just its range (default: the signal strength, to 3 sigma)")
	cmd.Flags().VarP((*scanRange)(&options.Y), "y", "y", "a second parameter, for a scan over a plane")
	cmd.Flags().IntVar(&options.Points, "points", 0, "take `N` values of each parameter (default: 41, or 25 in a plane)")
	registerThreads(cmd, &options.Threads)
	plots.register(cmd, "the scan")
	table.register(cmd, "table", "the scan")
	out.register(cmd)
	return cmd
}

// scanRange is the value of -x and -y.
type scanRange infer.ScanRange

func (r *scanRange) String() string { return r.Name }
func (r *scanRange) Type() string   { return "NAME[=FROM:TO]" }

func (r *scanRange) Set(text string) error {
	i := strings.LastIndexByte(text, '=')
	from, to, _ := strings.Cut(text[i+1:], ":")
	low, lowErr := strconv.ParseFloat(strings.TrimSpace(from), 64)
	high, highErr := strconv.ParseFloat(strings.TrimSpace(to), 64)
	switch numeric := lowErr == nil && highErr == nil; {
	case numeric && low < high:
		*r = scanRange{text[:max(i, 0)], low, high}
	case numeric || i >= 0:
		return errors.New("write a name and a range with the lower end first, such as mu=0:3")
	default:
		*r = scanRange{Name: text}
	}
	return nil
}

func describeScan(t *text, r *infer.ScanResult) {
	t.row("Parameter", "Best fit", "68% profile interval", "Scanned")
	for _, a := range r.Axes {
		t.row(a.Name, a.Best, fromTo(a.Interval), fromTo([2]float64{a.Values[0], a.Values[len(a.Values)-1]}))
	}
	t.line("")
	if r.Line != nil {
		for _, region := range r.Line.Regions {
			var pieces []string
			for _, ends := range region.Intervals {
				pieces = append(pieces, fromTo(ends))
			}
			t.line("%.0f%% region (-2 ln L rises by %.3g): %s", 100*region.CL, region.Level, cmp.Or(strings.Join(pieces, ", and "), "not within the scan"))
		}
	} else {
		t.row("Joint region", "-2 ln L rises by", "Contour in "+r.Axes[0].Name, "Contour in "+r.Axes[1].Name)
		for _, region := range r.Plane.Regions {
			t.row(strconv.Itoa(int(100*region.CL+0.5))+"%", region.Level, extentOf(region, 0), extentOf(region, 1))
		}
	}
	t.line("")
	describeChannels(t, r.Channels)
}

func extentOf(region infer.PlaneRegion, axis int) string {
	if len(region.Contours) == 0 {
		return "not within the scan"
	}
	ends := [2]float64{math.Inf(1), math.Inf(-1)}
	for _, curve := range region.Contours {
		for _, point := range curve {
			ends = [2]float64{min(ends[0], point[axis]), max(ends[1], point[axis])}
		}
	}
	return fromTo(ends)
}

// fromTo shows an interval. An end that was not found is open.
func fromTo(ends [2]float64) string {
	shown := [2]string{"(open)", "(open)"}
	for side, end := range ends {
		if !math.IsNaN(end) {
			shown[side] = number(end)
		}
	}
	return shown[0] + " to " + shown[1]
}
