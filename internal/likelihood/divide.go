package likelihood

import (
	"maps"
	"slices"

	"github.com/wilks-hep/wilks/internal/frontal"
)

// pieces returns those of all the terms and of a Chart, in the Likelihood's numbering. Each lists only globals, and each of them once.
func (l *Likelihood) pieces() (pieces []piece) {
	for _, t := range l.terms {
		for _, own := range t.pieces() {
			p := piece{slices.Clone(own.runs), gather(nil, t.parameters, own.parameters)}
			for k := range p.runs {
				p.runs[k].first += t.firstRow
			}
			pieces = append(pieces, p)
		}
	}
	for _, p := range slices.Sorted(maps.Keys(l.pivotRows)) {
		pieces = append(pieces, piece{[]run{{l.pivotRows[p], 1}}, []int{p}})
	}
	// A pivot passes its derivatives on to the other parameters of its edges, which may be pivots too.
	isJoined := make(map[int]bool)
	for _, e := range l.edges {
		for _, p := range e.used {
			if len(e.used) > 1 {
				isJoined[p] = true
			}
		}
	}
	joined := slices.Sorted(maps.Keys(isJoined))
	for k, p := range pieces {
		if slices.ContainsFunc(p.parameters, func(p int) bool { return isJoined[p] }) {
			pieces[k].parameters = slices.Concat(p.parameters, joined)
		}
	}
	l.layout.keepGlobals(pieces)
	return pieces
}

// keepGlobals leaves the last mention of each global in a piece. The first piece gets any global that turns out to act on nothing.
func (l *layout) keepGlobals(pieces []piece) {
	lastPiece := slices.Repeat([]int{-1}, len(l.slot))
	for k := range pieces {
		var kept []int
		for _, p := range slices.Backward(pieces[k].parameters) {
			if l.isGlobal(p) && lastPiece[p] != k {
				lastPiece[p], kept = k, append(kept, p)
			}
		}
		slices.Reverse(kept)
		pieces[k].parameters = kept
	}
	for _, p := range l.globals {
		if lastPiece[p] < 0 {
			pieces[0].parameters = append(pieces[0].parameters, int(p))
		}
	}
}

// divide makes blocks of the pieces, if that is less work than one block. Otherwise it only gives the globals the pieces' order.
// If apart is set, each piece is a block.
func (l *layout) divide(pieces []piece, apart bool) {
	sets, all, rows := make([]frontal.Set, len(pieces)), make([]int, len(pieces)), 0
	for k, p := range pieces {
		sets[k].Variables, all[k] = p.parameters, k
		for _, r := range p.runs {
			sets[k].Rows += r.length
		}
		rows += sets[k].Rows
	}
	groups := slices.Collect(slices.Chunk(all, 1))
	if !apart {
		groups = frontal.Group(len(l.slot), sets)
	}
	pattern := frontal.NewPattern(len(l.slot), sets, groups)
	if !apart && pattern.Work() >= denseWork(rows, len(l.globals)) {
		for g, p := range frontal.NewPattern(len(l.slot), sets, [][]int{all}).Blocks[0].Variables {
			l.globals[g], l.slot[p] = int32(p), int32(g)
		}
		return
	}
	l.pattern, l.work, l.segments = pattern, pattern.Work(), make([][]segment, len(l.globals))
	for k, group := range groups {
		var runs []run
		for _, p := range group {
			runs = append(runs, pieces[p].runs...)
		}
		l.addSegments(l.addBlock(&pattern.Blocks[k], runs), gather(nil, pieces, group))
	}
	for _, segments := range l.segments {
		slices.SortFunc(segments, func(a, b segment) int { return a.first - b.first })
	}
}

// addSegments notes where a block keeps the derivatives of its pieces.
func (l *layout) addSegments(b block, pieces []piece) {
	offsets, before := make(map[int]int, len(b.Variables)), 0
	for k, p := range b.Variables {
		offsets[p] = b.offset + k*b.width
	}
	for _, piece := range pieces {
		for _, r := range piece.runs {
			for _, p := range piece.parameters {
				l.segments[l.slot[p]] = append(l.segments[l.slot[p]], segment{r, offsets[p] + before})
			}
			before += r.length
		}
	}
}
