package load

import (
	"path"
	"slices"

	"github.com/wilks-hep/wilks/internal/format/analysis"
	"github.com/wilks-hep/wilks/internal/format/table"
)

// Reserve says that some histograms will be read for a use of their own, as a variation or a background's error.
// A table's column among them is then not taken for an error of another, nor refused as one that may be.
// A spec may have placeholders such as {channel}.
func (r *Reader) Reserve(specs ...string) {
	for _, spec := range specs {
		if pattern := analysis.Glob(table.Fold(r.resolve(spec))); spec != "" && !slices.Contains(r.reserved, pattern) {
			r.reserved = append(r.reserved, pattern)
		}
	}
}

// reserveVariations reserves the histograms that an analysis file gives as shapes and as errors.
func (r *Reader) reserveVariations(file *analysis.File) {
	for _, channel := range file.Channels {
		r.Reserve(channel.BackgroundError.Specs...)
		for _, s := range file.Systematics {
			r.Reserve(slices.Concat(s.Up[channel.Name].Specs, s.Down[channel.Name].Specs)...)
		}
	}
}

// isReserved returns the test for the columns of the table at a path. A spec may end with settings.
func (r *Reader) isReserved(file string) func(column string) bool {
	return func(column string) bool {
		return slices.ContainsFunc(r.reserved, func(pattern string) bool {
			name, _, _ := cutSettings(pattern)
			matches, _ := path.Match(name, table.Fold(file+":"+column))
			return matches
		})
	}
}
