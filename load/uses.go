package load

import (
	"path"
	"slices"

	"github.com/wilks-hep/wilks/internal/format/analysis"
	"github.com/wilks-hep/wilks/internal/format/table"
)

// ExpectBackgroundError gives the spec that BackgroundError will get. If that is a table's column,
// the backgrounds beside it are then not refused for a doubt about whose error it is.
func (r *Reader) ExpectBackgroundError(spec string) { r.expect(table.WholeError, spec) }

// expectUses notes the histograms that an analysis file gives as errors and as shapes.
func (r *Reader) expectUses(file *analysis.File) {
	for _, channel := range file.Channels {
		r.expect(table.WholeError, channel.BackgroundError.Specs...)
		for _, s := range file.Systematics {
			r.expect(table.Variation, slices.Concat(s.Up[channel.Name].Specs, s.Down[channel.Name].Specs)...)
		}
	}
}

// expect notes the use of some specs, which may have placeholders and settings.
func (r *Reader) expect(use table.Use, specs ...string) {
	if r.uses == nil {
		r.uses = map[string]table.Use{}
	}
	for _, spec := range specs {
		name, _, _ := cutSettings(spec) // Reading it reports a bad setting.
		r.uses[analysis.Glob(table.Fold(r.resolve(name)))] = use
	}
}

// usesIn returns the function that tells the use of a column of the table at a path.
func (r *Reader) usesIn(file string) func(column string) table.Use {
	return func(column string) (found table.Use) {
		spec := table.Fold(file + ":" + column)
		for pattern, use := range r.uses {
			if matches, _ := path.Match(pattern, spec); matches {
				found = max(found, use)
			}
		}
		return found
	}
}
