package likelihood

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/wilks-hep/wilks/dist"
	"github.com/wilks-hep/wilks/internal/density"
	"github.com/wilks-hep/wilks/model"
)

// An Intensity gives the events that a channel expects per unit of its observable, at some places. It belongs to one goroutine.
type Intensity struct {
	// Parameters lists those of the Likelihood that the channel takes.
	Parameters []int
	state      *templateState
	bins       int
}

// Intensity returns that of one of the model's channels, which must have Edges.
func (l *Likelihood) Intensity(c *model.Channel, places []float64) (*Intensity, error) {
	edges := []float64{c.Edges[0], c.Edges[len(c.Edges)-1]}
	if isStepped(c) {
		edges = c.Edges
	}
	s := binsAndPlaces(c, edges, slices.Repeat([]float64{1}, len(edges)-1), places, 1)
	s.known = l.known
	t, err := new(Compiler).templates(&model.Model{}, []*sampling{s}, func(string) bool { return false })
	if err != nil {
		return nil, err
	}
	in := &Intensity{state: t.newState().(*templateState), bins: s.bins()}
	for _, name := range t.parameters {
		in.Parameters = append(in.Parameters, l.index(name))
	}
	return in, nil
}

// Total returns it at the Likelihood's parameters x, before the floor at zero. It is valid until the next call.
func (in *Intensity) Total(x []float64) []float64 {
	return in.state.predict(gather(nil, x, in.Parameters))[in.bins:]
}

// Samples returns the part that each has in that.
func (in *Intensity) Samples(x []float64) (samples [][]float64) {
	rows := in.bins + len(in.Total(x))
	for own := range slices.Chunk(in.state.appendYields(nil), rows) {
		samples = append(samples, own[in.bins:])
	}
	return samples
}

// surveyAsEvents surveys a channel at x, as fully as if it were unbinned.
func (l *Likelihood) surveyAsEvents(c *model.Channel, x []float64) *survey {
	unbinned := *c
	unbinned.Events = &model.Events{}
	return surveyChannel(&unbinned, l.Parameters, x, l.index, false)
}

// breaksAt returns those of a grid that resolves a channel's densities at x, and wherever its own grid does.
func (l *Likelihood) breaksAt(c *model.Channel, x []float64) []float64 {
	h, _ := l.HintsFor(x)
	return h.Breaks[c.Name]
}

// AsimovEvents returns the nodes of a grid that suits x, each counted as often as x predicts.
func (l *Likelihood) AsimovEvents(c *model.Channel, x []float64) (*model.Events, error) {
	places, weights := nodesOn(l.breaksAt(c, x))
	in, err := l.Intensity(c, places)
	if err != nil {
		return nil, err
	}
	for i, intensity := range in.Total(x) {
		if weights[i] *= intensity; !(weights[i] > negligible) {
			weights[i] = 0
		}
	}
	return &model.Events{Values: places, Weights: weights, Counts: true}, nil
}

// DrawEvents returns those of one experiment at x. It thins a process that is flat in each panel, under a roof
// above the intensity (Lewis and Shedler, Naval Res. Logist. Quart. 26 (1979) 403).
func (l *Likelihood) DrawEvents(c *model.Channel, x []float64, rng *rand.Rand) (*model.Events, error) {
	const margin, batch = 1.25, 1 << 14 // between the nodes of a grid that resolves it, an intensity rises by less than the margin
	breaks := l.breaksAt(c, x)
	nodes, _ := nodesOn(breaks)
	in, err := l.Intensity(c, append(nodes, breaks...))
	if err != nil {
		return nil, err
	}
	var places, heights []float64
	drawn, looks := &model.Events{}, in.Total(x)
	thin := func() {
		if in, err = l.Intensity(c, places); err == nil {
			for i, intensity := range in.Total(x) {
				if heights[i] < intensity {
					drawn.Values = append(drawn.Values, places[i])
				}
			}
		}
		places, heights = places[:0], heights[:0]
	}
	for panel, to := range breaks[1:] {
		inside, ends := floats.Max(looks[panel*density.Nodes:][:density.Nodes]), floats.Max(looks[len(nodes)+panel:][:2])
		roof := margin * max(inside, min(ends, 2*inside), 0) // an end may lie on a pole, or across a jump
		if math.IsNaN(roof) {
			roof = margin * larger(inside, 0)
		}
		for range int(dist.Poisson{Mean: roof * (to - breaks[panel])}.Rand(rng)) {
			places, heights = append(places, min(breaks[panel]+rng.Float64()*(to-breaks[panel]), to)), append(heights, roof*rng.Float64())
			if len(places) == batch {
				thin()
			}
		}
	}
	thin()
	return drawn, err
}

// CurvePlaces returns those between which straight lines show a channel's intensity at x.
func (l *Likelihood) CurvePlaces(c *model.Channel, x []float64) []float64 {
	const fewest, perBump = 100, 16
	s := l.surveyAsEvents(c, x)
	low, high := c.Edges[0], c.Edges[len(c.Edges)-1]
	places := refine(inOrder(append(s.breaks, low, high)), low, high, (high-low)/fewest)
	for _, b := range s.bumps {
		places = refine(places, b.place-b.width, b.place+b.width, b.width/perBump)
	}
	if isStepped(c) {
		for _, edge := range c.Edges[1 : len(c.Edges)-1] {
			places = append(places, math.Nextafter(edge, low), edge)
		}
	}
	return inOrder(places)
}
