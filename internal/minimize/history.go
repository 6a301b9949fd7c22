package minimize

import "github.com/wilks-hep/wilks/internal/kernel"

// A history holds the latest steps and the changes of gradient over them. From these
// L-BFGS learns the part of the Hessian that the objective's approximation lacks.
type history struct {
	pairs []pair // oldest first; those past the length are spare
}

type pair struct {
	step, change   []float64
	inverse, alpha float64 // inverse is 1/(step . change)
}

const historyLength = 24

func (h *history) clear() {
	h.pairs = h.pairs[:0]
}

// record adds the move between two points, if the objective curves upwards along it.
func (h *history) record(from, to *point) {
	if h.pairs == nil {
		h.pairs = make([]pair, 0, historyLength)
	}
	if len(h.pairs) == historyLength {
		oldest := h.pairs[0]
		h.pairs = append(h.pairs[:0], h.pairs[1:]...)
		h.pairs[:historyLength][historyLength-1] = oldest
	}
	n := len(h.pairs)
	p := &h.pairs[:n+1][n]
	p.step, p.change = append(p.step[:0], to.x...), append(p.change[:0], to.gradient...)
	kernel.AddScaled(p.step, -1, from.x)
	kernel.AddScaled(p.change, -1, from.gradient)
	if curvature := kernel.Dot(p.step, p.change); curvature > -1e-3*kernel.Dot(p.step, from.gradient) && curvature > 0 {
		p.inverse = 1 / curvature
		h.pairs = h.pairs[:n+1]
	}
}

// step writes -inverse(H) gradient by the two-loop recursion, with the objective's M as the first guess of H.
func (h *history) step(dst, gradient, work []float64, objective Objective) {
	clear(work)
	kernel.AddScaled(work, -1, gradient)
	for i := len(h.pairs) - 1; i >= 0; i-- {
		p := &h.pairs[i]
		p.alpha = p.inverse * kernel.Dot(p.step, work)
		kernel.AddScaled(work, -p.alpha, p.change)
	}
	objective.Solve(dst, work)
	for i := range h.pairs {
		p := &h.pairs[i]
		kernel.AddScaled(dst, p.alpha-p.inverse*kernel.Dot(p.change, dst), p.step)
	}
}
