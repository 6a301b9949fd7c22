package infer

import (
	"math"
	"strings"

	"github.com/wilks-hep/wilks/internal/profile"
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
	// Choices describes the best fit to the data, if the model has discrete parameters.
	Choices []Choice `json:"choices,omitempty"`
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

// cover makes a Summary that of another part of the result too.
func (s *Summary) cover(part Summary) {
	s.Method, s.Seed = max(s.Method, part.Method), max(s.Seed, part.Seed)
	s.Fits = Fits{
		s.Fits.Count + part.Fits.Count, s.Fits.Retried + part.Fits.Retried,
		s.Fits.Evaluations + part.Fits.Evaluations, max(s.Fits.WorstDistance, part.Fits.WorstDistance),
	}
	s.Outcomes += part.Outcomes
	s.Toys += part.Toys
	s.ToyFits += part.ToyFits
	s.ToyFitsRetried += part.ToyFitsRetried
	s.ToysFailed += part.ToysFailed
	for reason := range strings.SplitSeq(part.Reason, "; ") {
		if !strings.Contains(s.Reason, reason) {
			s.Reason = strings.TrimPrefix(s.Reason+"; "+reason, "; ")
		}
	}
	for _, note := range part.Notes {
		(*notes)(&s.Notes).add("%s", note)
	}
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

// A Band holds an expected result at -2, -1, 0, +1 and +2 standard deviations, smallest first.
type Band [5]float64

var bandSigmas = Band{-2, -1, 0, 1, 2}

const median = 2

var missing = math.NaN()
