package present

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/wilks-hep/wilks/internal/round"
	"github.com/wilks-hep/wilks/load"
	"github.com/wilks-hep/wilks/model"
)

// SummaryText lists what a file holds.
func SummaryText(s *load.Summary) (t Text) {
	t.Row("Format", s.Format)
	if s.Measurements != nil {
		t.Row("Measurements", strings.Join(s.Measurements, ", "))
	}
	if s.Point != "" {
		t.Row("Signal point", s.Point)
	}
	if s.Channels != nil {
		t.Add(modelText(s))
		t.Section(parameterSetText(s.Parameters))
	}
	if s.Points != nil {
		t.Line("")
		t.list("Point", s.Labels)
	}
	for _, p := range s.Points {
		t.list(p.Name, each(p.Values, round.Coordinate))
	}
	if s.Histograms != nil {
		t.Section(entryText(s.Histograms))
	}
	return t
}

// modelText gives a model's size, and lists its channels and samples.
func modelText(s *load.Summary) (t Text) {
	channels := Text{{"Channel", "Bins", "Signal", "Background", "Data"}}
	samples := Text{{"Channel", "Sample", "Yield", "Rates", "Shapes", "Factors"}}
	densities := Text{{"Channel", "Sample", "Observable", "Density"}}
	bins, remark := 0, " (it scales no sample: there is no signal)"
	for _, c := range s.Channels {
		var signal, background float64
		for _, y := range c.Samples {
			if y.Signal {
				signal, remark = signal+y.Total(), ""
			} else {
				background += y.Total()
			}
			samples.Row(c.Name, y.Name, y.Total(), len(y.Rates), len(y.Shapes), strings.Join(slices.Concat(y.Factors, y.PerBin), ", "))
			if y.Density != "" {
				densities.Row(c.Name, y.Name, c.Observable, y.Density)
			}
		}
		channels.Row(c.Name+either(c.Validation, " (validation)", "")+either(c.Unbinned, " (unbinned)", ""), c.Bins, signal, background, either(c.Data == nil, math.NaN(), floats.Sum(c.Data)))
		bins += c.Bins
	}
	if len(s.POIs) > 1 {
		t.Row("Parameters of interest", strings.Join(s.POIs, ", ")+remark)
	} else {
		t.Row("Parameter of interest", either(s.POI == "", "none", s.POI+remark))
	}
	t.Row("Channels", len(s.Channels))
	t.Row("Bins", bins)
	t.Row("Parameters", len(s.Parameters))
	t.Section(channels)
	t.Section(samples)
	if len(densities) > 1 {
		t.Section(densities)
	}
	return t
}

// parameterSetText gives the elements of a per-bin set one row.
func parameterSetText(parameters []load.ParameterSummary) (t Text) {
	t.Row("Parameter", "Initial", "Bounds", "Constraint", "Fixed")
	for rest := parameters; len(rest) > 0; {
		p := rest[0]
		set, _, _ := model.SplitElement(p.Name)
		n, fixed := 0, 0
		for ; n < len(rest) && (n == 0 || strings.HasPrefix(rest[n].Name, set+"[")); n++ {
			fixed += either(rest[n].Fixed, 1, 0)
		}
		switch {
		case n > 1:
			p.Name = fmt.Sprintf("%s[%d bins]", set, n)
		case p.Choices != nil:
			p.Constraint = "discrete: " + strings.Join(p.Choices, ", ")
		case p.SigmaBelow != 0:
			p.Constraint += fmt.Sprintf(" %s +%s -%s", round.Number(*p.Observed), round.Number(p.Sigma), round.Number(p.SigmaBelow))
		case p.Sigma != 0:
			p.Constraint += fmt.Sprintf(" %s +- %s", round.Number(*p.Observed), round.Number(p.Sigma))
		case p.Tau != 0:
			p.Constraint += fmt.Sprintf(" %s events", round.Number(*p.Observed))
		}
		state := either(fixed == n, "yes", fmt.Sprintf("%d of %d", fixed, n))
		t.Row(p.Name, p.Init, fmt.Sprintf("[%s, %s]", round.Number(p.Bounds[0]), round.Number(p.Bounds[1])), p.Constraint, either(fixed > 0, state, ""))
		rest = rest[n:]
	}
	return t
}

func entryText(entries []load.EntrySummary) (t Text) {
	const edgeDigits = 6 // fewer than a float32 holds
	t.Row("Name", "Kind", "Bins", "Range", "Total", "Errors", "Remark")
	for _, e := range entries {
		if e.Sums == nil {
			t.Row(e.Name, e.Kind, "-", "-", "-", "-", e.Remark)
			continue
		}
		bins := strings.Join(each(e.Axes, func(edges []float64) string { return fmt.Sprint(len(edges) - 1) }), "x")
		ends := "-"
		if e.Edges != nil {
			ends = round.Significant(e.Edges[0], edgeDigits) + " to " + round.Significant(e.Edges[len(e.Sums)], edgeDigits)
		}
		t.Row(e.Name, e.Kind, cmp.Or(bins, fmt.Sprint(len(e.Sums))), ends, e.Total, either(e.Variances == nil, "none", "stored"), e.Remark)
	}
	return t
}
