package infer

import (
	"cmp"
	"slices"

	"github.com/wilks-hep/wilks/internal/profile"
)

// A Choice says which function a discrete parameter picks at the best fit, and how the others compare.
type Choice struct {
	Index  string `json:"index"`
	Chosen string `json:"chosen"`
	Fixed  bool   `json:"fixed"`
	// Functions names the values of the index in order. TwiceDeltaNLL is that of the best fit with each, penalty included.
	// It is NaN for one that the index is kept from.
	Functions     []string  `json:"functions"`
	TwiceDeltaNLL []float64 `json:"twice_delta_nll"`
}

// choicesOf describes each discrete parameter of a fit.
func choicesOf(fit *profile.Fit) (choices []Choice) {
	for _, e := range fit.Objective.Envelopes {
		p, heights := fit.Parameters[e.Index], fit.Heights(e.Index)
		choices = append(choices, Choice{p.Name, p.Choices[int(fit.Best.X[e.Index])], fit.Holds(e.Index), slices.Clone(p.Choices), heights})
	}
	return choices
}

// envelopeNote goes with Hessian errors.
const envelopeNote = "Hessian errors and correlations hold the chosen functions fixed; profile intervals follow the lowest of all, and so include the choice"

// otherValleys returns the minima of the other choices that lie above a value, and below a level of -2 delta ln L.
func otherValleys(fit *profile.Fit, above, level float64) (valleys []profile.Tangent) {
	for _, p := range fit.Alternatives() {
		if height := 2 * (p.Value - fit.Best.Value); p.At > above && height < level {
			valleys = append(valleys, profile.Tangent{At: p.At, Value: height})
		}
	}
	slices.SortFunc(valleys, func(a, b profile.Tangent) int { return cmp.Compare(a.At, b.At) })
	return valleys
}
