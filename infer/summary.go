package infer

import (
	"fmt"
	"math"
	"slices"

	"github.com/wilks-hep/wilks/internal/profile"
	"github.com/wilks-hep/wilks/internal/toys"
)

// A Summary says how a result was reached.
type Summary struct {
	// Method is never Auto. Where the parts of a result differ, it is the last of theirs in the order of the constants.
	Method    Method      `json:"method"`
	Reason    string      `json:"method_reason"`
	Statistic Statistic   `json:"test_stat"`
	Expected  Expectation `json:"expected"`
	CL        float64     `json:"cl"`
	POI       string      `json:"poi"`
	Channels  []string    `json:"channels"`
	Fits      Fits        `json:"fits"`
	// Asimov says that the observed results are those of Asimov data.
	Asimov bool `json:"asimov,omitempty"`

	// Outcomes counts the data sets of exact sums.
	Outcomes int    `json:"outcomes,omitempty"`
	Toys     int    `json:"toys,omitempty"`
	Seed     uint64 `json:"seed,omitempty"`
	// ToyFits counts the fits made to toys, and ToyFitsRetried those that needed another start.
	ToyFits        int `json:"toy_fits,omitempty"`
	ToyFitsRetried int `json:"toy_fits_retried,omitempty"`
	// ToysFailed counts the toys that are left out because a fit failed from every start.
	ToysFailed int `json:"toys_failed,omitempty"`

	Notes []string `json:"notes"`
}

// Fits sums up the fits to the observed and Asimov data. All of them converged.
type Fits struct {
	Count int `json:"count"`
	// Retried counts those that needed another start.
	Retried     int `json:"retried"`
	Evaluations int `json:"evaluations"`
	// WorstDistance is the largest estimated height of a negative log-likelihood above its minimum.
	WorstDistance float64 `json:"worst_distance"`
}

func fitsOf(t profile.Tally) Fits {
	return Fits{t.Fits, t.Retried, t.Evaluations, t.WorstDistance}
}

// noteUnfolded says so if the last fit left its first minimum, since other tools will disagree.
func noteUnfolded(notes []string, f *profile.Fitter) []string {
	if f.Unfolded < 0 {
		return notes
	}
	return append(notes, fmt.Sprintf("the likelihood has more than one minimum in %q, and the lowest found is used; "+
		"a tool that stops at the first gives other numbers", f.Likelihood.Parameters()[f.Unfolded].Name))
}

func (s *Summary) note(format string, args ...any) {
	if note := fmt.Sprintf(format, args...); !slices.Contains(s.Notes, note) {
		s.Notes = append(s.Notes, note)
	}
}

// count adds an ensemble's work to the summary, and fails if too many of its fits did.
func (s *Summary) count(e *toys.Ensemble) error {
	made, retried, failed := e.Fits()
	if e.Exact {
		s.Outcomes += e.Len()
	} else {
		s.Toys, s.Seed, s.ToyFits, s.ToyFitsRetried = s.Toys+e.Len(), e.Seed, s.ToyFits+made, s.ToyFitsRetried+retried
	}
	s.Method = max(s.Method, methodOf(e))
	if failed == 0 {
		return nil
	}
	if failed > e.Len()/500 {
		return fmt.Errorf("fits to %d of %d toys did not converge, too many to leave out; look for degenerate or unbounded parameters", failed, e.Len())
	}
	s.ToysFailed += failed
	s.note("%d of %d toys are left out, because a fit did not converge from any start", failed, e.Len())
	return nil
}

func methodOf(e *toys.Ensemble) Method {
	if e.Exact {
		return Exact
	}
	return Toys
}

// A Band holds an expected result at -2, -1, 0, +1 and +2 standard deviations, smallest first.
type Band [5]float64

var bandSigmas = Band{-2, -1, 0, 1, 2}

const median = 2

var missing = math.NaN()
