package likelihood

import "slices"

// MakePossible moves signed parameters within some bounds until each bin with events expects some, if it can. Interference
// terms without all their squares can leave a start with negative yields. It projects x towards the constraints that it
// breaks (Motzkin and Schoenberg's relaxation), and aims ever less far beyond them in case there is little room.
func (o *Objective) MakePossible(x, lower, upper []float64) {
	const mostSteps = 60
	signed := slices.Clone(o.Coefficients)
	for _, poi := range o.POIs {
		if !poi.Strength {
			signed = appendNew(signed, poi.Parameter)
		}
	}
	t := &o.parts[0]
	y, ok := t.state.(*templateState)
	if !ok || len(signed) == 0 || o.HasEdges {
		return
	}
	deficits, slopes := make([]float64, y.binCount), make([]float64, len(x))
	for step := range mostSteps {
		for i := range x {
			x[i] = min(max(x[i], lower[i]), upper[i])
		}
		clear(deficits)
		wanted, norm := 0.0, 0.0
		for bin, mean := range y.predict(gather(t.x, x, t.parameters)) {
			if n := y.data[bin]; n >= faint && mean <= 0 {
				deficits[bin] = n/float64(2+step) - mean
				wanted += deficits[bin] * deficits[bin]
			}
		}
		clear(t.own)
		clear(slopes)
		y.pullBack(t.own, deficits)
		t.addTo(slopes, t.own)
		for _, i := range signed {
			if slopes[i] < 0 && x[i] == lower[i] || slopes[i] > 0 && x[i] == upper[i] {
				slopes[i] = 0
			}
			norm += slopes[i] * slopes[i]
		}
		if !(norm > 0) {
			return
		}
		for _, i := range signed {
			x[i] += slopes[i] * wanted / norm
		}
	}
}
