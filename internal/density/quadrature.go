package density

import (
	"math"
	"slices"

	"github.com/tphakala/simd/f64"

	"github.com/wilks-hep/wilks/internal/kernel"
)

const (
	// precision is that of each bin's integral. As panels are chosen anew for all parameters, it bounds the jumps where they change.
	precision = 1e-13
	// Coefficients below this share of a panel's mean are rounding errors, as is noiseOfTotal of the mean over all bins.
	noise, noiseOfTotal = 2e-12, 1e-15
	// doubtful is the share of the total that may remain unresolved, as it does beside a pole.
	doubtful = 1e-6
	// tiny is a size below which numbers are near to underflow.
	tiny = 1e-290
	// A panel is halved up to maxDepth times. Each may give rise to refinement others on average, with sparePanels more in all.
	maxDepth, refinement, sparePanels = 200, 64, 4096
)

// An integrand returns a frame with its rows at the nodes of some panels, or nil if it has none.
type integrand interface {
	at(b *batch) *frame
}

// A batch is the panels that are evaluated together. Its places hold the first node of each, then the second, and so on.
type batch struct {
	frame
	panels []panel
	// width is the number of panels, padded with repeats of the last.
	width int
}

// A quadrature integrates over bins, halving each panel until its error is small enough.
// All panels of one depth are evaluated together. Each call starts from the first panels again.
type quadrature struct {
	cutter
	rule      *rule
	tolerance float64
	// first are the panels to start from. They are kept while the fresh marks are like the last.
	first, panels, next []panel
	fresh               []mark
	// batches keep their places from call to call, and with them what depends on the places alone. The last is shared by all that follow.
	batches []batch
	used    int
	starts  []float64

	// These hold, for each panel of a round, four coefficients, the mean, and the mean of each derivative. scales are by batch.
	sums, scales []float64
	// sizes has the integral of the absolute value over each bin, as far as it is settled, and estimates with the open panels too.
	sizes, estimates []float64
	doubt            float64
	// accepted collects the final panels, if record is set.
	record   bool
	accepted []acceptedPanel
}

// An acceptedPanel has the logarithm of the size of its integral.
type acceptedPanel struct{ from, to, logSize float64 }

// The rows of sums.
const (
	middleRow = 0
	lastRow   = 2
	meanRow   = 4
)

// integrate sets a frame to the integrals of a node's shape over its bins.
func (n *node) integrate(f *frame) bool {
	const fewBins = 8
	if f.grid == nil {
		f.grid = &quadrature{tolerance: precision}
	}
	q := f.grid
	q.fresh = slices.DeleteFunc(n.marks(q.fresh[:0]), func(m mark) bool { return !m.near(n.low, n.high) })
	cutsAlike := func(a, b mark) bool { return a.at == b.at && a.width == b.width && a.clearance == b.clearance }
	f.settled = f.settled && slices.EqualFunc(q.fresh, q.marks, cutsAlike)
	q.marks = append(q.marks[:0], q.fresh...)
	if !f.settled {
		q.rule, f.settled = shortRule(), true
		if len(f.x) <= fewBins {
			q.rule = longRule()
		}
		q.start(f.x)
	}
	return q.run(n, f, len(f.x)-1, n)
}

// leastNodes is the number with which a range is first looked at.
const leastNodes = 128

// near reports whether a mark can put a break in a range.
func (m *mark) near(low, high float64) bool {
	margin := m.clearance
	if m.width > 0 {
		margin = (high - low) * longNodes / leastNodes
	}
	return low-margin < m.at && m.at < high+margin
}

// start sets the first panels from the marks.
func (q *quadrature) start(edges []float64) {
	widest := (edges[len(edges)-1] - edges[0]) * float64(len(q.rule.Nodes)) / leastNodes
	q.divide(edges, widest)
	q.first = q.cut(q.first[:0], edges, 0, widest)
}

func (n *node) at(b *batch) *frame {
	if !n.compute(&b.frame, unnormalised) {
		return nil
	}
	return &b.frame
}

// run lays out a frame for a node, and sets it to the integrals.
func (q *quadrature) run(n *node, f *frame, bins int, of integrand) bool {
	f.layOut(n, bins)
	clear(f.store)
	f.logScale = math.Inf(-1)
	q.sizes, q.estimates = resized(q.sizes, bins), resized(q.estimates, bins)
	clear(q.sizes)
	q.used, q.doubt, q.accepted = 0, 0, q.accepted[:0]
	budget, total := refinement*len(q.first)+sparePanels, 0.0
	for panels := q.first; len(panels) > 0; panels = q.panels {
		if !q.evaluate(n, panels, of) {
			return false
		}
		q.rescale(f, panels)
		total = q.weigh(panels)
		if math.IsNaN(total) {
			return n.fail(errValue)
		}
		if math.IsInf(total, 0) {
			return n.fail(errIntegral)
		}
		budget -= len(panels)
		q.settle(n, f, panels, total, budget < 2*len(panels))
		q.panels, q.next = q.next, q.panels
	}
	return q.doubt <= doubtful*total || n.fail(errIntegral)
}

func (q *quadrature) row(i int, panels []panel) []float64 {
	stride := kernel.Padded(len(panels))
	return q.sums[i*stride:][:stride]
}

func (q *quadrature) batchSize() int { return BlockSize / len(q.rule.Nodes) }

// evaluate sets the sums and the scales.
func (q *quadrature) evaluate(n *node, panels []panel, of integrand) bool {
	q.sums, q.scales = resized(q.sums, (meanRow+1+len(n.active))*kernel.Padded(len(panels))), q.scales[:0]
	clear(q.sums)
	order := len(q.rule.Nodes)
	for first := 0; first < len(panels); first += q.batchSize() {
		b := q.batch(panels[first:min(first+q.batchSize(), len(panels))])
		f := of.at(b)
		if f == nil {
			return false
		}
		for i, k := range [...]int{order / 2, order/2 + 1, order - 2, order - 1, 0} {
			kernel.Combine(q.row(i, panels)[first:][:b.width], f.Values, q.rule.transform[k])
		}
		for i, k := range n.active {
			kernel.Combine(q.row(meanRow+1+i, panels)[first:][:b.width], f.Slopes[k], q.rule.Weights)
		}
		q.scales = append(q.scales, f.logScale)
	}
	return true
}

// batch returns the next one, with the nodes of some panels.
func (q *quadrature) batch(panels []panel) *batch {
	const keptBatches = 8
	q.used = min(q.used+1, keptBatches)
	q.batches = resized(q.batches, max(q.used, len(q.batches)))
	b, nodes := &q.batches[q.used-1], q.rule.Nodes
	if len(b.x) == b.width*len(nodes) && slices.Equal(b.panels, panels) {
		return b
	}
	b.panels, b.width = append(b.panels[:0], panels...), kernel.Padded(len(panels))
	x := resized(b.x, b.width*len(nodes))
	starts, widths := x[:b.width], x[len(x)-b.width:]
	for i := range starts {
		p := &panels[min(i, len(panels)-1)]
		starts[i], widths[i] = p.from, p.to-p.from
	}
	q.starts = append(q.starts[:0], starts...)
	for j, t := range nodes {
		kernel.ScaleAdd(x[j*b.width:][:b.width], widths, q.starts, t)
	}
	b.bind(x)
	return b
}

// rescale brings the sums, and all that was settled before, to the largest scale so far.
func (q *quadrature) rescale(f *frame, panels []panel) {
	if largest := slices.Max(q.scales); largest > f.logScale {
		factor := math.Exp(f.logScale - largest)
		kernel.Affine(f.store, f.store, factor, 0)
		kernel.Affine(q.sizes, q.sizes, factor, 0)
		q.doubt, f.logScale = q.doubt*factor, largest
	}
	for b, scale := range q.scales {
		if scale == f.logScale {
			continue
		}
		factor := math.Exp(scale - f.logScale)
		for i := range len(q.sums) / kernel.Padded(len(panels)) {
			sums := q.row(i, panels)[b*q.batchSize():]
			sums = sums[:min(len(sums), q.batchSize())]
			kernel.Affine(sums, sums, factor, 0)
		}
	}
}

// weigh sets the estimates, and returns their total.
func (q *quadrature) weigh(panels []panel) (total float64) {
	copy(q.estimates, q.sizes)
	means := q.row(meanRow, panels)
	for i := range panels {
		q.estimates[panels[i].bin] += math.Abs(means[i]) * (panels[i].to - panels[i].from)
	}
	return f64.Sum(q.estimates)
}

// settle adds the panels that are good enough to their bins, and puts the halves of the others in next.
func (q *quadrature) settle(n *node, f *frame, panels []panel, total float64, exhausted bool) {
	const patience = 4     // halvings after which coefficients that do not decay are taken for rounding errors
	const thinnest = 1e-13 // as a share of a panel's place, below which its nodes would coincide
	middles, lasts := [2][]float64{q.row(middleRow, panels), q.row(middleRow+1, panels)}, [2][]float64{q.row(lastRow, panels), q.row(lastRow+1, panels)}
	means, widths := q.row(meanRow, panels), middles[0] // Each width takes the place of a coefficient that has been read.
	q.next = q.next[:0]
	for i := range panels {
		p := &panels[i]
		width, size := p.to-p.from, math.Abs(means[i])
		middle, last := math.Abs(middles[0][i])+math.Abs(middles[1][i]), math.Abs(lasts[0][i])+math.Abs(lasts[1][i])
		estimate := q.rule.estimate(middle, last) * width
		switch {
		case p.border != nil:
			addBorder(n, f, p, means[i])
			q.doubt += size * p.border.clearance
		case estimate <= q.tolerance*q.estimates[p.bin]+tiny || last <= noise*size:
		case p.depth >= patience && last*(n.high-n.low) <= noiseOfTotal*total:
		case exhausted || p.depth == maxDepth || width <= thinnest*math.Abs(p.from):
			q.doubt += estimate
		default:
			left, right := p.halves()
			q.next = append(q.next, left, right)
			width = 0
		}
		widths[i] = width
		q.sizes[p.bin] += size * width
		if q.record && width > 0 {
			q.accepted = append(q.accepted, acceptedPanel{p.from, p.to, math.Log(size*width) + f.logScale})
		}
	}
	collect(f.Values, panels, means, widths)
	for i, k := range n.active {
		collect(f.Slopes[k], panels, q.row(meanRow+1+i, panels), widths)
	}
}

func collect(bins []float64, panels []panel, means, widths []float64) {
	means, widths = means[:len(panels)], widths[:len(panels)]
	for i := range panels {
		if widths[i] > 0 {
			bins[panels[i].bin] += means[i] * widths[i]
		}
	}
}

func addBorder(n *node, f *frame, p *panel, value float64) {
	f.Values[p.bin] += value * p.border.clearance
	rate := value * p.border.direction
	if p.from > p.border.at {
		rate = -rate
	}
	for _, k := range n.active {
		f.Slopes[k][p.bin] += kernel.Times(rate, p.border.motion[k])
	}
}
