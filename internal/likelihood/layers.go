package likelihood

import "slices"

// A layering sorts parameters into layers, such that no two of a layer act on the same channel. One evaluation then shows the
// effect of each in a layer (Curtis, Powell and Reid, J. Inst. Math. Appl. 13 (1974) 117).
type layering struct {
	channelsOf [][]int // by parameter
	layerOf    []int
}

// newLayering takes the parameters of each channel, which may be listed more than once. It gives each the first layer that is free,
// starting with those that act on the most channels.
func newLayering(count int, channels [][]int, wanted func(parameter int) bool) *layering {
	l := &layering{make([][]int, count), make([]int, count)}
	var order []int
	for c, parameters := range channels {
		for _, p := range parameters {
			known := l.channelsOf[p]
			if !wanted(p) || known != nil && known[len(known)-1] == c {
				continue
			}
			if known == nil {
				order = append(order, p)
			}
			l.channelsOf[p] = append(known, c)
		}
	}
	slices.SortStableFunc(order, func(p, q int) int { return len(l.channelsOf[q]) - len(l.channelsOf[p]) })
	taken, firstFree := make([][]bool, len(channels)), make([]int, len(channels)) // by channel
	for _, p := range order {
		layer := 0
		for _, c := range l.channelsOf[p] {
			layer = max(layer, firstFree[c])
		}
		for slices.ContainsFunc(l.channelsOf[p], func(c int) bool { return layer < len(taken[c]) && taken[c][layer] }) {
			layer++
		}
		l.layerOf[p] = layer
		for _, c := range l.channelsOf[p] {
			taken[c] = append(taken[c], make([]bool, max(layer+1-len(taken[c]), 0))...)
			taken[c][layer] = true
			for firstFree[c] < len(taken[c]) && taken[c][firstFree[c]] {
				firstFree[c]++
			}
		}
	}
	return l
}

// parametersByChannel lists them as newLayering needs.
func (t *templates) parametersByChannel() (channels [][]int) {
	for _, c := range t.index().channels {
		channels = append(channels, t.parametersOf(&c))
	}
	return channels
}

// Layers returns the parameters that act across bins, in few sets. No two of a set act on the same channel.
func (l *Likelihood) Layers() (layers [][]int) {
	var channels [][]int
	for _, t := range l.terms {
		if templates, ok := t.term.(*templates); ok {
			for _, parameters := range templates.parametersByChannel() {
				channels = append(channels, gather(nil, t.parameters, parameters))
			}
		}
	}
	layering := newLayering(len(l.Parameters), channels, l.layout.isGlobal)
	for p, layer := range layering.layerOf {
		if layering.channelsOf[p] != nil {
			layers = append(layers, make([][]int, max(layer+1-len(layers), 0))...)
			layers[layer] = append(layers[layer], p)
		}
	}
	return layers
}
