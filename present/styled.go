package present

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/wilks-hep/wilks/infer"
	"github.com/wilks-hep/wilks/internal/files"
	"github.com/wilks-hep/wilks/internal/quantity"
	"github.com/wilks-hep/wilks/present/plot"
	"github.com/wilks-hep/wilks/present/table"
	"github.com/wilks-hep/wilks/study"
)

// Styled returns a result for the text and tables of a style: a fit with its samples labelled, ordered and grouped,
// or a grid whose text and tables have the style's unit of cross section. Figures take the result as it is, and the style by With.
func Styled[R any](result R, style plot.Style) R {
	switch r := any(result).(type) {
	case *infer.FitResult:
		styled := *r
		styled.Yields = each(r.Yields, func(c infer.ChannelYields) infer.ChannelYields {
			s := style.For("", c.Name)
			c.PreFit.Samples, c.PostFit.Samples = regrouped(c.PreFit, s), regrouped(c.PostFit, s)
			return c
		})
		return any(&styled).(R)
	case *study.GridResult:
		styled := *r
		styled.CrossSectionUnit, _ = quantity.Convert(cmp.Or(r.CrossSectionUnit, "pb"), style.For("", "").Units)
		return any(&styled).(R)
	}
	return result
}

// Styled is Build for the file at path, with a style's samples and units. LaTeX typesets the samples' labels.
// As programs read CSV, its cross sections are in pb, whatever the input's were, unless the style names another unit.
func (t NamedTable) Styled(result any, style plot.Style, path string) (table.Table, error) {
	s := style.For("", "")
	if files.Extension(path) == ".csv" {
		style.Units = slices.Concat([]string{"pb"}, s.Units)
	}
	built, err := t.Build(Styled(result, style))
	samples := s.Samples
	for _, c := range s.Channels {
		samples = slices.Concat(samples, c.Samples)
	}
	return built.In(s.Units...).Typesetting(each(samples, func(e plot.LayerStyle) string { return e.Label })...), err
}

// SampleGroup returns the label under which a style shows a sample, or "". As infer.FitOptions.SampleGroup, it gives the groups their errors.
func SampleGroup(style plot.Style, channel string, sample infer.Yield) string {
	s := style.For("", channel)
	if i := s.SampleIndex(sample.Name, sample.Signal); i >= 0 {
		return s.Samples[i].Label
	}
	return ""
}

// regrouped lists the samples that a style names, in its order and joined under their labels, and then the others.
func regrouped(p infer.Prediction, s plot.Style) (samples []infer.Yield) {
	named := make([][]infer.Yield, len(s.Samples)+1)
	for _, y := range p.Samples {
		i := s.SampleIndex(y.Name, y.Signal)
		i = either(i < 0, len(s.Samples), i)
		named[i] = append(named[i], y)
	}
	for i, members := range named {
		if i < len(s.Samples) && s.Samples[i].Label != "" && members != nil {
			members = []infer.Yield{sumOfSamples(members, p.Groups)}
			members[0].Name = s.Samples[i].Label
		}
		samples = append(samples, members...)
	}
	return samples
}

// sumOfSamples has no errors unless the fit found those of just this group, as they do not follow from the samples' own.
func sumOfSamples(members, known []infer.Yield) infer.Yield {
	if len(members) == 1 {
		return members[0]
	}
	names, bins := each(members, func(y infer.Yield) string { return y.Name }), len(members[0].Bins)
	sum := infer.Yield{Bins: make([]float64, bins), Errors: slices.Repeat([]float64{math.NaN()}, bins), SumError: math.NaN()}
	for _, y := range members {
		floats.Add(sum.Bins, y.Bins)
		sum.Sum, sum.Signal = sum.Sum+y.Sum, sum.Signal || y.Signal
	}
	if i := slices.IndexFunc(known, func(y infer.Yield) bool { return slices.Equal(y.Members, names) }); i >= 0 {
		sum.Errors, sum.SumError = known[i].Errors, known[i].SumError
	}
	return sum
}
