package load

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/wilks-hep/wilks/internal/format/analysis"
	"github.com/wilks-hep/wilks/internal/format/series"
	"github.com/wilks-hep/wilks/internal/format/table"
	"github.com/wilks-hep/wilks/internal/suggest"
)

// Expect gives the specs that will be read as histograms of their own. Sample then does not take them for errors of others.
func (r *Reader) Expect(specs ...string) { r.expect(table.Yields, nil, specs) }

// ExpectBackgroundError gives the spec that BackgroundError will get. If that is a table's column,
// the backgrounds beside it are then not refused for a doubt about whose error it is.
func (r *Reader) ExpectBackgroundError(spec string) { r.expect(table.WholeError, nil, []string{spec}) }

// expectUses notes what an analysis file gives each histogram as.
func (r *Reader) expectUses(file *analysis.File) {
	samples := file.Backgrounds
	for _, signal := range file.Signals {
		samples = append(slices.Clip(samples), signal.Sample)
		for _, point := range signal.Points {
			samples = append(samples, point.Sample)
		}
	}
	for _, c := range file.Channels {
		values := map[string]string{"channel": c.Name}
		r.expect(table.WholeError, values, c.BackgroundError.Specs)
		r.expect(table.Yields, values, slices.Concat(c.Data.Specs, c.ThirdMoments.Specs))
		for _, s := range samples {
			values["sample"] = s.Name
			r.expect(table.Yields, values, slices.Concat(s.Histograms[c.Name].Specs, s.Generated.Cutflow.Specs))
		}
		for _, s := range file.Systematics {
			for _, values["sample"] = range s.Samples {
				r.expect(table.Variation, values, slices.Concat(s.Up[c.Name].Specs, s.Down[c.Name].Specs))
			}
		}
	}
}

// expect notes the use of some specs, which may have settings, and placeholders beyond those with values.
func (r *Reader) expect(use table.Use, values map[string]string, specs []string) {
	if r.uses == nil {
		r.uses, r.patterns = map[string]table.Use{}, map[string]table.Use{}
	}
	for _, spec := range specs {
		name, _, _ := cutSettings(analysis.Expand(spec, values)) // Reading it reports a bad setting.
		key, uses := useKey(r.resolve(name)), r.uses
		if analysis.Placeholders(name) != nil {
			key, uses = analysis.Glob(key), r.patterns
		}
		uses[key] = max(uses[key], use)
	}
}

func useKey(spec string) string { return table.Fold(strings.ReplaceAll(spec, ":/", ":")) }

// usesIn returns the function that tells the use of a histogram in the file at a path.
func (r *Reader) usesIn(file string) func(name string) table.Use {
	return func(name string) table.Use {
		key := useKey(file + ":" + name)
		found := r.uses[key]
		for pattern, use := range r.patterns {
			if matches, _ := path.Match(pattern, key); matches {
				found = max(found, use)
			}
		}
		return found
	}
}

// checkRelatives refuses a sample that may have uncertainties beside it in its file, which nothing uses.
func (s *source) checkRelatives(name string, sample *series.Series) error {
	const remedy = "or add :nominal after the sample's name to leave them out"
	if s.table != nil {
		if columns := s.table.Relatives(s.orOnly(name)); columns != nil {
			return fmt.Errorf("some columns may hold its errors, variations or factors, or other yields: %s; "+
				"put \"error\" in the names of errors, give variations as shapes in an analysis file, multiply factors in, %s", suggest.List(columns), remedy)
		}
	}
	var weights []string
	differs := false
	for _, e := range s.entries.All {
		if s.format != yodaFormat || !strings.HasPrefix(e.Name, sample.Name+"[") {
			continue
		}
		if s.use(e.Name) != table.Unstated { // The user has chosen among them.
			return nil
		}
		weights = append(weights, strings.TrimPrefix(e.Name, sample.Name))
		if !differs {
			varied, err := e.Read()
			differs = err != nil || !slices.Equal(varied.Sums, sample.Sums)
		}
	}
	if differs {
		return fmt.Errorf("the file also holds it with the event weights %s, which may be its uncertainties or other hypotheses; "+
			"give those that are uncertainties as shapes in an analysis file, %s", suggest.List(weights), remedy)
	}
	return nil
}
