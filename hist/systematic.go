package hist

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode"

	"github.com/wilks-hep/wilks/internal/finite"
)

// A Systematic is a source of error that moves all bins together.
type Systematic struct {
	// Name is the source's own, such as "lumi", without that of the histogram.
	// Sources of one name have one cause in all histograms, unless the name IsGeneral.
	Name string
	// Up and Down are the signed shifts of each bin from Sums, at one standard deviation either way.
	// For a symmetric error, Down is minus Up.
	Up, Down []float64
}

// IsGeneral reports whether the name gives no cause, as "syst" and "total systematic error" do not.
// Such a source belongs to its histogram alone.
func (s Systematic) IsGeneral() bool {
	words := strings.FieldsFunc(strings.ToLower(s.Name), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	return !slices.ContainsFunc(words, func(word string) bool {
		return !slices.Contains([]string{
			"sys", "syst", "systs", "systematic", "systematics", "syserr", "systerr", "total", "tot", "fully", "cor", "corr", "correlated",
			"err", "error", "errors", "unc", "uncert", "uncertainty", "uncertainties", "other",
		}, word)
	})
}

// TotalVariances returns each bin's variance from all sources, or nil if none is stored.
// A systematic error counts with the mean size of its two sides.
func (h *Histogram) TotalVariances() []float64 {
	total := h.Variances
	for _, s := range h.Systematics {
		variances := make([]float64, len(h.Sums))
		for i := range variances {
			size := (math.Abs(s.Up[i]) + math.Abs(s.Down[i])) / 2
			variances[i] = size * size
		}
		total = add(total, variances)
	}
	return total
}

// addSystematics returns the sources of a sum: the shifts of one cause add, and all others stay apart.
func addSystematics(a, b []Systematic) []Systematic {
	sum := slices.Clone(a)
	position := make(map[string]int, len(a))
	for i, s := range a {
		position[s.Name] = i
	}
	for _, s := range b {
		if i, shared := position[s.Name]; shared && !s.IsGeneral() {
			sum[i] = Systematic{s.Name, add(sum[i].Up, s.Up), add(sum[i].Down, s.Down)}
		} else {
			sum = append(sum, s)
		}
	}
	return sum
}

func (h *Histogram) validateSystematics() error {
	for _, s := range h.Systematics {
		for _, shifts := range [][]float64{s.Up, s.Down} {
			if len(shifts) != len(h.Sums) {
				return fmt.Errorf("%q has %d bins, but its error %q has %d", h.Name, len(h.Sums), s.Name, len(shifts))
			}
			if i := slices.IndexFunc(shifts, func(x float64) bool { return !finite.Is(x) }); i >= 0 {
				return fmt.Errorf("%q: the error %q is %g in bin %d", h.Name, s.Name, shifts[i], i+1)
			}
		}
	}
	return nil
}
