// Package model states a likelihood: channels of samples, the modifiers
// that move their yields, and the parameters that drive the modifiers.
//
// Each bin's count is Poisson distributed about
//
//	nu = max(0, sum over samples of factors * rates * bin factors * morphed yield + bin errors)
//
// and each constrained parameter adds one auxiliary measurement. A sample is a histogram or a
// density, and a channel may hold unbinned events in place of counts. The conventions
// of a file format are values in these types, so every format shares one likelihood.
//
// Models share slices freely. Treat one as immutable: the methods that edit return a copy.
package model

// A Model is a statistical model with its data.
type Model struct {
	Channels []Channel
	// Parameters defines every parameter that a modifier names.
	Parameters []Parameter
	// POI names the parameter of interest, which is most often the signal strength mu. OtherPOIs names any further ones.
	POI       string
	OtherPOIs []string
	// Penalties regularise the fit.
	Penalties []Penalty
	// Asimov says that the data are a prediction, and were not observed.
	Asimov bool
	// Notes tell the user what was changed or assumed on the way in. Results repeat them.
	Notes []string
}

// A Channel is a region: one histogram of data and the samples that predict it.
type Channel struct {
	Name string
	// Edges are the bin edges, or nil where the source has none. Only densities and unbinned events need them.
	Edges []float64
	// Observable names the quantity along the Edges, or is empty.
	Observable string
	// Labels names the bins, or is nil. A labelled signal that is added later is matched to them.
	Labels []string
	// Data holds the observed counts, which may be fractional. It is nil in every channel or in none.
	Data []float64
	// Events makes the channel unbinned, unless it is nil. Data is then their histogram, for figures and goodness of fit.
	Events *Events
	// AtCentres takes a density at each bin's centre, times the width, as RooFit and Combine do. Otherwise it is integrated over the bin.
	// It is for binned data, and no reader leaves it set beside Events.
	AtCentres bool
	// Blinded leaves the channel out of the likelihood. Its Data are not read.
	Blinded bool
	// Validation leaves it out as well, but a fit predicts it and compares that with its Data.
	Validation bool
	Samples    []Sample
}

// A Sample is one process in one channel.
type Sample struct {
	Name   string
	Yields []float64
	// Density, unless it is nil, shares the sum of the Yields among the bins. Readers give the Yields its shape where the parameters start.
	Density *Density

	Factors    []Factor
	Formulas   []Formula
	Rates      []Rate
	Shapes     []Shape
	BinFactors []BinFactor
	BinErrors  []BinError

	// Morph says how the Shapes act on the Yields.
	Morph Morph

	// ScaledAt says, for messages, where the input gave the sample a scale that may be of either sign, such as "line 12".
	// Negative yields of such a sample are meant, and are never taken for a fluctuation.
	ScaledAt string
	// FromData says that the sum of the Yields was taken from the channel's data, as the start of a free background.
	FromData bool
}

// Bins returns the number of bins.
func (c *Channel) Bins() int {
	if len(c.Samples) == 0 {
		return len(c.Data)
	}
	return len(c.Samples[0].Yields)
}

// HasData reports whether the model holds observed counts.
func (m *Model) HasData() bool {
	return len(m.Channels) > 0 && m.Channels[0].Data != nil
}
