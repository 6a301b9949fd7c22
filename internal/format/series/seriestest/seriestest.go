// Package seriestest holds the checks that every text format of histograms must pass.
package seriestest

import (
	"fmt"
	"strings"
	"testing"

	"github.com/wilks-hep/wilks/internal/format/series"
)

// A Parser lists the entries of a text.
type Parser func(string) ([]series.Entry, error)

func read(parse Parser, text, name string) (*series.Series, error) {
	entries, err := parse(text)
	if err != nil {
		return nil, err
	}
	e, err := series.NewIndex(entries).Find(name)
	if err != nil {
		return nil, err
	}
	return e.Read()
}

// Expect requires that text holds the series to ten digits, with either line ending,
// and that no start of it gives one of them with fewer bins.
func Expect(t *testing.T, parse Parser, text string, wanted map[string]series.Series) {
	t.Helper()
	show := func(s series.Series) string {
		return fmt.Sprintf("%.10g %v %q %d %d", []any{s.Edges, s.Axes, s.Sums, s.Variances, s.Underflow, s.Overflow}, s.Systematics, s.Labels, s.Masked, s.Meaning)
	}
	for name, want := range wanted {
		for _, text := range []string{text, strings.ReplaceAll(text, "\n", "\r\n")} {
			if got, err := read(parse, text, name); err != nil {
				t.Errorf("%s: %v", name, err)
			} else if show(*got) != show(want) {
				t.Errorf("%s is\n%s, want\n%s", name, show(*got), show(want))
			}
		}
		for size := range len(text) {
			if got, err := read(parse, text[:size], name); err == nil && len(got.Sums) != len(want.Sums) {
				t.Errorf("%s has %d bins in the first %d bytes", name, len(got.Sums), size)
			}
		}
	}
}

// Fuzz requires that no text makes a parser panic, or give a series whose lengths disagree.
func Fuzz(f *testing.F, parse Parser, seed string) {
	f.Add(seed)
	f.Fuzz(func(t *testing.T, text string) {
		entries, _ := parse(text)
		for _, e := range entries {
			if e.Matrix != nil {
				_, _, _ = e.Matrix()
			}
			if s, err := e.Read(); err == nil && s.Validate() == nil && s.Volumes() != nil && len(s.Volumes()) != len(s.Sums) {
				t.Errorf("%v has the wrong number of bins", s)
			}
		}
	})
}
